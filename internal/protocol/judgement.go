package protocol

import (
	"net/http"

	"spillway/internal/policy"
)

// StatusOverloaded is Anthropic's status for a model that is out of capacity.
const StatusOverloaded = 529

// Judgement is what an error says by itself.
type Judgement struct {
	Verdict policy.Verdict
	// OneFeature marks an error about something that this request used. It says
	// nothing about other requests, so nothing rests on it.
	OneFeature bool
}

// verdictByStatus is the verdict on an error whose body adds nothing.
func verdictByStatus(status int) policy.Verdict {
	switch status {
	case StatusOverloaded, http.StatusServiceUnavailable:
		return policy.Overloaded
	case http.StatusTooManyRequests:
		return policy.Throttled
	case http.StatusPaymentRequired:
		return policy.OutOfMoney
	case http.StatusUnauthorized, http.StatusForbidden:
		return policy.CredentialRefused
	case http.StatusRequestTimeout:
		return policy.Failed
	}
	if status >= 400 && status < 500 {
		return policy.CallerError
	}
	return policy.Failed
}
