apiVersion: spillway.dev/v1alpha1
kind: FallbackChain
metadata:
  name: opus
spec:
  gateway: claude
  match:
    models: ["claude-opus-*"]
  watchdog: patient
  steps:
  - provider: bedrock
  - provider: bedrok
    model: claude-sonnet-5-6
