# Lets the operator's replicas choose a leader.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
  namespace: system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [spillway-operator]
  verbs: [get, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
