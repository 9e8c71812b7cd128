package gateway

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"spillway/internal/health"
	"spillway/internal/intake"
	"spillway/internal/policy"
	"spillway/internal/protocol"
)

const (
	shortestPause = 500 * time.Millisecond
	longestPause  = 8 * time.Second
	// lastCallLead leaves a last call the time to fail before the cap.
	lastCallLead = time.Second
	// timeoutMargin gets the answer to a caller before the time-out that it declared.
	timeoutMargin = 5 * time.Second
)

// waitCap is how long after its arrival the request may still be waiting.
func (r *request) waitCap() time.Duration {
	if r.chain.watchdog == nil {
		return 0
	}
	limit := r.chain.watchdog.MaxWait.Std()
	if r.maxWait >= 0 {
		limit = min(limit, r.maxWait)
	}
	if declared := parseSeconds(r.in.Header.Get(timeoutHeader)); declared > 0 {
		limit = min(limit, declared-min(timeoutMargin, declared/10))
	}
	if !r.record.Stream {
		// Only a stream can carry pings.
		limit = min(limit, r.table.Gateway.KeepAliveAfter.Std())
	}
	return limit
}

// lastCall is when waiting for a step ends.
func (r *request) lastCall() time.Time {
	limit := r.waitCap()
	return r.record.Start.Add(limit - min(lastCallLead, limit/10))
}

func (r *request) outOfTime() bool { return r.isStopping() || !time.Now().Before(r.lastCall()) }

func (g *Gateway) isStopping() bool {
	select {
	case <-g.stopping:
		return true
	default:
		return false
	}
}

func (s *step) mayRecover() bool {
	return !s.out && (s.latest.Verdict == policy.Overloaded || s.latest.Verdict == policy.Throttled)
}

// watched reports whether the request is one that its watchdog is there for.
func (r *request) watched() bool {
	return r.chain.watchdog != nil && !r.operation.Counts &&
		slices.ContainsFunc(r.steps, func(s step) bool { return s.mayRecover() })
}

// worthWaiting reports whether some step may recover in time.
func (r *request) worthWaiting() bool {
	if !r.watched() || r.outOfTime() {
		return false
	}
	lastCall := r.lastCall()
	return slices.ContainsFunc(r.steps, func(s step) bool {
		return s.mayRecover() && s.notBefore.Before(lastCall) && (s.refusal == nil || s.refusal.StayAway < time.Until(lastCall))
	})
}

// pause is how long the request leaves a step alone after failing there. It is
// short at first, and grows to a tenth of the time spent.
func (r *request) pause(ticket *health.Ticket, f *failure) time.Duration {
	if ticket != nil && ticket.Paced {
		// The gate sets the pace, and the request keeps its place at the head of the line.
		return f.RetryAfter
	}
	pause := min(max(time.Since(r.record.Start)/10, shortestPause), longestPause)
	return max(pause/2+rand.N(pause/2), f.RetryAfter)
}

// wait sleeps until it is the request's turn at a step, or there is some other
// reason to look again. Only in the first case has the Turn a Ticket.
func (r *request) wait() (health.Turn, *failure) {
	if f := r.takeSeat(); f != nil {
		return health.Turn{}, f
	}
	now, wake := time.Now(), r.lastCall()
	var open []*health.Step
	for i := range r.steps {
		switch s := &r.steps[i]; {
		case s.out:
		case !s.notBefore.After(now):
			open = append(open, &s.health)
		case s.notBefore.Before(wake):
			wake = s.notBefore
		}
	}
	waiter := r.board.Join(r.record.Start, open)
	defer waiter.Leave()
	return r.sleep(wake, waiter.Ready, r.table.replaced)
}

func (r *request) sleep(until time.Time, turns <-chan health.Turn, edited <-chan struct{}) (turn health.Turn, f *failure) {
	start := time.Now()
	timer := time.NewTimer(until.Sub(start))
	defer timer.Stop()
	select {
	case turn = <-turns:
	case <-timer.C:
	case <-r.stopping:
	case <-edited:
	case <-r.in.Context().Done():
		f = abandoned
	}
	r.record.Waited += time.Since(start)
	return turn, f
}

// seat is a request's claim on its watchdog's maxWaiting.
type seat struct {
	chain *chainState
	quota *intake.Quota
}

func (r *request) takeSeat() *failure {
	watchdog := r.chain.watchdog
	want := seat{chain: r.chain.chainState, quota: watchdog.waiting}
	if r.seat != nil && *r.seat == want {
		return nil
	}
	r.leaveSeat()
	if !r.body.Wait() {
		return r.shed(protocol.StatusOverloaded, codeFull, "every step is overloaded, and waiting requests hold all the memory that they may")
	}
	if !want.quota.Take(1, int64(watchdog.MaxWaiting)) {
		return r.shed(protocol.StatusOverloaded, codeFull,
			fmt.Sprintf("every step is overloaded, and the Watchdog %s has its maxWaiting of %d", watchdog.Name, watchdog.MaxWaiting))
	}
	want.chain.waiting.Add(1)
	r.seat = &want
	return nil
}

func (r *request) leaveSeat() {
	if r.seat != nil {
		r.seat.quota.Give(1)
		r.seat.chain.waiting.Add(-1)
		r.seat = nil
	}
}
