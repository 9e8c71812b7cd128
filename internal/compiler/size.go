package compiler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
)

const (
	configMapLimit = corev1.MaxSecretSize
	// editLimit leaves room for growth that cannot be refused, as when a deleted
	// budget's steps need new routes, or a new operator writes more for Envoy.
	editLimit = configMapLimit - 32<<10
	// routeSize is about what Envoy's cluster and route take, without a CA.
	routeSize = 3 << 10
)

// fitConfigMap builds with as many edits as fit, smallest first. The others
// stall, so the object that asks for too much is the one that is refused.
func (c *compilation) fitConfigMap() (Result, error) {
	whole, err := c.build(nil)
	if err != nil || whole.size() <= editLimit {
		return whole, err
	}
	edits := c.edits(whole.Policy)
	admit := func(n int) (Result, error) {
		held := make(map[objectKey]Problem, len(edits)-n)
		for _, e := range edits[n:] {
			held[e.key] = e.key.problem("", ReasonTooLarge,
				"does not fit: the policy of ModelGateway %q must fit one ConfigMap of 1 MiB, and this version adds %s; remove chains, or move some to another gateway",
				c.Gateway.Name, e.describe())
		}
		return c.build(held)
	}

	best, err := admit(0)
	if err == nil && best.size() > configMapLimit {
		best.Policy = nil
		best.Problems = append(best.Problems, c.gatewayKey().problem("", ReasonTooLarge,
			"the policy takes %d KiB, and a ConfigMap holds 1 MiB; remove chains, or move some to another gateway", best.size()>>10))
	}
	if err != nil || best.size() > configMapLimit {
		return best, err
	}
	limit := max(editLimit, best.size())
	tooMany := func(i int) bool {
		next, err := admit(i + 1)
		if err != nil || next.size() > limit {
			return true
		}
		best = next
		return false
	}
	// A gateway that is already full learns so from the first try.
	if len(edits) > 0 && !tooMany(0) {
		sort.Search(len(edits), tooMany)
	}
	return best, nil
}

// size counts as the API server does: keys and values.
func (r *Result) size() int {
	size := len(policy.PolicyFile+policy.ClustersFile+policy.RoutesFile) + len(r.Bundle.Policy) + len(r.Bundle.Clusters) + len(r.Bundle.Routes)
	for name, text := range r.Files {
		size += len(name) + len(text)
	}
	return size
}

// edit is an object whose current version differs from its last good one.
type edit struct {
	key objectKey
	// growth estimates the bytes that it adds, and caGrowth those among them that are certificates.
	growth, caGrowth int
}

func (e edit) describe() string {
	if e.caGrowth > e.growth/2 {
		return fmt.Sprintf("about %d KiB, most of it a caBundle, which is copied once for each retry budget", e.growth>>10+1)
	}
	return fmt.Sprintf("about %d KiB", e.growth>>10+1)
}

// edits are sorted by growth. A new provider is charged to those who bring it in.
func (c *compilation) edits(whole *policy.Policy) []edit {
	providers := policy.Index(whole.Providers)
	oldRoutes, copies := map[pair]bool{}, map[string]int{}
	if c.LastGood != nil {
		for _, r := range c.LastGood.Routes {
			oldRoutes[pair{r.Provider, r.Budget}] = true
			copies[r.Provider]++
		}
	}
	var edits []edit
	add := func(key objectKey, growth int, steps ...policy.Step) {
		e, charged := edit{key: key, growth: growth}, map[pair]bool{}
		for _, step := range steps {
			route := pair{step.Provider, step.Budget}
			if provider := providers[step.Provider]; provider != nil && !oldRoutes[route] && !charged[route] {
				charged[route] = true
				e.growth += routeSize + encodedSize(provider)
				e.caGrowth += len(provider.CABundle)
			}
		}
		edits = append(edits, e)
	}

	if last := lastGoodOf(c.Gateway, c.lastGateway); last != nil && !reflect.DeepEqual(last, &whole.Gateway) {
		add(c.gatewayKey(), encodedSize(&whole.Gateway)-encodedSize(last), policy.Step{Provider: whole.Gateway.Provider, Budget: policy.DefaultBudget})
	}
	for _, chain := range whole.Chains {
		if last := lastGoodOf(c.chains[chain.Name], c.lastChains[chain.Name]); !reflect.DeepEqual(last, &chain) {
			add(chainKey(chain.Name), encodedSize(&chain)-encodedSize(last), chain.Steps...)
		}
	}
	for name, provider := range providers {
		if last := lastGoodOf(c.providers[name], c.lastProviders[name]); c.lastProviders[name] != nil && !reflect.DeepEqual(last, provider) {
			ca := len(provider.CABundle) - len(c.lastProviders[name].CABundle)
			growth := encodedSize(provider) - encodedSize(c.lastProviders[name]) + ca*copies[name]
			edits = append(edits, edit{objectKey{v1alpha1.ModelProviderKind, name}, growth, ca * (copies[name] + 1)})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(a.growth-b.growth, a.key.compare(b.key)) })
	return edits
}

func encodedSize[T policy.Gateway | policy.Chain | policy.Provider](entry *T) int {
	text, _ := json.Marshal(entry) // plain data cannot fail
	return len(text)
}
