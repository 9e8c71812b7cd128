// Package v1alpha1 is Spillway's API. All kinds are namespaced, and refer to each
// other by name within the namespace.
//
// +kubebuilder:object:generate=true
// +groupName=spillway.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "spillway.dev", Version: "v1alpha1"}

// The names of the kinds.
const (
	ModelProviderKind = "ModelProvider"
	ModelGatewayKind  = "ModelGateway"
	FallbackChainKind = "FallbackChain"
	RetryBudgetKind   = "RetryBudget"
	WatchdogKind      = "Watchdog"
)

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ModelProvider{}, &ModelProviderList{},
		&ModelGateway{}, &ModelGatewayList{},
		&FallbackChain{}, &FallbackChainList{},
		&RetryBudget{}, &RetryBudgetList{},
		&Watchdog{}, &WatchdogList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
