package main

import (
	"fmt"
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
		"--outage 0s":                 "--outage must be",
		"-o yaml":                     "must be text or json",
	} {
		if got := fmt.Sprint(runAs(t, "spillway", "explain -f "+quickstart+" "+args)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", args, got)
		}
	}
}
