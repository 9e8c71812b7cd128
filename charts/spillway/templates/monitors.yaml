{{- if .Values.serviceMonitor.enabled }}
{{- $labels := merge (dict) .Values.serviceMonitor.labels (include "spillway.labels" . | fromYaml) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: spillway-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "spillway.selectorLabels" . | nindent 6 }}
  endpoints:
  - port: metrics
    interval: {{ .Values.serviceMonitor.interval }}
    {{- if .Values.metrics.secure }}
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    # Each operator Pod signs its own certificate.
    tlsConfig:
      insecureSkipVerify: true
    {{- end }}
---
# A gateway's Service leaves out the admin port.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: spillway-gateways
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  namespaceSelector:
    {{- with .Values.watchNamespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway-gateway
  podMetricsEndpoints:
  {{- range list "/metrics" "/metrics/envoy" }}
  - port: admin
    path: {{ . }}
    interval: {{ $.Values.serviceMonitor.interval }}
    relabelings:
    - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_spillway_dev_gateway], targetLabel: gateway}
    # Without it, the two paths of one Pod would write the same `up` series.
    - {action: replace, sourceLabels: [__metrics_path__], targetLabel: metrics_path}
  {{- end }}
{{- end }}
