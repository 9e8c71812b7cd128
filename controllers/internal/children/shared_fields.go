package children

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"spillway/internal/render/workload"
)

// leaveReplicas keeps an apply from changing the count of a running Deployment.
// The field can only be left out once something else has set it: released by its
// only owner, it would fall to 1.
func leaveReplicas(object *unstructured.Unstructured, live client.Object) {
	deployment, ok := live.(*appsv1.Deployment)
	if !ok {
		return
	}
	if slices.ContainsFunc(deployment.ManagedFields, scaledByAnother) {
		unstructured.RemoveNestedField(object.Object, "spec", "replicas")
		return
	}
	count := max(ptr.Deref(deployment.Spec.Replicas, 0), workload.InitialReplicas)
	// The renderer's spec is a map, so this cannot fail.
	_ = unstructured.SetNestedField(object.Object, int64(count), "spec", "replicas")
	// An autoscaler may have acted since the cache saw this version.
	object.SetResourceVersion(deployment.ResourceVersion)
}

func scaledByAnother(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager != FieldOwner && entry.Subresource != "status" &&
		entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:replicas"`)
}

// resetPorts undoes the one drift that an apply cannot. A Service's ports merge by
// number, so one that was renumbered by hand stays, and its name clashes with ours.
// It reports whether it replaced the list.
func resetPorts(ctx context.Context, c client.Client, child *unstructured.Unstructured) bool {
	ports, found, _ := unstructured.NestedSlice(child.Object, "spec", "ports")
	if !found {
		return false
	}
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"ports": ports}})
	return err == nil && c.Patch(ctx, child.DeepCopy(), client.RawPatch(types.MergePatchType, patch), client.FieldOwner(FieldOwner)) == nil
}
