# Opus, then Sonnet, then Haiku, on each caller's own API key. When all three are
# overloaded, a request waits for up to four minutes.
#
# Callers set ANTHROPIC_BASE_URL=http://claude-gateway.NAMESPACE.svc, or take
# that and more from the ConfigMap claude-clients with envFrom.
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
kind: FallbackChain
metadata:
  name: opus
spec:
  gateway: claude
  match:
    models: ["claude-opus-*"]
  steps:
  - provider: anthropic # With no model: the one that the caller asked for.
  - model: claude-sonnet-5-6
  - model: claude-haiku-5-5
  retryBudget: standard
  watchdog: patient
---
apiVersion: spillway.dev/v1alpha1
kind: RetryBudget
metadata:
  name: standard
spec:
  retries: 2  # On one step, after the first try.
  percent: 20 # Retries in flight, as a share of all requests in flight.
---
apiVersion: spillway.dev/v1alpha1
kind: Watchdog
metadata:
  name: patient
spec:
  maxWait: 4m
