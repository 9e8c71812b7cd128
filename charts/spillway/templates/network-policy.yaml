{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "spillway.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "spillway.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
  - ports:
    - {port: metrics, protocol: TCP}
    {{- with .Values.networkPolicy.metricsFrom }}
    from:
      {{- toYaml . | nindent 4 }}
    {{- end }}
  egress:
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    {{- range .Values.networkPolicy.egressPorts }}
    - {port: {{ . }}, protocol: TCP}
    {{- end }}
    {{- with .Values.proxy.url }}
    {{- $proxy := urlParse . }}
    - {port: {{ regexFind ":[0-9]+$" $proxy.host | trimPrefix ":" | default (ternary 443 80 (eq $proxy.scheme "https")) }}, protocol: TCP}
    {{- end }}
  - to:
    - namespaceSelector: {}
      podSelector:
        matchLabels:
          app.kubernetes.io/name: spillway-gateway
    ports:
    - {port: 9090, protocol: TCP}
{{- end }}
