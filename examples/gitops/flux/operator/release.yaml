apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: spillway
  namespace: flux-system
spec:
  releaseName: spillway
  targetNamespace: spillway-system
  storageNamespace: spillway-system
  chart:
    spec:
      sourceRef: {kind: GitRepository, name: spillway}
      chart: ./charts/spillway
  interval: 10m
  install:
    createNamespace: true
  driftDetection:
    mode: enabled
  values:
    image:
      repository: registry.example.com/platform/spillway # Where `make image-push` put it.
    replicas: 2
