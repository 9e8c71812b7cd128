# The CRDs of the tools that examples/gitops and the chart's monitors are for, from
# their makers' Go modules.
GITOPS_CRDS := \
	github.com/argoproj/argo-cd/v3@v3.2.1:manifests/crds/application-crd.yaml \
	github.com/fluxcd/helm-controller@v1.4.5:config/crd/bases/*_helmreleases.yaml \
	github.com/fluxcd/kustomize-controller@v1.7.3:config/crd/bases/*_kustomizations.yaml \
	github.com/fluxcd/source-controller@v1.8.5:config/crd/bases/*_gitrepositories.yaml \
	github.com/prometheus-operator/prometheus-operator@v0.92.1:example/prometheus-operator-crd/*monitors.yaml

test-interop: bin/gitops-crds

# Outside this module, the download cannot touch go.mod or go.sum.
bin/gitops-crds: hack/make/gitops.mk
	rm -rf $@ $@.new && mkdir -p $@.new
	for crd in $(GITOPS_CRDS); do \
		go -C / mod download "$${crd%:*}"; \
		cp "$$(go env GOMODCACHE)"/$${crd/://} $@.new; \
	done
	mv $@.new $@
