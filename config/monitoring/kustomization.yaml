# Alert rules for the Prometheus Operator, and a dashboard for Grafana's sidecar.
# docs/operations.md says what they expect to be scraped.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
- pairs:
    app.kubernetes.io/name: spillway
resources:
- rules.yaml
configMapGenerator:
- name: spillway-dashboard
  files:
  - spillway.json=dashboard.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: "1"
