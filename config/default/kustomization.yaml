# Installs everything. Spillway's image is published nowhere: build it, and name it
# in an overlay, as docs/install.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: spillway-system
namePrefix: spillway-
labels:
- pairs:
    app.kubernetes.io/name: spillway
resources:
- ../crd
- ../rbac
- ../manager
