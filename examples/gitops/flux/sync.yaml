apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: spillway
  namespace: flux-system
spec:
  url: https://git.example.com/platform/spillway.git # Your copy of this repository.
  ref:
    branch: main
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: spillway
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: spillway}
  path: ./examples/gitops/flux/operator
  interval: 10m
  prune: true
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: llm-policy
  namespace: flux-system
spec:
  # The CRDs must exist first. The policy's own objects need no order.
  dependsOn:
  - name: spillway
  sourceRef: {kind: GitRepository, name: spillway}
  path: ./examples/gitops/policy
  interval: 10m
  retryInterval: 1m
  prune: true
  # Ready once every gateway Pod serves the commit.
  wait: true
  timeout: 5m
