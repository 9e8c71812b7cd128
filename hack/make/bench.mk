##@ Benchmarks

# Each benchmark adds itself to bench.
.PHONY: bench
bench: bench-outage ## Run every benchmark.

.PHONY: bench-outage
bench-outage: bin/envoy ## Hold the gateway to its outage targets. OUTAGE_FLAGS=-h lists the options.
	go run ./hack/bench/outage --envoy=bin/envoy $(OUTAGE_FLAGS)
