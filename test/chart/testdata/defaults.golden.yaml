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
  replicas: 1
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
    spec:
      serviceAccountName: spillway-operator
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: operator
        image: "spillway:0.1.0"
        imagePullPolicy: IfNotPresent
        args:
        - operator
        - --leader-elect
        - --leader-election-namespace=spillway-system
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8443
        - --metrics-secure=true
        - --log-level=info
        - "--status-url=https://status.claude.com"
        - --status-interval=60s
        - "--gateway-image=spillway:0.1.0"
        - --image-pull-policy=IfNotPresent
        - --run-as-user=65532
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
            memory: 512Mi
          requests:
            cpu: 50m
            memory: 64Mi
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: spillway-operator

