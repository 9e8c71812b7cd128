package monitoring

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"spillway/internal/policy"
	"spillway/test/support/testbed"
	"spillway/test/support/tools"
)

// scrapeConfig gives each Pod the labels that the chart's PodMonitor does.
func scrapeConfig(ctx context.Context, system *testbed.Testbed, gateway string) string {
	must(system.Kubectl(ctx, "create", "serviceaccount", "prometheus"))
	must(system.Kubectl(ctx, "create", "clusterrolebinding", "prometheus", "--clusterrole=spillway-metrics-reader", "--serviceaccount=default:prometheus"))
	token := strings.TrimSpace(must(system.Kubectl(ctx, "create", "token", "prometheus")))

	var operators, gateways []string
	for _, pod := range system.Kubelet.Pods() {
		if pod.Namespace == testbed.OperatorNamespace {
			operators = append(operators, fmt.Sprintf(`"%s:8443"`, pod.IP))
			continue
		}
		for _, path := range []string{policy.MetricsPath, policy.EnvoyMetricsPath} {
			gateways = append(gateways, fmt.Sprintf(`{targets: ["%s:%d"], labels: {__metrics_path__: %s, metrics_path: %[3]s, namespace: %s, gateway: %s, pod: %s}}`,
				pod.IP, policy.AdminPort, path, pod.Namespace, gateway, pod.Name))
		}
	}
	return fmt.Sprintf(`global: {scrape_interval: 1s}
scrape_configs:
- {job_name: spillway-gateway, static_configs: [%s]}
- {job_name: operator, static_configs: [{targets: [%s]}], scheme: https, bearer_token: %s, tls_config: {insecure_skip_verify: true}}
`, strings.Join(gateways, ", "), strings.Join(operators, ", "), token)
}

type prometheus struct{ promv1.API }

// startPrometheus runs one until the spec ends.
func startPrometheus(config string) prometheus {
	dir := GinkgoT().TempDir()
	file := filepath.Join(dir, "prometheus.yaml")
	Expect(os.WriteFile(file, []byte(config), 0o600)).To(Succeed())
	command := exec.Command(tools.Path(GinkgoT(), "prometheus"), "--config.file", file, "--storage.tsdb.path", dir, "--web.listen-address", "127.0.0.1:0")
	session := must(gexec.Start(command, nil, nil))
	DeferCleanup(func() { Eventually(session.Kill()).Should(gexec.Exit()) })

	Eventually(session.Err).Should(gbytes.Say("Server is ready"))
	address := regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`).Find(session.Err.Contents())
	return prometheus{promv1.NewAPI(must(api.NewClient(api.Config{Address: "http://" + string(address)})))}
}

// values are a query's results now.
func (p prometheus) values(ctx context.Context, query string) (values []float64, err error) {
	result, _, _, err := p.Query(ctx, query, time.Time{})
	vector, _ := result.(model.Vector)
	for _, sample := range vector {
		values = append(values, float64(sample.Value))
	}
	return values, err
}
