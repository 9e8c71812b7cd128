package controllers

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// statusReconciler reconciles a kind that has nothing to write but its status.
type statusReconciler[T any, P interface {
	*T
	object
}] struct {
	statusWriter
	// describe fills in the status. It returns false, to leave it as it is, while
	// a gateway has yet to get to this version: its next view brings the object back.
	describe func(context.Context, P) (bool, error)
}

// Reconcile implements reconcile.Reconciler.
func (r statusReconciler[T, P]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	before := P(new(T))
	if err := r.client.Get(ctx, request.NamespacedName, before, client.UnsafeDisableDeepCopy); err != nil || before.GetDeletionTimestamp() != nil {
		recordConditions(r.kind, request.NamespacedName, nil)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	after := before.DeepCopyObject().(P)
	if known, err := r.describe(ctx, after); !known {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, r.write(ctx, before, after)
}
