package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"spillway/test/support/chart"
	"spillway/test/support/tools"
)

// OperatorNamespace is where either Installer puts the operator.
const OperatorNamespace = chart.Namespace

// Installer returns once the CRDs are there, and an operator runs that polls the
// fake status page each second.
type Installer func(context.Context, *Testbed) error

const overlay = `
resources: [../../config/default]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--status-url=%s"}
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--status-interval=1s"}
`

// Kustomize installs config/default.
func Kustomize(ctx context.Context, b *Testbed) error {
	// Kustomize takes no absolute path to a base, so the overlay has to be near it.
	dir, err := os.MkdirTemp(tools.Root("bin"), ".overlay")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), fmt.Appendf(nil, overlay, b.StatusPage.URL), 0o600); err != nil {
		return err
	}
	if _, err := b.Kubectl(ctx, "apply", "--kustomize", dir); err != nil {
		return err
	}
	_, err = b.Kubectl(ctx, "rollout", "status", "deployments", "--namespace", OperatorNamespace, patience)
	return err
}

// Chart installs charts/spillway.
func Chart(ctx context.Context, b *Testbed) error {
	_, err := chart.Install(ctx, b.Cluster, tools.Root("charts", "spillway"), "--set=statusPage.url="+b.StatusPage.URL, "--set=statusPage.interval=1s")
	return err
}
