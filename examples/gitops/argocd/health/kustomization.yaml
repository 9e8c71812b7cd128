# Adds Spillway's health checks to Argo CD's settings, and leaves the other keys alone:
#   kubectl apply --server-side --field-manager=spillway-health --kustomize THIS_FOLDER
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
configMapGenerator:
- name: argocd-cm
  options:
    disableNameSuffixHash: true
  files:
  - resource.customizations.health.spillway.dev_FallbackChain=health.lua
  - resource.customizations.health.spillway.dev_ModelGateway=health.lua
  - resource.customizations.health.spillway.dev_ModelProvider=health.lua
  - resource.customizations.health.spillway.dev_RetryBudget=health.lua
  - resource.customizations.health.spillway.dev_Watchdog=health.lua
