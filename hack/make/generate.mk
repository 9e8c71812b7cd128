##@ Generated files

GENERATED := api/v1alpha1/zz_generated.deepcopy.go config charts docs/api.md

.PHONY: generate
generate: bin/controller-gen api-docs ## Write every generated file.
	bin/controller-gen object paths=./api/...

.PHONY: manifests
manifests: bin/controller-gen ## Write the CRDs and the operator's role.
	bin/controller-gen crd paths=./api/... output:crd:dir=config/crd/bases
	bin/controller-gen rbac:roleName=operator paths=./controllers output:rbac:dir=config/rbac

.PHONY: api-docs
api-docs: manifests ## Write docs/api.md from the CRDs.
	go run ./hack/apidocs > docs/api.md

.PHONY: verify-generated
verify-generated: ## Regenerate, and fail if that changed a file.
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && \
	tar -cf - $(GENERATED) | tar -xf - -C "$$before" && \
	$(MAKE) --no-print-directory generate && \
	for path in $(GENERATED); do \
		diff -ru "$$before/$$path" "$$path" || { echo "$$path was out of date; commit the new version" >&2; exit 1; }; \
	done
