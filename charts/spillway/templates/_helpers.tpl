{{/* A Deployment's selector is immutable, so these can never change. */}}
{{- define "spillway.selectorLabels" -}}
app.kubernetes.io/name: spillway-operator
{{- end }}

{{- define "spillway.labels" -}}
{{ include "spillway.selectorLabels" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/part-of: spillway
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
{{- end }}

{{/* The name is fixed, as the operator's Lease is: Helm then refuses a second release in one namespace. */}}
{{- define "spillway.metadata" -}}
name: spillway-operator
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "spillway.labels" . | nindent 2 }}
{{- end }}

{{- define "spillway.image" -}}
{{- with .Values.image -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{/* Gives the operator the rules in a file, in one namespace or, without one, in all. */}}
{{- define "spillway.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
{{- /* Releases in different namespaces must not share a name. */ -}}
{{- $metadata := dict "name" (printf "%s:%s" .name .root.Release.Namespace) "labels" (include "spillway.labels" .root | fromYaml) -}}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
{{ (.root.Files.Get (printf "generated/rbac/%s.yaml" .file) | fromYaml).rules | toYaml }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $metadata.name }}
subjects:
- kind: ServiceAccount
  name: spillway-operator
  namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
