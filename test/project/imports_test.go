package project_test

import (
	"os/exec"
	"strings"
	"testing"

	"spillway/test/support/tools"
)

// The linter sees direct imports only. This follows them all the way.
func TestImportsPointOneWay(t *testing.T) {
	kubernetes := []string{"k8s.io/api", "k8s.io/client-go", "sigs.k8s.io/controller-runtime", "spillway/api"}
	dataPlane := []string{"spillway/internal/gateway", "spillway/internal/server", "spillway/internal/provider", "spillway/internal/health"}
	for pattern, forbidden := range map[string][]string{
		"./internal/policy":     append([]string{"spillway/"}, kubernetes...),
		"./internal/server":     append([]string{"spillway/internal/compiler", "spillway/internal/render"}, kubernetes...),
		"./internal/statuspage": append(dataPlane, kubernetes...),
		"./internal/render/...": append([]string{"spillway/internal/compiler"}, dataPlane...),
		"./internal/compiler":   append([]string{"spillway/controllers", "spillway/internal/manifest"}, dataPlane...),
		"./controllers/...":     dataPlane,
		"./cmd/...":             {"spillway/test", "spillway/hack", "github.com/onsi"},
	} {
		list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Deps "\n"}}`, pattern)
		list.Dir = tools.Root()
		dependencies, err := list.Output()
		if err != nil || len(dependencies) == 0 {
			t.Fatalf("listing %s: %v", pattern, err)
		}
		for dependency := range strings.FieldsSeq(string(dependencies)) {
			for _, prefix := range forbidden {
				if strings.HasPrefix(dependency, prefix) {
					t.Errorf("%s depends on %s", pattern, dependency)
				}
			}
		}
	}
}
