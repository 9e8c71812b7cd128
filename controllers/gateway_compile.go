package controllers

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"spillway/api/v1alpha1"
	"spillway/controllers/internal/children"
	"spillway/internal/compiler"
	"spillway/internal/policy"
	"spillway/internal/render/workload"
)

// compiled is the compiler's result for one gateway, indexed for the status reconcilers.
type compiled struct {
	gateway  string
	runsPods bool
	// versions has the generation of every object that went in.
	versions map[types.UID]int64

	// objects are the children to apply, the policy's ConfigMap first. With none,
	// nothing can be served and those that exist are left alone.
	objects            []*unstructured.Unstructured
	problems, warnings map[objectName][]compiler.Problem
	unsupported        []v1alpha1.UnsupportedSetting

	// lastGood is the policy in objects or, with none, the one before. It may be nil.
	lastGood *policy.Policy
	hash     string
	// entries has the version in lastGood of every object that is in it.
	entries   map[objectName]policy.Source
	chains    map[string]*policy.Chain
	providers map[string]*policy.Provider

	// children passes from one result to the next. Only the gateway reconciler touches it.
	children *children.Set
}

type objectName struct{ kind, name string }

// holds reports whether the policy has any version of this very object.
func (c *compiled) holds(kind string, o object) bool {
	return c.entries[objectName{kind, o.GetName()}].UID == string(o.GetUID())
}

// compile returns the previous result for as long as its input stands.
func (r *gatewayReconciler) compile(ctx context.Context, gateway *v1alpha1.ModelGateway, previous *view) (*compiled, error) {
	c := &compiled{gateway: gateway.Name, runsPods: gateway.Spec.Type == v1alpha1.GatewaySpillway}
	var err error
	if previous != nil {
		c.lastGood, c.children = previous.lastGood, previous.children
	} else {
		c.children = r.kinds.NewSet()
		if c.lastGood, err = r.readLastGood(ctx, gateway); err != nil {
			return nil, err
		}
	}

	var input compiler.Input
	if input, c.versions, err = readInput(ctx, r.client, gateway, c.lastGood); err != nil {
		return nil, err
	}
	if previous != nil && maps.Equal(previous.versions, c.versions) {
		return previous.compiled, nil
	}
	result := compiler.Compile(input, compiler.Options{})
	if result.Policy != nil {
		c.lastGood = result.Policy
	}
	if c.objects, err = compiler.Objects(gateway, result, r.images); err != nil {
		return nil, fmt.Errorf("rendering: %w", err)
	}
	c.index(result)
	return c, nil
}

// readLastGood recovers the policy of an earlier operator from the ConfigMap.
func (r *gatewayReconciler) readLastGood(ctx context.Context, gateway *v1alpha1.ModelGateway) (*policy.Policy, error) {
	var configMap corev1.ConfigMap
	if err := r.uncached.Get(ctx, client.ObjectKey{Namespace: gateway.Namespace, Name: workload.Name(gateway)}, &configMap); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	p, err := workload.BundleIn(&configMap).Open()
	if err != nil {
		log.FromContext(ctx).Info("The ConfigMap holds no last good policy", "cause", err.Error())
	}
	return p, nil
}

func (c *compiled) index(result compiler.Result) {
	c.problems, c.warnings, c.unsupported = byObject(result.Problems), byObject(result.Warnings), result.Unsupported
	p := c.lastGood
	if p == nil {
		return
	}
	c.hash, c.chains, c.providers = p.Hash, policy.Index(p.Chains), policy.Index(p.Providers)
	c.entries = map[objectName]policy.Source{{v1alpha1.ModelGatewayKind, p.Gateway.Name}: p.Gateway.Source}
	addEntries(c.entries, v1alpha1.FallbackChainKind, p.Chains)
	addEntries(c.entries, v1alpha1.ModelProviderKind, p.Providers)
	addEntries(c.entries, v1alpha1.RetryBudgetKind, p.Budgets)
	addEntries(c.entries, v1alpha1.WatchdogKind, p.Watchdogs)
}

func byObject(problems []compiler.Problem) map[objectName][]compiler.Problem {
	grouped := map[objectName][]compiler.Problem{}
	for _, problem := range problems {
		name := objectName{problem.Kind, problem.Name}
		grouped[name] = append(grouped[name], problem)
	}
	return grouped
}

func addEntries[T interface{ Origin() policy.Source }](to map[objectName]policy.Source, kind string, entries []T) {
	for _, entry := range entries {
		to[objectName{kind, entry.Origin().Name}] = entry.Origin()
	}
}
