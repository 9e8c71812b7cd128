package manifest

import (
	"errors"
	"fmt"
	"strings"

	"spillway/internal/compiler"
)

// Gateway is one ModelGateway, with all that it could use.
type Gateway struct {
	compiler.Input
	Secrets map[string]map[string]string
}

// Gateways returns those that match a choice of the form NAME or NAMESPACE/NAME,
// or all for "". It is an error that there is none.
func (s *Set) Gateways(choice string) ([]Gateway, error) {
	var all, chosen []Gateway
	for _, ns := range s.Namespaces {
		in := ns.input()
		for i := range ns.Gateways {
			in.Gateway = &ns.Gateways[i]
			all = append(all, Gateway{in, ns.Secrets})
			if choice == "" || choice == in.Gateway.Name || choice == ns.Name+"/"+in.Gateway.Name {
				chosen = append(chosen, all[len(all)-1])
			}
		}
	}
	switch {
	case len(all) == 0:
		return nil, errors.New("the files hold no ModelGateway")
	case len(chosen) == 0:
		return nil, fmt.Errorf("the files hold no ModelGateway %q, only %s", choice, names(all))
	}
	return chosen, nil
}

// Gateway is Gateways for a command that works on exactly one.
func (s *Set) Gateway(choice string) (Gateway, error) {
	chosen, err := s.Gateways(choice)
	if err != nil {
		return Gateway{}, err
	}
	return Only(chosen)
}

// Only returns the first gateway, or an error if there are more.
func Only(gateways []Gateway) (Gateway, error) {
	if len(gateways) > 1 {
		return Gateway{}, fmt.Errorf("the files hold several gateways; pick one with --gateway: %s", names(gateways))
	}
	return gateways[0], nil
}

// WithChain returns the gateways that have a chain of this name. It is an error that there is none.
func WithChain(gateways []Gateway, name string) ([]Gateway, error) {
	var found []Gateway
	var others []string
	for _, g := range gateways {
		for _, chain := range g.Chains {
			if chain.Spec.Gateway != g.Gateway.Name {
				continue
			}
			if others = append(others, chain.Name); chain.Name == name {
				found = append(found, g)
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the files hold no FallbackChain %q for %s%s", name, names(gateways), suggest(name, others))
	}
	return found, nil
}

func names(gateways []Gateway) string {
	list := make([]string, len(gateways))
	for i, g := range gateways {
		list[i] = g.Gateway.Namespace + "/" + g.Gateway.Name
	}
	return strings.Join(list, ", ")
}

func (ns *Namespace) input() compiler.Input {
	in := compiler.Input{Providers: ns.Providers, Chains: ns.Chains, Budgets: ns.Budgets, Watchdogs: ns.Watchdogs}
	for _, gateway := range ns.Gateways {
		in.GatewayNames = append(in.GatewayNames, gateway.Name)
	}
	return in
}
