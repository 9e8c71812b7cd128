---
# Source: spillway/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spillway-operator
  namespace: "spillway-system"
  labels:
    app.kubernetes.io/name: spillway-operator
    app.kubernetes.io/instance: "spillway"
    app.kubernetes.io/part-of: spillway
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: spillway
        app.kubernetes.io/name: spillway-operator
        app.kubernetes.io/part-of: spillway
        app.kubernetes.io/version: 0.1.0
        team: platform
      annotations:
        note: |
          text: {{ stays }} text
    spec:
      serviceAccountName: spillway-operator
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000680000
        runAsGroup: 1000680000
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: operator
        image: "registry.example.com:5000/platform/spillway:1.2@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
        imagePullPolicy: Always
        args:
        - operator
        - --leader-elect
        - --leader-election-namespace=spillway-system
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8443
        - --metrics-secure=false
        - --log-level=debug
        - "--status-url=https://status.example.com/a?b=c#d"
        - --status-interval=1m30s
        - "--gateway-image=registry.example.com/platform/spillway:1.1"
        - --image-pull-policy=Always
        - --run-as-user=1000680000
        - "--envoy-image=registry.example.com/mirror/envoy:v1.40.2"
        - --image-pull-secrets=gateway-pull,mirror-pull
        - --namespaces=team-a,2027
        # With no HTTP_PROXY, the gateways' admin ports are reached directly.
        env:
        - name: HTTPS_PROXY
          value: "http://proxy.example.com:3128"
        - name: NO_PROXY
          value: "$(KUBERNETES_SERVICE_HOST),.example.com,10.0.0.0/8"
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
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 1
            memory: 128Mi
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: spillway-operator
      imagePullSecrets:
      - name: "operator-pull"
      nodeSelector:
        pool: system
      tolerations:
      - key: dedicated
        operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: kubernetes.io/arch
                operator: In
                values:
                - arm64
      priorityClassName: platform
---
# Source: spillway/templates/disruption-budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spillway-operator
  namespace: "spillway-system"
  labels:
    app.kubernetes.io/name: spillway-operator
    app.kubernetes.io/instance: "spillway"
    app.kubernetes.io/part-of: spillway
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway-operator
---
# Source: spillway/templates/monitors.yaml
# A gateway's Service leaves out the admin port.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: spillway-gateways
  namespace: "spillway-system"
  labels:
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/name: spillway-operator
    app.kubernetes.io/part-of: spillway
    app.kubernetes.io/version: 0.1.0
    release: prometheus
spec:
  jobLabel: app.kubernetes.io/name
  namespaceSelector:
    matchNames: ["team-a","2027"]
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway-gateway
  podMetricsEndpoints:
  - port: admin
    path: /metrics
    interval: 15s
    relabelings:
    - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_spillway_dev_gateway], targetLabel: gateway}
    # Without it, the two paths of one Pod would write the same `up` series.
    - {action: replace, sourceLabels: [__metrics_path__], targetLabel: metrics_path}
  - port: admin
    path: /metrics/envoy
    interval: 15s
    relabelings:
    - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_spillway_dev_gateway], targetLabel: gateway}
    # Without it, the two paths of one Pod would write the same `up` series.
    - {action: replace, sourceLabels: [__metrics_path__], targetLabel: metrics_path}
---
# Source: spillway/templates/monitors.yaml
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: spillway-operator
  namespace: "spillway-system"
  labels:
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/name: spillway-operator
    app.kubernetes.io/part-of: spillway
    app.kubernetes.io/version: 0.1.0
    release: prometheus
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway-operator
  endpoints:
  - port: metrics
    interval: 15s

---
# Source: spillway/templates/network-policy.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: spillway-operator
  namespace: "spillway-system"
  labels:
    app.kubernetes.io/name: spillway-operator
    app.kubernetes.io/instance: "spillway"
    app.kubernetes.io/part-of: spillway
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: spillway-operator
  policyTypes: [Ingress, Egress]
  ingress:
  - ports:
    - {port: metrics, protocol: TCP}
    from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  egress:
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    - {port: 8443, protocol: TCP}
    - {port: 3128, protocol: TCP}
  - to:
    - namespaceSelector: {}
      podSelector:
        matchLabels:
          app.kubernetes.io/name: spillway-gateway
    ports:
    - {port: 9090, protocol: TCP}
