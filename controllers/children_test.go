package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
)

// longerThanAPoll gives the operator time to ask every Pod again.
const longerThanAPoll = 3 * time.Second

var _ = Describe("A gateway's children", func() {
	var op *operator
	BeforeEach(func() { op = runOperator() })
	deployment := current[appsv1.Deployment]("claude-gateway")
	withReplicas := func(n int) OmegaMatcher { return HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(n))) }

	It("are all owned by it, and go with it", func() {
		serveUsual()
		gateway := await[v1alpha1.ModelGateway]("claude")
		all := []client.Object{
			await[corev1.ConfigMap]("claude-gateway"), await[corev1.ConfigMap]("claude-clients"), deployment(),
			await[corev1.Service]("claude-gateway"), await[policyv1.PodDisruptionBudget]("claude-gateway"),
		}
		for _, child := range all {
			Expect(metav1.IsControlledBy(child, gateway)).To(BeTrue(), "%T", child)
		}
		Expect(k8s.Delete(ctx, gateway, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		for _, child := range append(all, gateway) {
			Eventually(func() error { return k8s.Get(ctx, client.ObjectKeyFromObject(child), child) }).Should(MatchError(ContainSubstring("not found")))
		}
		Eventually(opus.health).Should(Equal("InProgress ReferenceNotFound"))
		Expect(chainStatus().Steps).To(BeEmpty())
	})

	It("get no write at rest, and no change from a new operator", func() {
		pod := serveUsual()
		waiting := 0
		pod.report(func(r *policy.Report) { waiting++; r.Chains[0].Waiting = waiting })
		op.settle()
		d := deployment()
		d.Status.Replicas = 2
		Expect(k8s.Status().Update(ctx, d)).To(Succeed())
		Consistently(op.writes, longerThanAPoll).Should(BeEmpty())

		configMap := await[corev1.ConfigMap]("claude-gateway")
		op.stop()
		op = runOperator()
		Eventually(op.writes).Should(ContainElement("PATCH configmaps/claude-clients"))
		Consistently(op.writes, longerThanAPoll).Should(HaveLen(5), "one apply of each child, and no status or event")
		Expect(await[corev1.ConfigMap]("claude-gateway").ResourceVersion).To(Equal(configMap.ResourceVersion))
		Expect(deployment().ResourceVersion).To(Equal(d.ResourceVersion))
	})

	It("take an edit through the ConfigMap and the running Pods alone", func() {
		pod := serveUsual()
		op.settle()
		opus.edit(`{steps: [{}, {model: claude-haiku-4-5}]}`)
		allBecomeCurrent(opus)
		written, err := policyOf("claude")()
		Expect(err).NotTo(HaveOccurred())
		Expect(written.Chains[0].Steps[1].Model).To(Equal("claude-haiku-4-5"))
		Expect(await[corev1.Pod](pod.Name).Annotations).To(HaveKeyWithValue("spillway.dev/policy-hash", written.Hash))
		Consistently(op.writes).Should(HaveEach(BeElementOf(
			"PATCH configmaps/claude-gateway", "PATCH pods/"+pod.Name, "PATCH fallbackchains/opus/status", "PATCH modelgateways/claude/status", "POST events")))
		Expect(opus.get().GetGeneration()).To(BeEquivalentTo(2))
	})

	It("are put back after drift", func() {
		serveUsual()
		configMap, service := await[corev1.ConfigMap]("claude-gateway"), await[corev1.Service]("claude-gateway")

		patch(configMap.DeepCopy(), `{data: {policy.yaml: broken}}`)
		Eventually(current[corev1.ConfigMap]("claude-gateway")).Should(HaveField("Data", configMap.Data))

		patch(configMap.DeepCopy(), `{metadata: {labels: null}}`)
		Eventually(current[corev1.ConfigMap]("claude-gateway")).Should(HaveField("Labels", configMap.Labels))

		patch(deployment(), `{metadata: {ownerReferences: null}}`)
		Eventually(deployment).Should(HaveField("OwnerReferences", HaveLen(1)))

		patch(deployment(), `{spec: {template: {spec: {automountServiceAccountToken: true}}}}`)
		Eventually(deployment).Should(HaveField("Spec.Template.Spec.AutomountServiceAccountToken", HaveValue(BeFalse())))

		patch(service.DeepCopy(), `{spec: {ports: [{name: http, port: 81}]}}`)
		Eventually(current[corev1.Service]("claude-gateway")).Should(HaveField("Spec.Ports", service.Spec.Ports))
		claude.edit(`{tls: {secretRef: {name: certificate}}}`)
		Eventually(current[corev1.Service]("claude-gateway")).Should(HaveField("Spec.Ports", ConsistOf(HaveField("Port", int32(443)))))

		Expect(k8s.Delete(ctx, await[policyv1.PodDisruptionBudget]("claude-gateway"))).To(Succeed())
		await[policyv1.PodDisruptionBudget]("claude-gateway")
	})

	It("start at two Pods and then leave the count to an autoscaler, unless the spec sets it", func() {
		scale := func(n int32) {
			Expect(k8s.SubResource("scale").Update(ctx, deployment(), client.WithSubResourceBody(
				&autoscalingv1.Scale{ObjectMeta: metaOf("claude-gateway"), Spec: autoscalingv1.ScaleSpec{Replicas: n}}))).To(Succeed())
		}
		roll := func(team string) {
			claude.edit(`{pod: {labels: {team: ` + team + `}}}`)
			Eventually(deployment).Should(HaveField("Spec.Template.Labels", HaveKeyWithValue("team", team)))
		}
		createUsual(anthropic, claude)
		Expect(deployment()).To(withReplicas(2))
		roll("a")
		Expect(deployment()).To(withReplicas(2))

		scale(7)
		roll("b")
		Expect(deployment()).To(withReplicas(7))

		claude.edit(`{replicas: 3}`)
		Eventually(deployment).Should(withReplicas(3))
		scale(9)
		Eventually(deployment).Should(withReplicas(3))

		claude.edit(`{replicas: null}`)
		roll("c")
		Expect(deployment()).To(withReplicas(3))
	})

	It("never replace an object of someone else's", func() {
		theirs := &corev1.ConfigMap{ObjectMeta: metaOf("claude-gateway"), Data: map[string]string{"mine": "yes"}}
		Expect(k8s.Create(ctx, theirs)).To(Succeed())
		bystander := &corev1.ConfigMap{ObjectMeta: metaOf("bystander")}
		bystander.Labels = map[string]string{"spillway.dev/gateway": "claude"}
		Expect(k8s.Create(ctx, bystander)).To(Succeed())
		createUsual(usual...)

		Eventually(claude.health).Should(Equal("Failed NameTaken"))
		Eventually(opus.health).Should(Equal("InProgress GatewayNotReady"))
		Expect(await[corev1.ConfigMap]("claude-gateway")).To(Equal(theirs))
		Expect(exists[appsv1.Deployment]("claude-gateway")()).To(BeFalse())

		Expect(k8s.Delete(ctx, theirs)).To(Succeed())
		Eventually(claude.health).Should(Equal("InProgress NoReadyPods"))
		Expect(exists[corev1.ConfigMap]("bystander")()).To(BeTrue())
	})

	It("pass to a gateway that is made again under the same name", func() {
		serveUsual()
		before := deployment()
		Expect(k8s.Delete(ctx, claude.get(), client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
		Eventually(exists[v1alpha1.ModelGateway]("claude")).Should(BeFalse())
		createUsual(claude)
		allBecomeCurrent(claude, opus)
		Expect(deployment()).To(And(HaveField("UID", before.UID), HaveField("OwnerReferences", ConsistOf(HaveField("UID", claude.get().GetUID())))))
	})

	It("stall the gateway when the API server refuses one, while policy edits still arrive", func() {
		serveUsual()
		claude.edit(`{service: {annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Disabled}}}`)
		Eventually(claude.health).Should(Equal("Failed ApplyRefused"))
		Expect(claude.condition("Stalled")()).To(ContainSubstring("topology-mode]: Invalid value"))
		opus.edit(`{stickyFor: 1m}`)
		allBecomeCurrent(opus)
		claude.edit(`{service: null}`)
		allBecomeCurrent(claude)
	})
})
