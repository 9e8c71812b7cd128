package main

import (
	"os"
	"testing"
)

func TestStatusWithNoCluster(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if got := spillway(t, "", "status --kubeconfig "+os.DevNull); got.exit != 1 || !got.says("no cluster is configured") {
		t.Errorf("got %+v", got)
	}
}
