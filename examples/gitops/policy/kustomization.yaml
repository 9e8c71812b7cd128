# The policy that the Flux and Argo CD examples sync.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: llm
resources:
- namespace.yaml
- policy.yaml
