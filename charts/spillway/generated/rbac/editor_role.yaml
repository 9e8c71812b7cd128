# Writes Spillway's objects, and so can reach any Secret in the namespace: see
# docs/security.md. The built-in edit and admin roles, which can already, include it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [spillway.dev]
  resources: [fallbackchains, modelgateways, modelproviders, retrybudgets, watchdogs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
