# Spillway's CRDs, roles and operator. Install with:
#   kubectl apply --server-side --filename THIS_FILE
apiVersion: v1
kind: Namespace
metadata:
  name: spillway-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
