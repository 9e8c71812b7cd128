package main

import (
	"errors"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, command := range newRootCommand().Commands() {
		if command.Short == "" || command.Long == "" || !strings.Contains(command.Example, "spillway "+command.Name()) {
			t.Errorf("%s lacks some help", command.Name())
		}
	}
}

func TestExamplesInHelpHaveRealFlags(t *testing.T) {
	root, calls := newRootCommand(), regexp.MustCompile(`spillway ([a-z]+ [^|<)\n]*)`)
	for _, command := range append(root.Commands(), root) {
		for _, call := range calls.FindAllStringSubmatch(command.Example, -1) {
			called, args, err := newRootCommand().Find(strings.Fields(call[1]))
			if err := errors.Join(err, called.ParseFlags(args)); err != nil {
				t.Errorf("%s: %v", call[0], err)
			}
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
		if got := runAs(t, c.program, "", c.args); got.exit != 0 || !got.says(c.want) {
			t.Errorf("%s %s: got %+v", c.program, c.args, got)
		}
	}
}

func TestErrorsStayText(t *testing.T) {
	for _, args := range []string{"incidents -f \x1b[2J", "explain --\x1b[2J", "drill -f " + quickstart + " --chain opus --model \x1b[2J"} {
		if got := spillway(t, "", args); got.exit == 0 || got.says("\x1b") || !got.says(`\x1b[2J`) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}
