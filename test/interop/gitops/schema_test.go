//go:build interop

// Package gitops_test has an API server judge the GitOps examples and the chart's
// monitors by the real CRDs of Flux, Argo CD and the Prometheus Operator.
package gitops_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"spillway/test/support/cluster"
	"spillway/test/support/tools"
)

func TestGitOps(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "GitOps schemas")
}

var c *cluster.Cluster

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	c, err = cluster.Start(cluster.Options{CRDPaths: []string{tools.Root("bin", "gitops-crds")}})
	Expect(err).NotTo(HaveOccurred(), "`make bin/gitops-crds` gets the CRDs")
	DeferCleanup(c.Stop)
	for _, namespace := range []string{"flux-system", "argocd"} {
		Expect(c.Kubectl(ctx, "create", "namespace", namespace)).Error().NotTo(HaveOccurred())
	}
})

var _ = DescribeTable("An example",
	func(ctx SpecContext, file, namespace, kind, jsonPath string, paths int) {
		text, err := os.ReadFile(tools.Root("examples", "gitops", file))
		Expect(err).NotTo(HaveOccurred())
		Expect(c.Apply(ctx, namespace, string(text))).Error().NotTo(HaveOccurred())

		By("pointing at folders that this repository has")
		named, err := c.Kubectl(ctx, "get", kind, "--namespace="+namespace, "--output=jsonpath={.items[*]"+jsonPath+"}")
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Fields(named)).To(And(HaveLen(paths), HaveEach(
			WithTransform(func(path string) string { return filepath.Join(tools.Root(), path) }, BeADirectory()))))

		By("being refused with a field that does not exist")
		Expect(c.Apply(ctx, namespace, strings.ReplaceAll(string(text), "\nspec:\n", "\nspec:\n  misspelt: true\n"))).
			Error().To(MatchError(ContainSubstring(`unknown field "spec.misspelt"`)))
	},
	Entry("of Flux's Kustomizations", "flux/sync.yaml", "flux-system", "kustomizations", ".spec.path", 2),
	Entry("of Flux's HelmRelease", "flux/operator/release.yaml", "flux-system", "helmreleases", ".spec.chart.spec.chart", 1),
	Entry("of Argo CD's Applications", "argocd/applications.yaml", "argocd", "applications", ".spec.source.path", 2),
)

var _ = DescribeTable("The chart's optional objects",
	func(ctx SpecContext, flag string) {
		manifests, err := c.Helm(ctx, "template", "spillway", tools.Root("charts", "spillway"), "--namespace=default", flag,
			"--show-only=templates/monitors.yaml", "--show-only=templates/network-policy.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(c.Apply(ctx, "default", manifests)).To(And(
			ContainSubstring("servicemonitor"), ContainSubstring("podmonitor"), ContainSubstring("networkpolicy")))
	},
	Entry("are accepted with their defaults", "--set=serviceMonitor.enabled=true,networkPolicy.enabled=true"),
	Entry("are accepted with every value set", "--values="+tools.Root("test", "chart", "testdata", "everything.yaml")),
)
