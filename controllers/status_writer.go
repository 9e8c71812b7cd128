package controllers

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"spillway/api/v1alpha1"
	"spillway/controllers/internal/children"
)

// object is any of the five kinds.
type object interface {
	client.Object
	CommonStatus() *v1alpha1.Status
}

// statusWriter is the one way that status, events and condition metrics are written for a kind.
type statusWriter struct {
	kind     string
	client   client.Client
	recorder events.EventRecorder
	page     statusPage
}

// write does nothing unless the status differs. Events come from that difference
// and follow a successful write, so a restart or a stale cache never repeats one.
func (w statusWriter) write(ctx context.Context, before, after object) error {
	recordConditions(w.kind, client.ObjectKeyFromObject(after), after.CommonStatus().Conditions)
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	news := append(conditionEvents(before, after), w.page.events(before, after)...)
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	err := w.client.Status().Patch(ctx, after, patch, client.FieldOwner(children.FieldOwner))
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The watch is about to bring what the cache had missed.
		return nil
	}
	if err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	for _, e := range news {
		w.recorder.Eventf(after, nil, e.severity, e.reason, e.action, "%s", clip(e.note, maxMessage))
	}
	return nil
}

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
