// Package install_test installs and operates Spillway as a platform team does: from
// what `make dist` writes, with Helm and kubectl, on a real API server.
package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"spillway/test/support/cluster"
	"spillway/test/support/tools"
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "Install")
}

// These files are outside the checkout. Both versions' images run the same program.
var packagedChart, nextChart, installYAML, cliArchive, checksums string

var _ = BeforeSuite(func() {
	tools.Path(GinkgoT(), "spillway") // A build must not count against Helm's time-out.
	dist, platform := GinkgoT().TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	run("make", "--directory="+tools.Root(), "dist", "DIST="+dist, "VERSION=1.0.0", "CLI_PLATFORMS="+platform)
	release := filepath.Join(dist, "spillway-1.0.0")
	packagedChart, installYAML = release+".tgz", release+"-install.yaml"
	cliArchive, checksums = release+"-"+platform+".tar.gz", release+"-checksums.txt"
	nextChart = packageNextVersion(dist)
})

// packageNextVersion makes a chart whose Watchdog has one more field, spec.addedLater.
func packageNextVersion(dist string) string {
	run("tar", "-xzf", packagedChart, "-C", dist)
	crd := filepath.Join(dist, "spillway", "generated", "crds", "spillway.dev_watchdogs.yaml")
	const field = "\n              maxWait:"
	text := strings.Replace(readFile(crd), field, "\n              addedLater: {type: string}"+field, 1)
	Expect(os.WriteFile(crd, []byte(text), 0o600)).To(Succeed())
	run(tools.Path(GinkgoT(), "helm"), "package", filepath.Join(dist, "spillway"), "--version=1.1.0", "--app-version=1.1.0", "--destination="+dist)
	return filepath.Join(dist, "spillway-1.1.0.tgz")
}

func run(program string, args ...string) {
	GinkgoHelper()
	must(cluster.Output(exec.Command(program, args...)))
}

func readFile(path string) string {
	GinkgoHelper()
	return string(must(os.ReadFile(path)))
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
