# Applications ask for the model "smart", and the policy says what that is today.
# Behind Anthropic stands a relay with another account, which also takes over when
# the first account reaches its spend limit.
#
# It needs the Secrets of shared-key.yaml, and one more:
#
#   kubectl create secret generic relay --from-literal=key="$RELAY_API_KEY"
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
  name: relay
spec:
  type: Compatible
  url: https://relay.example.com/anthropic
  modelNames:
    claude-opus-5-6: anthropic/claude-opus-5.6
  auth:
    apiKey:
      secretRef: {name: relay, key: key}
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
  name: smart
spec:
  gateway: claude
  match:
    models: [smart]
  steps:
  - {provider: anthropic, model: claude-opus-5-6}
  - {provider: relay, model: claude-opus-5-6}
  fallbackOn: [Overloaded, Failed, Throttled, OutOfMoney]
