//go:build interop

package interop

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"spillway/test/support/cluster"
	"spillway/test/support/tools"
)

var _ = Describe("A gateway of type EnvoyGateway", Ordered, func() {
	var c *cluster.Cluster
	BeforeAll(func() {
		var err error
		c, err = cluster.Start(cluster.Options{CRDPaths: []string{tools.Path(GinkgoT(), "envoy-gateway-crd.yaml")}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(c.Stop)
	})
	objects := func(budget string) string {
		return render(fmt.Sprintf(`
- {apiVersion: spillway.dev/v1alpha1, kind: ModelProvider, metadata: {name: p}, spec: {type: Anthropic, auth: {passthrough: {}}}}
- {apiVersion: spillway.dev/v1alpha1, kind: RetryBudget, metadata: {name: b}, spec: %s}
- {apiVersion: spillway.dev/v1alpha1, kind: FallbackChain, metadata: {name: c}, spec: {gateway: edge, match: {models: ["*"]}, steps: [{}], retryBudget: b}}
- apiVersion: spillway.dev/v1alpha1
  kind: ModelGateway
  metadata: {name: edge}
  spec: {type: EnvoyGateway, provider: p, envoyGateway: {targetRefs: [{name: llm}, {name: batch}]}}
`, budget))
	}

	DescribeTable("is accepted by Envoy Gateway's CRD", func(ctx SpecContext, budget, want string) {
		Expect(c.Apply(ctx, "default", objects(budget))).Error().NotTo(HaveOccurred())
		Expect(c.Kubectl(ctx, "get", "backendtrafficpolicy", "edge-gateway", "-o", "jsonpath={.spec.targetRefs[*].name} "+
			"{.spec.retry['numRetries']} {.spec.retry.retryOn.httpStatusCodes[-1]} {.spec.retry.perRetry.backOff['baseInterval','maxInterval']} "+
			"{.spec.circuitBreaker.retryBudget.percent.numerator} {.spec.circuitBreaker.retryBudget.minRetryConcurrency} "+
			"{.spec.requestBuffer.limit} {.spec.timeout.http.requestTimeout}")).To(Equal("llm batch " + want + " 32Mi 0s"))
	},
		Entry("with the defaults", "{}", "2 529 500ms 8s 20 3"),
		Entry("with zeros", "{retries: 0, percent: 0, minConcurrent: 0}", "0 529 500ms 8s 0 0"),
		Entry("with fractions and maxima", "{retries: 10, percent: 100, backoff: {base: 100.25s, max: 5m}}", "10 529 100s250ms 300s 100 3"),
	)

	It("would be refused if it had a field that the CRD lacks", func(ctx SpecContext) {
		_, err := c.Apply(ctx, "default", strings.Replace(objects("{}"), "retryBudget:\n      min", "retryBudgets:\n      min", 1))
		Expect(err).To(MatchError(ContainSubstring("unknown field")))
	})
})
