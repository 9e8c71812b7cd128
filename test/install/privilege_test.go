package install_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"spillway/test/support/chart"
)

const operatorAccount = "system:serviceaccount:" + chart.Namespace + ":spillway-operator"

// may asks the API server. Its answer is kubectl's exit code too, so the error says nothing more.
func (s *site) may(ctx context.Context, user, action string) string {
	answer, _ := s.Kubectl(ctx, append([]string{"auth", "can-i", "--as=" + user}, strings.Fields(action)...)...)
	return strings.TrimSpace(answer)
}

var _ = Describe("The chart, for chosen namespaces,", Ordered, func() {
	s := newSite(0)
	proxied := make(chan string, 1)

	BeforeAll(func(ctx SpecContext) {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case proxied <- r.Method + " " + r.Host:
			default:
			}
			w.WriteHeader(http.StatusBadGateway)
		}))
		DeferCleanup(proxy.Close)
		for _, namespace := range []string{"team-a", "team-b", "other"} {
			s.createNamespace(ctx, namespace)
		}
		s.install(ctx, packagedChart, "--set=watchNamespaces={team-a,team-b}",
			"--set=statusPage.url=https://status.invalid,proxy.url="+proxy.URL,
			"--set=gateway.image=mirror.invalid/spillway:pinned,gateway.envoyImage=mirror.invalid/envoy:pinned",
			"--set=gateway.imagePullSecrets={first,second},runAsUser=1000680000")
		Expect(s.StartControllerManager()).To(Succeed())
	})

	It("serves those and leaves the others alone", func(ctx SpecContext) {
		for _, namespace := range []string{"other", "team-a", "team-b"} {
			s.applyExample(ctx, namespace)
		}
		for _, namespace := range []string{"team-a", "team-b"} {
			s.settle(ctx, namespace)
			Expect(ask(ctx, s.gatewayURL(ctx, "http", namespace))).To(Equal(opus))
		}
		Expect(s.policy(ctx, "other")).To(HaveEach(beJudged(progressing)))
		Expect(s.pods(ctx, "other")).To(BeEmpty())
		Expect(s.node.Pod(chart.Namespace, s.leadingPod(ctx)).Log("operator")).NotTo(ContainSubstring("forbidden"))
	})

	It("gives gateways the chosen images and user, and no API token", func(ctx SpecContext) {
		Expect(s.pods(ctx, "team-a")).To(HaveEach(HaveField("Spec", And(
			HaveField("Containers", ConsistOf(HaveField("Image", "mirror.invalid/spillway:pinned"))),
			HaveField("InitContainers", ConsistOf(HaveField("Image", "mirror.invalid/envoy:pinned"))),
			HaveField("ImagePullSecrets", ConsistOf(HaveField("Name", "first"), HaveField("Name", "second"))),
			HaveField("SecurityContext.RunAsUser", HaveValue(BeEquivalentTo(1000680000))),
			HaveField("AutomountServiceAccountToken", HaveValue(BeFalse())),
		))))
	})

	It("reads the status page through the proxy", func() {
		Eventually(proxied).Should(Receive(Equal("CONNECT status.invalid:443")))
	})

	DescribeTable("limits the operator",
		func(ctx SpecContext, action, want string) {
			Expect(s.may(ctx, operatorAccount, action)).To(Equal(want))
		},
		EntryDescription("%s: %s"),
		Entry(nil, "create deployments --namespace=team-a", "yes"),
		Entry(nil, "create deployments --namespace=other", "no"),
		Entry(nil, "create deployments --namespace=spillway-system", "no"),
		Entry(nil, "list configmaps --all-namespaces", "no"),
		Entry(nil, "get secrets --namespace=team-a", "no"),
		Entry(nil, "watch secrets --namespace=team-a", "no"),
		Entry(nil, "get secrets --namespace=spillway-system", "no"),
		Entry(nil, "create pods --subresource=exec --namespace=team-a", "no"),
		Entry(nil, "patch fallbackchains --namespace=team-a", "no"),
	)

	DescribeTable("has roles for users",
		func(ctx SpecContext, role, mayWrite string) {
			s.kubectl(ctx, "create rolebinding --namespace=team-a", role, "--clusterrole="+role, "--user="+role)
			for _, kind := range kinds {
				resource := strings.ToLower(kind) + "s --namespace=team-a"
				Eventually(s.may).WithArguments(ctx, role, "list "+resource).Should(Equal("yes"))
				Eventually(s.may).WithArguments(ctx, role, "patch "+resource).Should(Equal(mayWrite))
			}
			Expect(s.may(ctx, role, "patch fallbackchains --subresource=status --namespace=team-a")).To(Equal("no"))
		},
		EntryDescription("%s may write: %s"),
		Entry(nil, "spillway-viewer", "no"),
		Entry(nil, "spillway-editor", "yes"),
		Entry(nil, "view", "no"),
		Entry(nil, "edit", "yes"),
	)

	It("serves its metrics only to a reader", func(ctx SpecContext) {
		s.kubectl(ctx, "create serviceaccount reader")
		s.kubectl(ctx, "create serviceaccount stranger")
		s.kubectl(ctx, "create clusterrolebinding reader --clusterrole=spillway-metrics-reader --serviceaccount=default:reader")
		url := "https://" + must(s.node.Service(ctx, chart.Namespace, "spillway-operator")) + "/metrics"
		// The operator signs its own certificate.
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
		scrape := func(account string) (*http.Response, error) {
			request := must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))
			request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(s.kubectl(ctx, "create token", account)))
			return client.Do(request)
		}
		Eventually(scrape).WithArguments("reader").Should(HaveHTTPBody(ContainSubstring("controller_runtime_reconcile_total")))
		Eventually(scrape).WithArguments("stranger").Should(HaveHTTPStatus(http.StatusForbidden))
	})

	It("shares the cluster with a release in another namespace, but not in its own", func(ctx SpecContext) {
		second := func(namespace string) (string, error) {
			return s.Helm(ctx, "install", "second", packagedChart, "--namespace", namespace, "--wait",
				"--set=watchNamespaces={other},crds.enabled=false,userRoles=false,statusPage.url=")
		}
		Expect(second(chart.Namespace)).Error().To(MatchError(ContainSubstring("cannot be imported")))
		must(second("other"))
		s.settle(ctx, "other")
	})
})
