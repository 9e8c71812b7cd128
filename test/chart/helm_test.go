// Package chart_test checks what the chart renders, with Helm and no cluster.
package chart_test

import (
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"spillway/test/support/cluster"
	"spillway/test/support/tools"
)

const everything = "--values=testdata/everything.yaml"

func helm(t *testing.T, command string, flags ...string) (string, error) {
	t.Helper()
	args := append(strings.Fields(command), tools.Root("charts", "spillway"), "--namespace=spillway-system")
	cmd := exec.Command(tools.Path(t, "helm"), append(args, flags...)...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	return cluster.Output(cmd)
}

func render(t *testing.T, flags ...string) string {
	t.Helper()
	manifests, err := helm(t, "template spillway", flags...)
	if err != nil {
		t.Fatal(err)
	}
	return manifests
}

// objectsIn returns the objects of the given kinds. A field that T lacks fails the test.
func objectsIn[T any](t *testing.T, manifests string, kinds ...string) []T {
	t.Helper()
	g := NewWithT(t)
	var objects []T
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var next unstructured.Unstructured
		err := decoder.Decode(&next.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		g.Expect(err).NotTo(HaveOccurred())
		if slices.Contains(kinds, next.GetKind()) {
			var object T
			g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(next.Object, &object, true)).To(Succeed())
			objects = append(objects, object)
		}
	}
}
