apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "spillway.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "spillway.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "spillway.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: spillway-operator
      securityContext:
        runAsNonRoot: true
        {{- with .Values.runAsUser }}
        runAsUser: {{ int64 . }}
        runAsGroup: {{ int64 . }}
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: operator
        image: {{ include "spillway.image" . | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - operator
        - --leader-elect
        - --leader-election-namespace={{ .Release.Namespace }}
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8443
        - --metrics-secure={{ .Values.metrics.secure }}
        - --log-level={{ .Values.logLevel }}
        - {{ printf "--status-url=%s" .Values.statusPage.url | quote }}
        - --status-interval={{ .Values.statusPage.interval }}
        - {{ printf "--gateway-image=%s" (.Values.gateway.image | default (include "spillway.image" .)) | quote }}
        - --image-pull-policy={{ .Values.image.pullPolicy }}
        - --run-as-user={{ int64 .Values.runAsUser }}
        {{- with .Values.gateway.envoyImage }}
        - {{ printf "--envoy-image=%s" . | quote }}
        {{- end }}
        {{- with .Values.gateway.imagePullSecrets }}
        - --image-pull-secrets={{ join "," . }}
        {{- end }}
        {{- with .Values.watchNamespaces }}
        - --namespaces={{ join "," . }}
        {{- end }}
        {{- with .Values.proxy.url }}
        # With no HTTP_PROXY, the gateways' admin ports are reached directly.
        env:
        - name: HTTPS_PROXY
          value: {{ quote . }}
        - name: NO_PROXY
          value: {{ prepend $.Values.proxy.noProxy "$(KUBERNETES_SERVICE_HOST)" | join "," | quote }}
        {{- end }}
        ports:
        - {name: health, containerPort: 8081, protocol: TCP}
        - {name: metrics, containerPort: 8443, protocol: TCP}
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 3
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          failureThreshold: 6
          timeoutSeconds: 3
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        {{- with .Values.resources }}
        resources:
          {{- toYaml . | nindent 10 }}
        {{- end }}
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- include "spillway.selectorLabels" . | nindent 12 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
      {{- range . }}
      - name: {{ quote . }}
      {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
