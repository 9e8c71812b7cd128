# The same model through three doors before any smaller one. An overload is about
# one model at one endpoint, so another cloud usually still has room.
#
# It needs the Secrets of shared-key.yaml, and a ServiceAccount claude-gateway that
# is bound to an identity in each cloud.
apiVersion: spillway.dev/v1alpha1
kind: ModelProvider
metadata:
  name: anthropic
spec:
  type: Anthropic
  auth:
    apiKey:
      secretRef: {name: anthropic, key: key}
---
apiVersion: spillway.dev/v1alpha1
kind: ModelProvider
metadata:
  name: bedrock
spec:
  type: Bedrock
  bedrock:
    region: us-east-1
  auth:
    workloadIdentity: {}
---
apiVersion: spillway.dev/v1alpha1
kind: ModelProvider
metadata:
  name: vertex
spec:
  type: Vertex
  vertex:
    project: my-project
  auth:
    workloadIdentity: {}
---
apiVersion: spillway.dev/v1alpha1
kind: ModelGateway
metadata:
  name: claude
spec:
  provider: anthropic
  clientAuth:
    secretRef: {name: callers}
  pod:
    serviceAccountName: claude-gateway
---
apiVersion: spillway.dev/v1alpha1
kind: FallbackChain
metadata:
  name: opus
spec:
  gateway: claude
  match:
    models: ["claude-opus-*"]
  steps:
  - provider: anthropic
  - provider: bedrock
  - provider: vertex
  - model: claude-sonnet-5-6
  stickyFor: 5m # Each cloud has its own prompt cache.
  watchdog: patient
---
apiVersion: spillway.dev/v1alpha1
kind: Watchdog
metadata:
  name: patient
spec:
  maxWait: 4m
