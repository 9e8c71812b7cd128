# A packaged chart cannot read config/, so it holds copies. Its templates take the
# CRDs and every RBAC rule from them.
generate: chart-files

.PHONY: chart-files
chart-files: manifests
	rm -rf charts/spillway/generated
	mkdir -p charts/spillway/generated/{crds,rbac}
	cp config/crd/bases/*.yaml charts/spillway/generated/crds
	cp config/rbac/*role.yaml charts/spillway/generated/rbac
