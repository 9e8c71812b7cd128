# Callers bring their own keys, so nothing here is secret.
apiVersion: spillway.dev/v1alpha1
kind: ModelProvider
metadata:
  name: anthropic
spec:
  type: Anthropic
  auth:
    passthrough: {}
---
apiVersion: spillway.dev/v1alpha1
kind: ModelGateway
metadata:
  name: claude
spec:
  provider: anthropic
---
apiVersion: spillway.dev/v1alpha1
kind: RetryBudget
metadata:
  name: standard
spec:
  retries: 2
---
apiVersion: spillway.dev/v1alpha1
kind: Watchdog
metadata:
  name: patient
spec:
  maxWait: 4m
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
  - model: claude-sonnet-5-6
  retryBudget: standard
  watchdog: patient
