##@ End to end

.PHONY: test-e2e-chart
test-e2e-chart: build-race $(CLUSTER_TOOLS) bin/helm ## Run test/e2e with the operator from the Helm chart, not config/default.
	$(GO_TEST) ./test/e2e -chart
