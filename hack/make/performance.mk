##@ Benchmarks

bench: bench-overhead bench-scale

# The gateway is measured as it ships, and nothing can reach past loopback.
BENCH := SPILLWAY_BINARY=$(CURDIR)/bin/spillway go run -exec=$(CURDIR)/hack/isolate.sh

.PHONY: bench-overhead
bench-overhead: build bin/envoy bin/litellm ## Compare CPU per request with a bare Envoy and LiteLLM. OVERHEAD_FLAGS=-h lists the options.
	$(BENCH) ./hack/bench/overhead -litellm=$(CURDIR)/bin/litellm $(OVERHEAD_FLAGS)

.PHONY: bench-scale
bench-scale: build bin/envoy ## Hold 5,000 open streams, then 5,000 waiting requests.
	$(BENCH) ./hack/bench/scale $(SCALE_FLAGS)

.PHONY: soak
soak: bin/envoy ## Run ten minutes of random faults. SOAK_SEED picks another series.
	SOAK_LENGTH=10m $(GO_TEST) -v ./test/gateway -ginkgo.focus='A soak' -ginkgo.no-color
