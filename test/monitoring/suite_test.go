// Package monitoring tests config/monitoring with promtool and a real Prometheus.
package monitoring

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"spillway/test/support/tools"
)

func TestMonitoring(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "Monitoring")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// shipped reads a file of config/monitoring.
func shipped[T any](name string) (content T) {
	GinkgoHelper()
	Expect(yaml.Unmarshal(must(os.ReadFile(tools.Root("config", "monitoring", name))), &content)).To(Succeed())
	return content
}
