apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: spillway
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/spillway.git # Your copy of this repository.
    targetRevision: main
    path: charts/spillway
    helm:
      valuesObject:
        image:
          repository: registry.example.com/platform/spillway # Where `make image-push` put it.
        replicas: 2
  destination:
    server: https://kubernetes.default.svc
    namespace: spillway-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: llm-policy
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/spillway.git
    targetRevision: main
    path: examples/gitops/policy
  destination:
    server: https://kubernetes.default.svc
    namespace: llm
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
    # The first sync fails if it comes before the CRDs.
    retry:
      limit: 10
      backoff: {duration: 5s, factor: 2, maxDuration: 1m}
