package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spillway/test/support/tools"
)

func TestDrillExitCodes(t *testing.T) {
	svg := filepath.Join(t.TempDir(), "drill.svg")
	drill := "drill -f " + quickstart + " --envoy " + tools.Path(t, "envoy") + " --before 0s --length 1s --after 0s --error-time 0s "
	for _, c := range []struct {
		args, want string
		exit       error
	}{
		{"--min-success 100% --svg " + svg, "Met: succeeded 100%", nil},
		{"--min-first-step 1 -o json", `"met": false`, exitMissed},
		{"--min-success 101", "from 0 to 100", exitNotChecked},
		{"--fault meteor", "choose one of one-model", exitNotChecked},
		{"--share 0.5", "--share needs --fault partial", exitNotChecked},
		{"--chain lost", `no FallbackChain "lost"`, exitNotChecked},
		{"--svg /no/folder/drill.svg", "/no/folder", exitNotChecked},
	} {
		if got, err := runAs(t, "spillway", drill+c.args); !errors.Is(err, c.exit) || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %v and\n%s", c.args, err, got)
		}
	}
	if picture, err := os.ReadFile(svg); err != nil || !strings.HasPrefix(string(picture), "<svg") {
		t.Errorf("got %v and %s", err, picture)
	}
}
