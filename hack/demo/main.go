// Command demo rides out an outage on a local API server. Run it with `make demo`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"spillway/test/support/testbed"
)

func main() {
	// Signals stay caught to the end, so that no second Ctrl-C or closed pipe cuts the clean-up short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE)
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// demo is what the scenes share.
type demo struct {
	narrator
	testbed  *testbed.Testbed
	team     *testbed.Namespace
	caller   *testbed.Caller
	incident string
}

func run(ctx context.Context) (err error) {
	d := &demo{narrator: newNarrator()}
	defer func() {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
	}()

	d.heading("Starting etcd, kube-apiserver and the operator")
	d.say("The provider and the status page are fakes, and Pods run as local processes. All else is real.")
	if d.testbed, err = testbed.Start(ctx, testbed.Kustomize); err != nil {
		return err
	}
	defer func() {
		d.heading("Stopping everything")
		err = errors.Join(err, d.testbed.Stop())
	}()
	if d.team, err = d.testbed.NewNamespace(ctx, "demo"); err != nil {
		return err
	}

	for _, scene := range scenes {
		d.heading(scene.title)
		if err := d.play(ctx, scene); err != nil {
			return fmt.Errorf("%s: %w\n%s", scene.title, err, d.team.Diagnose(ctx))
		}
	}
	return nil
}

func (d *demo) play(ctx context.Context, s scene) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	return s.play(d, ctx)
}
