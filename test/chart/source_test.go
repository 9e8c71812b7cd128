package chart_test

import (
	"os/exec"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"spillway/test/support/cluster"
	"spillway/test/support/tools"
)

func kustomize(t *testing.T, dir string) string {
	t.Helper()
	manifests, err := cluster.Output(exec.Command(tools.Path(t, "kubectl"), "kustomize", tools.Root("config", dir)))
	if err != nil {
		t.Fatal(err)
	}
	return manifests
}

func rulesIn(t *testing.T, manifests string, kinds ...string) (rules [][]rbacv1.PolicyRule) {
	t.Helper()
	for _, role := range objectsIn[rbacv1.ClusterRole](t, manifests, kinds...) {
		rules = append(rules, role.Rules)
	}
	return rules
}

func TestCRDsAreThoseOfConfig(t *testing.T) {
	g := NewWithT(t)
	crdsIn := func(manifests string) []apiextensionsv1.CustomResourceDefinition {
		return objectsIn[apiextensionsv1.CustomResourceDefinition](t, manifests, "CustomResourceDefinition")
	}
	got, want := crdsIn(render(t)), crdsIn(kustomize(t, "crd"))
	g.Expect(got).To(And(HaveLen(len(want)), HaveEach(HaveField("Annotations", HaveKeyWithValue("helm.sh/resource-policy", "keep")))))
	for i := range want {
		g.Expect(got[i].Spec).To(BeComparableTo(want[i].Spec), "run `make generate`")
	}
	g.Expect(crdsIn(render(t, "--set=crds.keep=false"))).To(HaveEach(HaveField("Annotations", Not(HaveKey("helm.sh/resource-policy")))))
	g.Expect(crdsIn(render(t, "--set=crds.enabled=false"))).To(BeEmpty())
}

func TestRolesAreThoseOfConfig(t *testing.T) {
	manifests, config := render(t), kustomize(t, "rbac")
	for _, kind := range []string{"Role", "ClusterRole"} {
		NewWithT(t).Expect(rulesIn(t, manifests, kind)).To(ConsistOf(rulesIn(t, config, kind)), "run `make generate`")
	}
}

func TestNoRoleReachesSecrets(t *testing.T) {
	rules := slices.Concat(rulesIn(t, render(t), "Role", "ClusterRole")...)
	NewWithT(t).Expect(rules).To(HaveEach(HaveField("Resources", Not(ContainElement(BeElementOf("secrets", "*"))))))
}

func TestChosenNamespacesNeedNoClusterRole(t *testing.T) {
	g := NewWithT(t)
	manifests := render(t, everything)
	g.Expect(manifests).NotTo(ContainSubstring("ClusterRole"))
	g.Expect(objectsIn[rbacv1.RoleBinding](t, manifests, "RoleBinding")).To(ConsistOf(
		HaveField("Namespace", "team-a"), HaveField("Namespace", "2027"), HaveField("Namespace", "spillway-system")))
}
