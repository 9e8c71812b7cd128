// Package controllers is the operator.
//
// The gateway reconciler does the work: it compiles one gateway's policy, applies
// the result, and publishes a view of that and of what the Pods report. The
// reconcilers of the other four kinds only turn views into status, so a thousand
// status writes never hold up an edit. Pods and the status page are polled outside
// any reconciler, and cause work only when they have something new to say.
package controllers

// The operator has no right to Secrets, and none to write a spec.
//
// +kubebuilder:rbac:groups=spillway.dev,resources=modelgateways;modelproviders;fallbackchains;retrybudgets;watchdogs,verbs=get;list;watch
// +kubebuilder:rbac:groups=spillway.dev,resources=modelgateways/status;modelproviders/status;fallbackchains/status;retrybudgets/status;watchdogs/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=configmaps;services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=gateway.envoyproxy.io,resources=backendtrafficpolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Clusters that enforce the permissions of owner references ask for this one.
//
// +kubebuilder:rbac:groups=spillway.dev,resources=modelgateways/finalizers,verbs=update
