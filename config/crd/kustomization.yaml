apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/spillway.dev_fallbackchains.yaml
- bases/spillway.dev_modelgateways.yaml
- bases/spillway.dev_modelproviders.yaml
- bases/spillway.dev_retrybudgets.yaml
- bases/spillway.dev_watchdogs.yaml
