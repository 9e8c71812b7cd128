package compiler

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
)

// compilation is an Input, indexed by name.
type compilation struct {
	Input
	opts   Options
	target target

	providers map[string]*v1alpha1.ModelProvider
	chains    map[string]*v1alpha1.FallbackChain
	budgets   map[string]*v1alpha1.RetryBudget
	watchdogs map[string]*v1alpha1.Watchdog

	lastGateway   *policy.Gateway
	lastProviders map[string]*policy.Provider
	lastChains    map[string]*policy.Chain
}

func newCompilation(in Input, opts Options) *compilation {
	c := &compilation{
		Input:     in,
		opts:      opts,
		target:    targetOf(in.Gateway),
		providers: index(in.Providers),
		chains:    index(in.Chains),
		budgets:   index(in.Budgets),
		watchdogs: index(in.Watchdogs),
	}
	if last := in.LastGood; last != nil {
		c.lastGateway, c.lastProviders, c.lastChains = &last.Gateway, policy.Index(last.Providers), policy.Index(last.Chains)
	}
	return c
}

func (c *compilation) gatewayKey() objectKey {
	return objectKey{v1alpha1.ModelGatewayKind, c.Gateway.Name}
}

func targetOf(gateway *v1alpha1.ModelGateway) target {
	return targets[cmp.Or(gateway.Spec.Type, v1alpha1.GatewaySpillway)]
}

// index leaves out an object that only a finalizer keeps from being deleted.
func index[T any, P interface {
	*T
	metav1.Object
}](objects []T) map[string]*T {
	byName := make(map[string]*T, len(objects))
	for i := range objects {
		if object := P(&objects[i]); object.GetDeletionTimestamp() == nil {
			byName[object.GetName()] = object
		}
	}
	return byName
}

func sourceOf(object metav1.Object) policy.Source {
	return policy.Source{Name: object.GetName(), UID: string(object.GetUID()), Generation: object.GetGeneration()}
}

// lastGoodOf returns last, unless that came from a deleted object of the same name.
func lastGoodOf[T interface{ Origin() policy.Source }](object metav1.Object, last *T) *T {
	if last == nil || (*last).Origin().UID != string(object.GetUID()) {
		return nil
	}
	return last
}
