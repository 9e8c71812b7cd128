package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"spillway/test/support/tools"
)

func TestASignalEndsAReadOfStandardInput(t *testing.T) {
	for _, name := range []string{"validate", "render", "explain", "drill", "incidents"} {
		command := exec.CommandContext(t.Context(), tools.Path(t, "spillway"), name, "-f", "-")
		stdin, err := command.StdinPipe()
		if err != nil || command.Start() != nil {
			t.Fatal(name, "did not start:", err)
		}
		// This is more than a pipe holds, so the command is reading by the time that it is written.
		if _, err := stdin.Write([]byte(strings.Repeat(" ", 2<<20))); err != nil {
			t.Fatal(err)
		}
		if err := command.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		if err := command.Wait(); command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
			t.Errorf("%s ended with %v", name, err)
		}
	}
}

func TestCtrlCInADrill(t *testing.T) {
	command := exec.CommandContext(t.Context(), tools.Path(t, "spillway"),
		"drill", "-f", quickstart, "--envoy", tools.Path(t, "envoy"), "--fault", "all-models", "--length", "1h")
	dir := t.TempDir()
	command.Env = []string{"TMPDIR=" + dir}
	progress, err := command.StderrPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("it did not start:", err)
	}
	if _, err := progress.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait() // the state says the same
	if left, err := os.ReadDir(dir); command.ProcessState.ExitCode() != 2 || err != nil || len(left) > 0 {
		t.Errorf("it ended with %s, and left %v: %v", command.ProcessState, left, err)
	}
}
