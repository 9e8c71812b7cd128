// Package chart installs Spillway with Helm, so that a test's operator has the
// rights of a user's and no more.
package chart

import (
	"context"

	"spillway/test/support/cluster"
)

// Where the operator is installed.
const (
	Release   = "spillway"
	Namespace = "spillway-system"
)

// Install installs or upgrades the chart at path, and waits for the operator's
// Pods, which takes a kubelet. Flags are Helm's. The operator polls no status page
// unless they set statusPage.url.
func Install(ctx context.Context, c *cluster.Cluster, path string, flags ...string) (notes string, err error) {
	return c.Helm(ctx, append([]string{
		"upgrade", "--install", Release, path, "--namespace=" + Namespace, "--create-namespace",
		"--wait", "--timeout=3m", "--set=statusPage.url=",
	}, flags...)...)
}
