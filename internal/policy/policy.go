// Package policy is the contract between the operator and a gateway: the
// compiled policy, where it is mounted, and what a gateway reports back.
// It is plain data and imports nothing from Kubernetes.
package policy

import "slices"

// Format numbers the layout of Policy. Old and new gateways share one ConfigMap
// during an upgrade, so fields may be added under one number, but never removed
// or given a new meaning.
const Format = 1

// Policy is all that one gateway needs to route. Defaults are filled in and
// every list is sorted by name.
type Policy struct {
	Format int `json:"format"`
	// Hash covers this policy and the Envoy files beside it.
	Hash      string     `json:"hash,omitempty"`
	Gateway   Gateway    `json:"gateway"`
	Providers []Provider `json:"providers,omitempty"`
	Budgets   []Budget   `json:"retryBudgets,omitempty"`
	Watchdogs []Watchdog `json:"watchdogs,omitempty"`
	Chains    []Chain    `json:"chains,omitempty"`
	Routes    []Route    `json:"routes,omitempty"`
}

// Source says which version of which object an entry was compiled from.
type Source struct {
	Name string `json:"name"`
	// UID tells a recreated object from the deleted one of the same name.
	UID        string `json:"uid,omitempty"`
	Generation int64  `json:"generation,omitempty"`
}

// Origin gives generic code the Source of any entry.
func (s Source) Origin() Source { return s }

// Find returns the entry with the given name.
func Find[T interface{ Origin() Source }](entries []T, name string) (T, bool) {
	if i := slices.IndexFunc(entries, func(e T) bool { return e.Origin().Name == name }); i >= 0 {
		return entries[i], true
	}
	var none T
	return none, false
}

// Gateway holds the settings that concern every request.
type Gateway struct {
	Source `json:",inline"`
	// Provider takes the requests that match no chain.
	Provider string `json:"provider"`
	// CallersSecret names the Secret of callers' tokens. Empty lets everyone in.
	CallersSecret string `json:"callersSecret,omitempty"`
	// Anonymous lets unknown callers use stored credentials. With neither this
	// nor CallersSecret, no stored credential is used.
	Anonymous      bool     `json:"anonymous,omitempty"`
	KeepAliveAfter Duration `json:"keepAliveAfter"`
	DrainTimeout   Duration `json:"drainTimeout"`
	ForwardPaths   []string `json:"forwardPaths,omitempty"`
}

// DefaultBudget names the Budget of steps that name none, and of requests that
// match no chain. No object can have this name.
const DefaultBudget = "_default"

// Budget bounds the retries that Envoy makes on one step.
type Budget struct {
	Source        `json:",inline"`
	Retries       int32    `json:"retries"`
	BackoffBase   Duration `json:"backoffBase"`
	BackoffMax    Duration `json:"backoffMax"`
	Percent       int32    `json:"percent"`
	MinConcurrent int32    `json:"minConcurrent"`
}

// Watchdog bounds how long and how many requests wait for a step.
type Watchdog struct {
	Source      `json:",inline"`
	MaxWait     Duration `json:"maxWait"`
	MaxWaiting  int32    `json:"maxWaiting"`
	WhenExpired Expiry   `json:"whenExpired"`
}

// Expiry is how a wait that ran out is answered.
type Expiry string

// The ways a wait can expire.
const (
	HandBack Expiry = "HandBack"
	Fail     Expiry = "Fail"
)

// Route is one Envoy route and the cluster of the same name. There is one for
// each provider and budget that a step pairs, and one for the gateway's provider
// with DefaultBudget.
type Route struct {
	// Name changes with the provider's URL, so that a request prepared for the
	// old endpoint can never carry its key to the new one.
	Name     string `json:"name"`
	Provider string `json:"provider"`
	Budget   string `json:"retryBudget"`
}
