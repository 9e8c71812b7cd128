// Package testbed runs all of Spillway on one machine, for the demo and the
// end-to-end tests. Only the provider, the status page and the kubelet are fakes.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"spillway/test/support/cluster"
	"spillway/test/support/fakestatus"
	"spillway/test/support/kubelet"
	"spillway/test/support/tools"
)

// OperatorNamespace is where either way to install puts the operator.
const OperatorNamespace = "spillway-system"

// patience suits a race build on a busy machine.
const patience = "--timeout=3m"

// Testbed is a cluster in which the operator runs as its own service account.
type Testbed struct {
	*cluster.Cluster
	Kubelet    *kubelet.Kubelet
	StatusPage *fakestatus.Page

	stops []func() error
}

// Installer applies the CRDs and an operator that polls b.StatusPage each second.
// No Pod runs until it has returned.
type Installer func(ctx context.Context, b *Testbed) error

// Kustomize installs config/default.
func Kustomize(ctx context.Context, b *Testbed) error {
	if _, err := b.Kubectl(ctx, "apply", "--kustomize", tools.Root("config", "default")); err != nil {
		return err
	}
	const addArg = `{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": %q}`
	_, err := b.Kubectl(ctx, "patch", "deployment", "spillway-operator", "--namespace", OperatorNamespace, "--type=json",
		"--patch", fmt.Sprintf("["+addArg+","+addArg+"]", "--status-url="+b.StatusPage.URL, "--status-interval=1s"))
	return err
}

// Chart installs charts/spillway.
func Chart(ctx context.Context, b *Testbed) error {
	_, err := b.Helm(ctx, "install", "spillway", tools.Root("charts", "spillway"), "--namespace", OperatorNamespace, "--create-namespace",
		"--set", "statusPage.url="+b.StatusPage.URL, "--set", "statusPage.interval=1s")
	return err
}

// Start returns once the operator is ready. After an error nothing is left running.
func Start(ctx context.Context, install Installer) (*Testbed, error) {
	b := &Testbed{StatusPage: fakestatus.Start()}
	b.onStop(b.StatusPage.Close)
	if err := b.start(ctx, install); err != nil {
		return nil, errors.Join(err, b.Stop())
	}
	return b, nil
}

func (b *Testbed) start(ctx context.Context, install Installer) (err error) {
	if b.Cluster, err = cluster.Start(cluster.Options{}); err != nil {
		return err
	}
	b.stops = append(b.stops, b.Cluster.Stop)
	if err := install(ctx, b); err != nil {
		return err
	}
	if _, err := b.Kubectl(ctx, "wait", "customresourcedefinitions", "--all", "--for=condition=Established", patience); err != nil {
		return err
	}
	if b.Kubelet, err = kubelet.Start(b.Config, kubelet.Options{}); err != nil {
		return err
	}
	b.stops = append(b.stops, b.Kubelet.Stop)
	if _, err := b.Kubectl(ctx, "rollout", "status", "deployments", "--namespace", OperatorNamespace, patience); err != nil {
		return fmt.Errorf("%w\n%s", err, b.Kubelet.Diagnose())
	}
	return nil
}

func (b *Testbed) onStop(stop func()) {
	b.stops = append(b.stops, func() error { stop(); return nil })
}

// Stop ends all that the testbed started.
func (b *Testbed) Stop() error {
	var errs []error
	for _, stop := range slices.Backward(b.stops) {
		errs = append(errs, stop())
	}
	return errors.Join(errs...)
}
