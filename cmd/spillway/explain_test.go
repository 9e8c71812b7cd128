package main

import (
	"strings"
	"testing"
)

func TestExplainFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--model claude-opus-9 -H a:b": "takes the chain opus",
		"--chain opus -o json":         `"callsPerPass": 9`,
		"--client-retries 10 --client-backoff 2s --client-max-backoff 64s": "11 calls, 6m22s",
		"--job-tries 5":               "15 calls, 7.5s",
		"--model m --protocol openai": "No step can be used",
		"--caller batch":              "also needs --model",
		"--model m -H nocolon":        `"name: value"`,
		"--client-backoff 1m":         "--client-max-backoff must be",
		"--chain opsu":                `no FallbackChain "opsu" for default/claude`,
		"--chain opu":                 `did you mean "opus"?`,
		"--outage 0s":                 "--outage must be",
		"-o yaml":                     "must be text or json",
	} {
		if got := spillway(t, "", "explain -f "+quickstart+" "+args); !got.says(want) {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func TestNamesakesInSeveralNamespacesAreToldApart(t *testing.T) {
	in := func(namespace string) string {
		return "---" + strings.ReplaceAll(soundPolicy+unwiseChain, "metadata: {", "metadata: {namespace: "+namespace+", ")
	}
	for args, want := range map[string]string{
		"explain -f -":           "The chain c, on the gateway b/g,",
		"explain -f - -o json":   `"namespace": "b"`,
		"validate -f -":          "warning: FallbackChain/b/c: ",
		"drill -f - --chain c":   "pick one with --gateway: a/g, b/g",
		"render -f - --key what": "pick one with --gateway: a/g, b/g",
	} {
		if got := spillway(t, in("a")+in("b"), args); !got.says(want) {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
