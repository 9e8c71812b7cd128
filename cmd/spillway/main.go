// Command spillway is the operator, the gateway and the command line in one binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
)

// exitError ends the program with a code, after the command has said why.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// exitNotChecked lets CI tell a check that did not run from one that failed.
const exitNotChecked exitError = 2

func notChecked(cmd *cobra.Command, err error) error {
	cmd.PrintErrln("spillway:", err)
	return exitNotChecked
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program without waiting for a drain.
	context.AfterFunc(ctx, stop)

	err := newCommandLine(filepath.Base(os.Args[0]), os.Args[1:]).ExecuteContext(ctx)
	if code, ok := errors.AsType[exitError](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "spillway:", err)
		os.Exit(1)
	}
}
