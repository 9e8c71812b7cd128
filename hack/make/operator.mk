# The controller suite applies a BackendTrafficPolicy to its real CRD.
test: bin/envoy-gateway-crd.yaml

##@ Operator

.PHONY: bench-operator
bench-operator: build bin/etcd bin/kube-apiserver bin/kubectl ## Measure the operator with up to 1,000 chains and 100 gateways (Linux).
	SPILLWAY_BINARY=$(CURDIR)/bin/spillway go test -run='^$$' -bench=Scale -benchtime=9x -timeout=30m \
		-exec=$(CURDIR)/hack/isolate.sh ./controllers
