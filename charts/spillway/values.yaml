# Spillway's image, for the operator and the gateways. It is in no public registry:
# `make image` builds it under this name, and `make image-push` puts it in yours.
image:
  repository: spillway
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:..., which `make image-push` prints. It wins over the tag.
  digest: ""
  # For every container, the gateways' too.
  pullPolicy: IfNotPresent

# Names of pull Secrets in the release's namespace, for the operator.
imagePullSecrets: []

# What every gateway Pod runs. A change here rolls them all.
gateway:
  # A full reference. Empty means the operator's image, so that both upgrade together.
  image: ""
  # A full reference. Empty means the Envoy release that this version is tested with.
  envoyImage: ""
  # Names of pull Secrets, which must exist in each gateway's own namespace.
  imagePullSecrets: []

# The user ID of every Pod. Set it to null on OpenShift, which picks its own.
runAsUser: 65532

# The namespaces whose objects the operator serves, and has rights in. They must
# exist. Empty means all.
watchNamespaces: []

# Operator Pods. One leads and the others stand by. Gateways serve without any.
replicas: 1

# One of debug, info and error.
logLevel: info

statusPage:
  # The root of the Statuspage that incidents come from. Empty turns polling off.
  url: https://status.claude.com
  interval: 60s

# How the operator reaches an https:// status page. Model requests do not use it.
proxy:
  # Such as http://proxy.example.com:3128.
  url: ""
  # Hosts, domains and CIDRs to reach directly. The API server always is.
  noProxy: []

crds:
  # Install the CRDs, and upgrade them with the chart.
  enabled: true
  # Leave them on uninstall. Deleting a CRD deletes every policy, and so every gateway.
  keep: true

# Create the ClusterRoles spillway-viewer, spillway-editor and spillway-metrics-reader.
userRoles: true

# The operator's metrics, on port 8443.
metrics:
  # Serve HTTPS, to callers that may get the URL /metrics. False serves HTTP to anyone.
  secure: true

# A ServiceMonitor for the operator and a PodMonitor for the gateways. They need the
# Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  # The labels by which your Prometheus selects monitors.
  labels: {}

# Limits the operator's Pods to DNS, the gateways' admin port, the proxy's port and egressPorts.
networkPolicy:
  enabled: false
  # The TCP ports of the API server and the status page.
  egressPorts: [443, 6443]
  # NetworkPolicy peers that may scrape the operator. Empty means any.
  metricsFrom: []

# The rest shape the operator's Pods, as in a Pod's spec. A gateway's own are in its ModelGateway.
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 512Mi
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
