package provider

import (
	"reflect"

	"spillway/internal/policy"
)

// Secrets holds the value of each key of each Secret, by their names.
type Secrets map[string]map[string]string

// Set is the providers of one policy, by name.
type Set map[string]*Provider

// Next builds the providers of a new policy. Those with workload identity that
// have not changed carry over, with their cached tokens.
func (s Set) Next(specs []policy.Provider, secrets Secrets) (Set, error) {
	next := make(Set, len(specs))
	for _, spec := range specs {
		if old := s[spec.Name]; old != nil && spec.Auth.Kind == policy.WorkloadIdentity && reflect.DeepEqual(old.Provider, spec) {
			next[spec.Name] = old
			continue
		}
		p, err := newProvider(spec, secrets[spec.Auth.Secret][spec.Auth.Key])
		if err != nil {
			next.StopAllBut(s)
			return nil, err
		}
		next[spec.Name] = p
	}
	return next, nil
}

// StopAllBut ends the background work of the providers that kept does not share.
func (s Set) StopAllBut(kept Set) {
	for name, p := range s {
		if p.stored != nil && kept[name] != p {
			p.stored.stop()
		}
	}
}
