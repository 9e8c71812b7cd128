# The gateway holds the API key, and each caller has a token of its own. People get
# a smaller model rather than a wait; nightly jobs wait for the model they asked for.
#
#   kubectl create secret generic anthropic --from-literal=key="$ANTHROPIC_API_KEY"
#   kubectl create secret generic callers \
#     --from-literal=chat="$(openssl rand -hex 24)" --from-literal=nightly="$(openssl rand -hex 24)"
#
# A caller sends its token as if it were the API key.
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
kind: ModelGateway
metadata:
  name: claude
spec:
  provider: anthropic
  clientAuth:
    secretRef: {name: callers}
---
apiVersion: spillway.dev/v1alpha1
kind: FallbackChain
metadata:
  name: interactive
spec:
  gateway: claude
  match:
    models: ["claude-opus-*"]
  steps:
  - provider: anthropic
    retryBudget: hurried
  - model: claude-sonnet-5-6
  firstContentTimeout: 30s
  stickyFor: 5m # A conversation that fell back keeps its prompt cache.
---
apiVersion: spillway.dev/v1alpha1
kind: RetryBudget
metadata:
  name: hurried
spec:
  retries: 0
---
apiVersion: spillway.dev/v1alpha1
kind: FallbackChain
metadata:
  name: nightly
spec:
  gateway: claude
  match:
    models: ["claude-*"]
    callers: [nightly] # A chain that names callers outranks one that does not.
  steps:
  - provider: anthropic
  watchdog: patient
---
apiVersion: spillway.dev/v1alpha1
kind: Watchdog
metadata:
  name: patient
spec:
  maxWait: 4m
  whenExpired: HandBack # The job's client tries again, and so outlasts a long outage.
