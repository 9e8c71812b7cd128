apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "spillway.metadata" . | nindent 2 }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "spillway.grant" (dict "root" $ "name" "spillway-operator" "file" "role" "namespace" .) }}
{{- end }}
{{- include "spillway.grant" (dict "root" . "name" "spillway-leader-election" "file" "leader_election_role" "namespace" .Release.Namespace) }}
{{- if .Values.metrics.secure }}
{{- include "spillway.grant" (dict "root" . "name" "spillway-metrics-auth" "file" "metrics_auth_role") }}
{{- end }}
