# Every value, away from its default.
image:
  repository: registry.example.com:5000/platform/spillway
  tag: "1.2"
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullPolicy: Always
imagePullSecrets: [operator-pull]
gateway:
  image: registry.example.com/platform/spillway:1.1
  envoyImage: registry.example.com/mirror/envoy:v1.40.2
  imagePullSecrets: [gateway-pull, mirror-pull]
runAsUser: 1000680000
watchNamespaces: [team-a, "2027"]
replicas: 2
logLevel: debug
statusPage: {url: "https://status.example.com/a?b=c#d", interval: 1m30s}
proxy:
  url: http://proxy.example.com:3128
  noProxy: [.example.com, 10.0.0.0/8]
crds: {enabled: false, keep: false}
userRoles: false
metrics: {secure: false}
serviceMonitor:
  enabled: true
  interval: 15s
  labels: {release: prometheus}
networkPolicy:
  enabled: true
  egressPorts: [8443]
  metricsFrom:
  - namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: monitoring}
resources:
  requests: {cpu: 1, memory: 128Mi}
  limits: {memory: 1Gi}
podLabels: {team: platform, app.kubernetes.io/name: would-break-the-selector}
podAnnotations: {note: "text: {{ stays }} text\n"}
nodeSelector: {pool: system}
tolerations:
- {key: dedicated, operator: Exists}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
priorityClassName: platform
