# One image serves the operator and its gateways, so an overlay's `images:` changes both.
images:
- kind: Deployment
  path: spec/template/spec/containers[]/env[]/value
