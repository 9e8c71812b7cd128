package controllers

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"spillway/api/v1alpha1"
)

// describer works out the status of the kinds that gateways use.
type describer struct {
	cache client.Reader
	views *views
	page  statusPage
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
