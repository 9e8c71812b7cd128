package fleet

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var gateway = types.NamespacedName{Namespace: "team", Name: "claude"}

// rig is a Poller, in a synctest bubble, whose one Pod says what the test sets.
type rig struct {
	*Poller
	answer         atomic.Value
	polls, changes atomic.Int32
}

func (r *rig) RoundTrip(*http.Request) (*http.Response, error) {
	r.polls.Add(1)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(r.answer.Load().(string)))}, nil
}

// after lets time pass with the Pod giving one answer, and returns what is then known of it.
func (r *rig) after(d time.Duration, hash, answer string) Pod {
	targets := []Target{{Name: "a", Address: "127.0.0.1:1"}}
	r.answer.Store(answer)
	r.Track(gateway, targets, hash)
	time.Sleep(d)
	synctest.Wait()
	if pods, polled := r.Track(gateway, targets, hash); polled {
		return pods[0]
	}
	return Pod{}
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{}
		r.Poller = NewPoller(func(types.NamespacedName) { r.changes.Add(1) })
		r.client.Transport = r
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() { _ = r.Start(ctx) }()
		test(t, r)
	})
}

func TestOnlyNewsIsAnnounced(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for waiting := range 5 {
			r.after(interval, "h1", fmt.Sprintf(`{"hash":"h1","chains":[{"name":"opus","waiting":%d}]}`, waiting))
		}
		if r.changes.Load() != 1 {
			t.Errorf("%d changes were announced, want only the first report", r.changes.Load())
		}
		if pod := r.after(interval, "h1", `{"hash":"h1","rejected":"why"}`); pod.Report.Rejected != "why" || r.changes.Load() != 2 {
			t.Errorf("got %+v after %d changes", pod.Report, r.changes.Load())
		}
	})
}

func TestAPodThatLagsIsHurriedForAWhile(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.after(time.Minute, "h1", `{"hash":"h1"}`)
		r.after(hurriedInterval, "h2", `{"hash":"h1"}`)
		if pod := r.after(hurriedInterval, "h2", `{"hash":"h2"}`); pod.Report.Hash != "h2" {
			t.Errorf("the new hash was not seen within %s", hurriedInterval)
		}
		r.after(hurryFor+interval, "h3", `{"hash":"h2"}`)
		r.polls.Store(0)
		if r.after(10*interval, "h3", `{"hash":"h2"}`); r.polls.Load() != 10 {
			t.Errorf("%d polls in 10 intervals", r.polls.Load())
		}
		r.Forget(gateway)
		if time.Sleep(time.Minute); r.polls.Load() != 10 {
			t.Error("a forgotten Pod is still polled")
		}
	})
}

func TestOnlyLastingFailureDropsAReport(t *testing.T) {
	const good = `{"hash":"h1"}`
	for answer, want := range map[string]string{
		"<html>": "not a gateway's report", "{}": "not a gateway's report", strings.Repeat(" ", maxReport+1): "larger than 8 MiB",
	} {
		withRig(t, func(t *testing.T, r *rig) {
			r.after(interval/2, "h1", good)
			if pod := r.after(failuresTolerated*interval, "h1", answer); pod.Report == nil {
				t.Errorf("the report was dropped early: %s", pod.Problem)
			}
			if pod := r.after(interval, "h1", answer); pod.Report != nil || !strings.Contains(pod.Problem, want) {
				t.Errorf("got %+v, want the problem %q", pod, want)
			}
			if pod := r.after(interval, "h1", good); pod.Report == nil {
				t.Error("the Pod did not come back")
			}
		})
	}
}
