// Package fleet keeps track of what each gateway's Pods report.
package fleet

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// interval is also the least time between two status writes for a step that flaps.
	interval = 2 * time.Second
	// A Pod that lacks the newest policy is asked this often, for at most hurryFor.
	hurriedInterval = 200 * time.Millisecond
	hurryFor        = 10 * time.Second
)

// Target is a ready Pod.
type Target struct {
	Name string
	UID  types.UID
	// Address is the host and port of its admin listener.
	Address string
}

// Pod is what is known of one Target. Either Report or Problem is set.
type Pod struct {
	Name    string
	Report  *Report
	Problem string
}

// Poller asks Pods for their reports, each in a goroutine of its own so that a
// slow one holds up no other.
type Poller struct {
	client  *http.Client
	changed func(gateway types.NamespacedName)

	running sync.WaitGroup
	mu      sync.Mutex
	stopped bool
	fleets  map[types.NamespacedName]map[Target]*watcher
}

// NewPoller returns a Poller that calls changed whenever Track would give a new answer.
func NewPoller(changed func(gateway types.NamespacedName)) *Poller {
	return &Poller{client: newClient(), changed: changed, fleets: map[types.NamespacedName]map[Target]*watcher{}}
}

// Track makes targets the Pods to poll for a gateway whose newest policy has the
// given hash. It returns what they last said, sorted by name, or false while any
// of them has yet to be asked. It never waits.
func (p *Poller) Track(gateway types.NamespacedName, targets []Target, hash string) ([]Pod, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return nil, false
	}

	gone, watchers := p.fleets[gateway], make(map[Target]*watcher, len(targets))
	var pods []Pod
	for _, target := range targets {
		w := gone[target]
		if w == nil {
			w = p.watch(gateway, target)
		}
		delete(gone, target)
		watchers[target] = w
		w.expect(hash)
		if pod := w.latest.Load(); pod != nil {
			pods = append(pods, *pod)
		}
	}
	for _, w := range gone {
		w.stop()
	}
	if p.fleets[gateway] = watchers; len(watchers) == 0 {
		delete(p.fleets, gateway)
	}
	slices.SortFunc(pods, func(a, b Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods, len(pods) == len(targets)
}

// Forget stops polling a gateway's Pods.
func (p *Poller) Forget(gateway types.NamespacedName) { p.Track(gateway, nil, "") }

// Start waits for ctx to end, and then for all polling to.
func (p *Poller) Start(ctx context.Context) error {
	<-ctx.Done()
	p.mu.Lock()
	p.stopped = true
	for _, watchers := range p.fleets {
		for _, w := range watchers {
			w.stop()
		}
	}
	p.mu.Unlock()
	p.running.Wait()
	p.client.CloseIdleConnections()
	return nil
}

func (p *Poller) watch(gateway types.NamespacedName, target Target) *watcher {
	ctx, stop := context.WithCancel(context.Background())
	w := &watcher{target: target, client: p.client, stop: stop, expected: make(chan string, 1)}
	p.running.Go(func() { w.run(ctx, func() { p.changed(gateway) }) })
	return w
}
