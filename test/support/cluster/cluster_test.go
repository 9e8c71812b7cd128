package cluster_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"spillway/test/support/cluster"
)

func TestObjectsAndCredentialsOutliveARestart(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	c, err := cluster.Start(cluster.Options{ControllerManager: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(c.Stop()).To(Succeed()) })

	g.Expect(c.Apply(ctx, "default", `
apiVersion: v1
kind: Namespace
metadata: {name: kept}`)).To(ContainSubstring("created"))
	watch, err := kubernetes.NewForConfigOrDie(c.Config).CoreV1().Namespaces().Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	g.Expect(err).NotTo(HaveOccurred())
	defer watch.Stop()

	g.Expect(c.StopAPIServer()).To(Succeed())
	g.Expect(c.Kubectl(ctx, "get", "namespace", "kept")).Error().To(MatchError(ContainSubstring("refused")))
	g.Expect(c.StartAPIServer()).To(Succeed())
	g.Expect(c.Kubectl(ctx, "get", "namespace", "kept")).To(ContainSubstring("Active"))
	g.Expect(c.Helm(ctx, "list")).To(ContainSubstring("NAME"))

	// Only the controller manager can finish a namespace's deletion.
	g.Expect(c.Kubectl(ctx, "delete", "namespace", "kept", "--timeout", "3m")).To(ContainSubstring("deleted"))
}
