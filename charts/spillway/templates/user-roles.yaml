{{- if .Values.userRoles }}
{{- range list "viewer" "editor" "metrics_reader" }}
{{- $role := $.Files.Get (printf "generated/rbac/%s_role.yaml" .) | fromYaml }}
{{- $metadata := dict "name" (printf "spillway-%s" (kebabcase .)) "labels" (include "spillway.labels" $ | fromYaml) }}
---
{{ mergeOverwrite $role (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
