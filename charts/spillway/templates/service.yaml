apiVersion: v1
kind: Service
metadata:
  {{- include "spillway.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "spillway.selectorLabels" . | nindent 4 }}
  ports:
  - {name: metrics, port: 8443, targetPort: metrics, protocol: TCP}
