---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - gateway.envoyproxy.io
  resources:
  - backendtrafficpolicies
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - spillway.dev
  resources:
  - fallbackchains
  - modelgateways
  - modelproviders
  - retrybudgets
  - watchdogs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - spillway.dev
  resources:
  - fallbackchains/status
  - modelgateways/status
  - modelproviders/status
  - retrybudgets/status
  - watchdogs/status
  verbs:
  - patch
- apiGroups:
  - spillway.dev
  resources:
  - modelgateways/finalizers
  verbs:
  - update
