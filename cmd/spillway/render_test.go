package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestRenderPrintsObjectsAndNoSecret(t *testing.T) {
	stdout, stderr, err := offline(soundPolicy+unwiseChain, "render -f -")
	kinds := strings.Join(regexp.MustCompile(`(?m)^kind: \w+`).FindAllString(stdout, -1), "")
	if err != nil || strings.ReplaceAll(kinds, "kind:", "") != " ConfigMap Deployment Service PodDisruptionBudget ConfigMap" {
		t.Errorf("got %v and %s", err, kinds)
	}
	if strings.Contains(stdout, "hunter2") || strings.Contains(stdout, "warning: ") || !strings.Contains(stderr, "warning: ") {
		t.Errorf("the Secret must stay out, and the warning go to standard error, which has %q", stderr)
	}

	stdout, _, _ = offline(soundPolicy, "render -f - -o json")
	var list struct{ Items []struct{ Kind string } }
	if err := json.Unmarshal([]byte(stdout), &list); err != nil || len(list.Items) != 5 || list.Items[1].Kind != "Deployment" {
		t.Errorf("got %v and %+v", err, list)
	}
}

func TestRenderPrintsNothingOnError(t *testing.T) {
	for _, tc := range []struct{ input, args, says string }{
		{soundPolicy + strings.Replace(unwiseChain, "gateway: g", "gateway: h", 1), "", "spec.gateway"},
		{soundPolicy, "--key config.yaml", "policy.yaml"},
		{soundPolicy, "--gateway h", "only default/g"},
	} {
		if stdout, _, err := offline(tc.input, "render -f - "+tc.args); stdout != "" || err == nil || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("render %s: got %v and %q; want an error with %q", tc.args, err, stdout, tc.says)
		}
	}
}
