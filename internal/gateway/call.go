package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"spillway/internal/health"
	"spillway/internal/policy"
	"spillway/internal/provider"
	"spillway/internal/telemetry"
)

var errNoContent = errors.New("no content in time")

var identity = []string{"identity"}

// exchange is one call to one step.
type exchange struct {
	*request
	step     *step
	response *http.Response
	buffer   *[scratchSize]byte
	// relaying is set once the reply is this exchange's to write.
	sent, relaying bool
}

// call sends the request to a step, afresh from the caller's bytes. Done means
// that the walk is over: with the answer relayed, or with f for the caller.
func (r *request) call(s *step, ticket *health.Ticket) (done bool, f *failure) {
	x, start := &exchange{request: r, step: s}, time.Now()
	ctx, cancel := context.WithCancelCause(r.in.Context())
	defer cancel(nil)
	defer x.close()

	inTime := func() bool { return true }
	if limit := r.chain.FirstContentTimeout.Std(); limit > 0 && r.record.Stream {
		inTime = time.AfterFunc(limit, func() { cancel(errNoContent) }).Stop
	}
	var relay func() telemetry.Outcome
	if f = x.send(ctx, ticket); f == nil {
		relay, f = x.hold()
	}
	switch timely := inTime(); {
	case r.in.Context().Err() != nil:
		ticket.Void()
		x.note("", start)
		return true, abandoned
	case !timely:
		f = r.ownError(http.StatusGatewayTimeout, codeTimeout,
			fmt.Sprintf("%s at %s sent no content within %s", s.model, s.Provider, r.chain.FirstContentTimeout))
	case f == nil:
		ticket.Served(x.attempts())
		x.note(policy.Served, start)
		x.commit(relay)
		return true, nil
	}
	x.settle(f, ticket)
	x.note(f.Verdict, start)
	return f.Verdict == policy.CallerError, f
}

func (x *exchange) send(ctx context.Context, ticket *health.Ticket) *failure {
	call := &provider.Call{
		Operation: x.operation, Method: x.in.Method, Path: x.in.URL.Path, Query: x.in.URL.RawQuery,
		Header: outboundHeader(x.in.Header), Model: x.step.model, Stream: x.record.Stream, Body: x.object,
	}
	delete(call.Header, "Content-Encoding")
	call.Header["Accept-Encoding"] = identity
	return x.dispatch(ctx, call, x.withholdsRetries(ticket))
}

// withholdsRetries is true for a probe, for a request that had its retries before
// it waited, and at a strained step for one that has some other hope.
func (x *exchange) withholdsRetries(ticket *health.Ticket) bool {
	if ticket == nil {
		return false
	}
	lastHope := x.chain.watchdog == nil && x.step == &x.steps[len(x.steps)-1]
	return ticket.Probe || x.seat != nil || ticket.Strained && !lastHope
}

// dispatch leaves the provider's answer in x.response, or fails for want of one.
func (x *exchange) dispatch(ctx context.Context, call *provider.Call, noRetries bool) *failure {
	s := x.step
	unreachable := func(status int, why string) *failure {
		return x.ownError(status, codeUnreachable, fmt.Sprintf("cannot reach the provider %s: %s", s.Provider, why))
	}
	out, err := s.provider.Prepare(ctx, call, s.Step, x.keys)
	if unfit, ok := errors.AsType[*provider.UnfitError](err); ok {
		f := x.reject(unfit.Status, codeNoStep, fmt.Sprintf("the provider %s %s", s.Provider, unfit.Reason))
		f.Verdict, f.blameless = policy.StepUnfit, true
		return f
	}
	if err != nil {
		f := unreachable(http.StatusServiceUnavailable, err.Error())
		f.Verdict, f.blameless = policy.CredentialRefused, true
		return f
	}
	out.Route, out.NoRetries, out.BeforeBlocking = s.route, noRetries, x.flush
	if call.Stream && s.provider.LacksPings() {
		out.WhenQuiet, out.Quiet = x.ping, x.pingInterval()
	}

	x.sent = true
	if x.response, err = x.upstream.Send(ctx, out); err != nil {
		f := unreachable(http.StatusBadGateway, err.Error())
		f.blameless = true
		return f
	}
	if x.response.Header.Get(policy.LocalReplyHeader) != "" {
		why, _ := readError(x.response.Body)
		return unreachable(http.StatusBadGateway, string(why))
	}
	return x.translate(call)
}

// flush runs only when the provider has nothing more to give at once, so events
// that came together go out together and none is ever delayed.
func (x *exchange) flush() {
	if x.relaying {
		x.reply.flush()
	}
}

// ping speaks for a provider that has no pings of its own. Only whole events are
// relayed, so it cannot split one.
func (x *exchange) ping() {
	if x.relaying {
		x.reply.write(x.operation.Format.Ping(x.in.Header))
		x.reply.flush()
	}
}

func (x *exchange) close() {
	if x.response != nil {
		_ = x.response.Body.Close()
	}
	if x.buffer != nil {
		scratches.Put(x.buffer)
	}
}

func (x *exchange) attempts() int {
	if x.response == nil {
		return 1
	}
	n, _ := strconv.Atoi(x.response.Header.Get("X-Envoy-Attempt-Count"))
	return max(n, 1)
}

func (x *exchange) note(verdict policy.Verdict, start time.Time) {
	call := telemetry.Call{
		Provider: x.step.Provider, Model: x.step.model, Step: x.step.number,
		Verdict: verdict, Attempts: x.attempts(), Millis: time.Since(start).Milliseconds(),
	}
	if x.response != nil {
		call.Status = x.response.StatusCode
		call.RequestID = cmp.Or(x.response.Header.Get("Request-Id"), x.response.Header.Get("X-Request-Id"))
	}
	x.recorder.Call(&x.record, call)
}

// commit gives the caller this step's answer. There is no way back from here.
func (x *exchange) commit(relay func() telemetry.Outcome) {
	x.release()
	x.record.FirstContent = time.Since(x.record.Start)
	if !x.operation.Counts {
		x.stick(x.step)
		if x.step.unfit.Load() != nil {
			x.step.unfit.Store(nil)
		}
	}
	if x.record.Outcome = relay(); x.record.Outcome == telemetry.Served && !x.step.first {
		x.record.Outcome = telemetry.FellBack
	}
	if x.record.Outcome == telemetry.Interrupted && !isStream(x.response) {
		// Only a broken connection tells a client that a plain body is not whole.
		panic(http.ErrAbortHandler)
	}
}
