package main

import (
	"strings"
	"testing"
)

const quickstart = "../../examples/quickstart.yaml"

// runAs gives standard output and standard error together.
func runAs(t *testing.T, program, args string) (string, error) {
	var out strings.Builder
	root := newCommandLine(program, strings.Split(args, " "))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, command := range newRootCommand().Commands() {
		if command.Short == "" || command.Long == "" || !strings.Contains(command.Example, "spillway "+command.Name()) {
			t.Errorf("%s lacks some help", command.Name())
		}
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for _, c := range []struct{ program, args, want string }{
		{"spillway", "version", "(spillway.dev/v1alpha1, go"},
		{"spillway", "version -o json", `"version": "`},
		{pluginName, "--help", "kubectl spillway [command]"},
		{pluginName, "status --help", "Usage:\n  kubectl spillway status [flags]"},
		{completerName, "sta", "status\t"},
		{completerName, "drill --fault ", "\nspend-limit\t"},
		{"spillway", "__complete explain -f " + quickstart + " --chain ", "opus\n:4\n"},
		{"spillway", "__complete explain -f " + quickstart + " --model ", "claude-opus-\n:4\n"},
		{"spillway", "__complete explain -f - --chain ", ":4\n"},
		{"spillway", "__complete status -o ", "text\njson\n"},
	} {
		if got, err := runAs(t, c.program, c.args); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %v and\n%s", c.program, c.args, err, got)
		}
	}
}
