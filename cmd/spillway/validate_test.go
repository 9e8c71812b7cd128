package main

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"spillway/internal/manifest"
)

const (
	soundPolicy = `
{apiVersion: spillway.dev/v1alpha1, kind: ModelProvider, metadata: {name: p}, spec: {type: Anthropic, auth: {passthrough: {}}}}
---
{apiVersion: spillway.dev/v1alpha1, kind: ModelGateway, metadata: {name: g}, spec: {provider: p}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: hunter2}}
`
	unwiseChain = `---
{apiVersion: spillway.dev/v1alpha1, kind: FallbackChain, metadata: {name: c}, spec: {gateway: g, match: {models: ["*"]}, steps: [{}, {}]}}
`
)

// offline runs a command in this process, with input as its standard input.
func offline(input, args string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	root := newRootCommand()
	root.SetArgs(strings.Fields(args))
	root.SetIn(strings.NewReader(input))
	root.SetOut(&out)
	root.SetErr(&errOut)
	err = root.Execute()
	return out.String(), errOut.String(), err
}

func TestValidateExitCodes(t *testing.T) {
	for _, tc := range []struct {
		input, args string
		want        error
		says        string
	}{
		{soundPolicy, "-f -", nil, "Valid: 2 objects, 0 errors, 0 warnings."},
		{soundPolicy + unwiseChain, "-f -", nil, "<stdin>:8: warning: FallbackChain/c: spec.steps[1]: "},
		{soundPolicy + unwiseChain, "-f - --strict", exitInvalid, "Not valid"},
		{unwiseChain, "-f -", exitInvalid, `the files hold no ModelGateway "g"`},
		{unwiseChain, "-f - --allow-missing", nil, "Valid: 1 object,"},
		{strings.Replace(soundPolicy, "provider: p", "provider: p, type: ClaudeCode, replicas: 1", 1), "-", nil, "spec.replicas: type ClaudeCode runs no Pods"},
		{"a: [", "-f -", exitInvalid, "not valid YAML"},
		{"", "-f -", exitNotChecked, "hold no object"},
		{"", "", exitNotChecked, "name a file"},
		{"", "-f absent.yaml", exitNotChecked, "absent.yaml"},
		{soundPolicy, "-f - -o xml", exitNotChecked, "text or json"},
		{soundPolicy, "-f - --absent", exitNotChecked, "unknown flag"},
	} {
		stdout, stderr, err := offline(tc.input, "validate "+tc.args)
		if !errors.Is(err, tc.want) || !strings.Contains(stdout+stderr, tc.says) {
			t.Errorf("validate %s: got %v and %q; want %v and %q", tc.args, err, stdout+stderr, tc.want, tc.says)
		}
	}
}

func TestValidateJSON(t *testing.T) {
	stdout, _, _ := offline(unwiseChain, "validate -f - -o json -n team")
	var report manifest.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || report.Valid || report.Errors != 1 {
		t.Fatal(err, stdout)
	}
	got := report.Findings[0]
	want := manifest.Finding{
		Severity: manifest.Error, File: "<stdin>", Line: 2, Namespace: "team", Kind: "FallbackChain", Name: "c",
		Field: "spec.gateway", Reason: "ReferenceNotFound", Message: got.Message,
	}
	if got != want {
		t.Errorf("got %#v", got)
	}
}
