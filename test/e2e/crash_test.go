package e2e

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"spillway/test/support/testbed"
)

var _ = Describe("a gateway Pod", Ordered, func() {
	t := newTeam("crashes")
	BeforeAll(func(ctx context.Context) {
		succeed(t.ApplyExample(ctx, "quickstart.yaml"))
		t.kubectl(ctx, "patch", "modelgateway", "claude", "--type=merge", "--patch", `{"spec": {"replicas": 1}}`)
		Expect(t.AwaitReady(ctx)).To(Succeed())
		Eventually(t.kubectl).WithArguments(ctx, "get", "pods", "--output=name").Should(WithTransform(strings.Fields, HaveLen(1)))
	})

	// A killed process leaves its sockets behind, in a volume that outlives it.
	DescribeTable("serves again after the crash of",
		func(ctx context.Context, container, statuses string) {
			caller := t.caller(ctx, "dummy-key")
			Expect(caller.Ask(ctx, testbed.Opus)).To(comeFrom(testbed.Opus))

			name := t.kubectl(ctx, "get", "pods", "--output=jsonpath={.items[0].metadata.name}")
			system.Kubelet.Pod(t.Name, name).Kill(container)
			t.kubectl(ctx, "wait", "pod/"+name, "--timeout=2m", fmt.Sprintf(`--for=jsonpath={.status.%s[0].restartCount}=1`, statuses))
			Eventually(caller.Ask).WithContext(ctx).WithArguments(testbed.Opus).Should(And(comeFrom(testbed.Opus), HaveField("Attempts", 1)))
		},
		Entry("Envoy", "envoy", "initContainerStatuses"),
		Entry("the gateway", "gateway", "containerStatuses"),
	)
})
