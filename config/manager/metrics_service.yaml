apiVersion: v1
kind: Service
metadata:
  name: operator-metrics
  namespace: system
spec:
  selector:
    app.kubernetes.io/name: spillway
    app.kubernetes.io/component: operator
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
