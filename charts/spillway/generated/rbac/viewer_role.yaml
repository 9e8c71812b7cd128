# Reads Spillway's objects, which hold no secret. The built-in view role includes it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [spillway.dev]
  resources: [fallbackchains, modelgateways, modelproviders, retrybudgets, watchdogs]
  verbs: [get, list, watch]
