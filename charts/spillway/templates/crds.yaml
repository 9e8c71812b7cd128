{{- /* They are not in crds/, which Helm never upgrades. */ -}}
{{- if .Values.crds.enabled }}
{{- range $_, $file := .Files.Glob "generated/crds/*.yaml" }}
{{- $crd := toString $file | fromYaml }}
{{- $metadata := dict "labels" (include "spillway.labels" $ | fromYaml) }}
{{- if $.Values.crds.keep }}
{{- $_ := set $metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false") }}
{{- end }}
---
{{ merge $crd (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
