package controllers_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"spillway/api/v1alpha1"
	"spillway/test/support/tools"
)

var _ = Describe("A gateway's type", func() {
	childrenOf := func(kinds string) func() []string {
		return func() []string {
			return strings.Fields(kubectl("get", kinds, "-n", namespace, "-l", "spillway.dev/gateway=claude", "-o", "name"))
		}
	}
	builtIn := childrenOf("configmaps,deployments,services,poddisruptionbudgets")

	It("decides what is written, and what the old type made is removed", func() {
		runOperator()
		pod := serveUsual()
		Expect(builtIn()).To(HaveLen(5))

		claude.edit(`{type: LiteLLM}`)
		Eventually(claude.health).Should(Equal("Current Written"))
		Eventually(opus.health).Should(Equal("Current Written"))
		Eventually(builtIn).Should(ConsistOf("configmap/claude-gateway"))
		Expect(await[corev1.ConfigMap]("claude-gateway").Data).NotTo(HaveKey("envoy-routes.yaml"))
		Expect(await[v1alpha1.ModelGateway]("claude").Status).To(And(
			HaveField("URL", ""), HaveField("Unsupported", ContainElement(Or(HaveField("Kind", "Watchdog"), HaveField("Field", "spec.watchdog"))))))
		Expect(opus.condition("FallbackActive")()).To(BeEmpty())
		Expect(opus.condition("Ready")()).To(ContainSubstring("Warning: spec.fallbackOn: LiteLLM falls back on every error"))
		Eventually(patient.condition("Ready")).Should(MatchRegexp("^True .*Warning: spec.maxWait: LiteLLM cannot hold a request"))

		claude.edit(`{type: ClaudeCode}`)
		Eventually(builtIn).Should(ConsistOf("configmap/claude-gateway", "configmap/claude-clients"))

		Expect(k8s.Delete(ctx, pod.Pod)).To(Succeed())
		claude.edit(`{type: Spillway}`)
		Eventually(claude.health).Should(Equal("InProgress NoReadyPods"))
		Expect(builtIn()).To(HaveLen(5))
		Expect(await[v1alpha1.ModelGateway]("claude").Status.Unsupported).To(BeEmpty())
	})

	It("EnvoyGateway waits for Envoy Gateway's CRD, and notices it come and go", func() {
		const trafficPolicy = "backendtrafficpolicies/claude-gateway"
		policies, crd := childrenOf("backendtrafficpolicies"), tools.Path(GinkgoT(), "envoy-gateway-crd.yaml")
		retries := func() string {
			return kubectl("get", trafficPolicy, "-n", namespace, "-o", "jsonpath={.spec.retry.numRetries}")
		}
		asEnvoyGateway := `{type: EnvoyGateway, envoyGateway: {targetRefs: [{name: llm}]}}`
		op := runOperator()
		createUsual(usual...)
		Eventually(builtIn).Should(HaveLen(5))
		claude.edit(asEnvoyGateway)
		Eventually(claude.health).Should(Equal("InProgress CRDMissing"))
		Expect(builtIn()).To(ConsistOf("configmap/claude-gateway"), "no Pod is left with a policy that it cannot load")
		Eventually(opus.health).Should(Equal("InProgress GatewayNotReady"))

		kubectl("create", "-f", crd)
		allBecomeCurrent(usual...)
		Expect(retries()).To(Equal("2"))

		By("repairing drift")
		kubectl("patch", trafficPolicy, "-n", namespace, "--type=merge", "-p", `{"spec":{"retry":{"numRetries":9}}}`)
		Eventually(retries).Should(Equal("2"))

		By("removing the policy after a change that no operator saw")
		op.stop()
		claude.edit(`{type: LiteLLM, envoyGateway: null}`)
		runOperator()
		Eventually(policies).Should(BeEmpty())

		claude.edit(asEnvoyGateway)
		Eventually(policies).Should(HaveLen(1))
		kubectl("delete", "-f", crd)
		Eventually(claude.health).Should(Equal("InProgress CRDMissing"))
	})
})
