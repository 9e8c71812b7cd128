package main

import (
	"os"
	"strings"
	"testing"
)

func TestStatusWithNoCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if _, err := runAs(t, "spillway", "status --kubeconfig "+os.DevNull); err == nil || !strings.Contains(err.Error(), "no cluster is configured") {
		t.Errorf("got %v", err)
	}
}
