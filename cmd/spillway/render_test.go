package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestRenderPrintsObjectsAndNoSecret(t *testing.T) {
	got := spillway(t, soundPolicy+unwiseChain, "render -f -")
	stdout, stderr := got.stdout, got.stderr
	kinds := strings.Join(regexp.MustCompile(`(?m)^kind: \w+`).FindAllString(stdout, -1), "")
	if got.exit != 0 || strings.ReplaceAll(kinds, "kind:", "") != " ConfigMap Deployment Service PodDisruptionBudget ConfigMap" {
		t.Errorf("got %d and %s", got.exit, kinds)
	}
	if strings.Contains(stdout, "hunter2") || strings.Contains(stdout, "warning: ") || !strings.Contains(stderr, "warning: ") {
		t.Errorf("the Secret must stay out, and the warning go to standard error, which has %q", stderr)
	}

	stdout = spillway(t, soundPolicy, "render -f - -o json").stdout
	var list struct {
		Kind  string
		Items []struct{ Kind string }
	}
	if err := json.Unmarshal([]byte(stdout), &list); err != nil || list.Kind != "List" || len(list.Items) != 5 || list.Items[1].Kind != "Deployment" {
		t.Errorf("got %v and %+v", err, list)
	}
}

func TestRenderPrintsNothingOnError(t *testing.T) {
	for _, tc := range []struct{ input, args, says string }{
		{soundPolicy + strings.Replace(unwiseChain, "gateway: g", "gateway: h", 1), "-o yaml", "spec.gateway"},
		{soundPolicy, "--key config.yaml", "policy.yaml"},
		{soundPolicy, "--gateway h", "only default/g"},
	} {
		if got := spillway(t, tc.input, "render -f - "+tc.args); got.stdout != "" || got.exit != 1 || !got.says(tc.says) {
			t.Errorf("render %s: got %+v; want an error with %q", tc.args, got, tc.says)
		}
	}
}
