package controllers

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"spillway/api/v1alpha1"
	"spillway/controllers/internal/fleet"
	"spillway/internal/compiler"
)

// describer works out the status of the kinds that gateways use.
type describer struct {
	cache client.Reader
	views *views
	page  statusPage
}

func (d describer) chain(ctx context.Context, chain *v1alpha1.FallbackChain) (bool, error) {
	exists, err := gatewayExists(ctx, d.cache, gatewayOf(chain))
	if err != nil {
		return false, err
	}
	v := d.views.get(gatewayOf(chain))
	if exists {
		if !v.knows(chain) {
			return false, nil
		}
		chainReadiness(chain, v).warned(v.warnings[objectName{v1alpha1.FallbackChainKind, chain.Name}]).set(chain)
	} else {
		all, known, err := d.viewsOf(ctx, chain.Namespace, func(v *view) bool { return v != nil && v.polled })
		if !known {
			return false, err
		}
		v = holder(all, v1alpha1.FallbackChainKind, chain)
		unready(compiler.Check(compiler.Input{Chains: []v1alpha1.FallbackChain{*chain}}), v != nil).set(chain)
	}

	if v == nil || !v.holds(v1alpha1.FallbackChainKind, chain) {
		chain.Status = v1alpha1.FallbackChainStatus{Status: chain.Status.Status}
		removeCondition(chain, v1alpha1.FallbackActiveCondition)
		removeCondition(chain, v1alpha1.ProviderIncidentCondition)
		return true, nil
	}
	earlier := chain.Status.Steps
	describeSteps(chain, v)
	d.page.describeChain(chain, v, earlier)
	return true, nil
}

func chainReadiness(chain *v1alpha1.FallbackChain, v *view) readiness {
	problems := v.problems[objectName{v1alpha1.FallbackChainKind, chain.Name}]
	if len(problems) > 0 {
		return unready(problems, v.holds(v1alpha1.FallbackChainKind, chain))
	}
	if v.written && !v.runsPods() {
		return ready(reasonWritten, "Written for gateway %q", v.gateway)
	}
	loading := v.awaiting(func(r *fleet.Report) bool {
		report := r.Chains[chain.Name]
		return report != nil && report.UID == string(chain.UID) && report.Generation == chain.Generation
	})
	if len(v.pods) == 0 {
		loading = reconciling(reasonNoReadyPods, "Waiting for a ready Pod of gateway %q", v.gateway)
	}
	switch {
	case loading == (readiness{}):
		return ready(reasonServing, "Every ready Pod of gateway %q runs this version", v.gateway)
	case !v.written:
		return reconciling(reasonGatewayNotReady, "Waiting for gateway %q, whose status says why", v.gateway)
	}
	return loading
}

// viewsOf returns the view of each gateway in a namespace, or false unless all of them are usable.
func (d describer) viewsOf(ctx context.Context, namespace string, usable func(*view) bool) ([]*view, bool, error) {
	var all []*view
	known := true
	err := eachCached(ctx, d.cache, &v1alpha1.ModelGatewayList{}, func(gateway client.Object) {
		if gateway.GetDeletionTimestamp() == nil {
			v := d.views.get(client.ObjectKeyFromObject(gateway))
			all, known = append(all, v), known && usable(v)
		}
	}, client.InNamespace(namespace))
	if err != nil || !known {
		return nil, false, err
	}
	slices.SortFunc(all, func(a, b *view) int { return cmp.Compare(a.gateway, b.gateway) })
	return all, true, nil
}

// holder returns the first view that has a version of the object, or nil.
func holder(all []*view, kind string, o object) *view {
	if i := slices.IndexFunc(all, func(v *view) bool { return v.holds(kind, o) }); i >= 0 {
		return all[i]
	}
	return nil
}
