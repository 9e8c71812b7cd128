package main

import (
	"strings"
	"testing"
)

const quickstart = "../../examples/quickstart.yaml"

// result is what a user sees of a command.
type result struct {
	stdout, stderr string
	exit           int
}

func (r result) says(text string) bool { return strings.Contains(r.stdout+r.stderr, text) }

// spillway runs a command line in this process. Each space in it begins an argument.
func spillway(t *testing.T, stdin, args string) result { return runAs(t, "spillway", stdin, args) }

func runAs(t *testing.T, program, stdin, args string) result {
	var stdout, stderr strings.Builder
	root := newCommandLine(program, strings.Split(args, " "))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	exit := conclude(&stderr, root.ExecuteContext(t.Context()))
	return result{stdout.String(), stderr.String(), exit}
}
