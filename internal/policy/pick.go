package policy

import (
	"net/http"
	"slices"
)

// Protocols lists every protocol.
var Protocols = []Protocol{AnthropicProtocol, OpenAIProtocol}

// Request is all that decides which chain a request takes.
type Request struct {
	Protocol      Protocol
	Model, Caller string
	Header        http.Header
}

// Matcher indexes the chains that take a protocol. Keeping protocols apart stops
// a chain for "*" in one from capturing the requests of another.
func (p *Policy) Matcher(spoken Protocol) *Matcher {
	providers := Index(p.Providers)
	foreign := func(s Step) bool { return providers[s.Provider] != nil && !providers[s.Provider].Type.Speaks(spoken) }
	return NewMatcher(slices.DeleteFunc(slices.Clone(p.Chains), func(c Chain) bool {
		return slices.ContainsFunc(c.Steps, foreign)
	}))
}

// Unmatched is the nameless chain of the requests that match no other.
func (p *Policy) Unmatched() *Chain {
	return &Chain{Steps: []Step{{Provider: p.Gateway.Provider, Budget: DefaultBudget}}}
}

// Pick returns the chain of one request. For many, keep a Matcher.
func (p *Policy) Pick(r Request) *Chain {
	if chain := p.Matcher(r.Protocol).Pick(r.Model, r.Caller, r.Header); chain != nil {
		return chain
	}
	return p.Unmatched()
}

// WithProtocol fills in a Protocol that is empty: the first under which r matches
// a chain, or else that of the gateway's provider.
func (p *Policy) WithProtocol(r Request) Request {
	if r.Protocol != "" {
		return r
	}
	for _, r.Protocol = range Protocols {
		if p.Pick(r).Name != "" {
			return r
		}
	}
	provider, _ := Find(p.Providers, p.Gateway.Provider)
	r.Protocol = Protocols[slices.IndexFunc(Protocols, provider.Type.Speaks)]
	return r
}
