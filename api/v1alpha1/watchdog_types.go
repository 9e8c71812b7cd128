package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Watchdog lets a request wait when no step of its chain can serve it, and caps
// that wait. Waiting requests sleep in a queue while a few of them probe.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=spillway,shortName=wdog
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Max Wait",type=string,JSONPath=`.spec.maxWait`
// +kubebuilder:printcolumn:name="When Expired",type=string,JSONPath=`.spec.whenExpired`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Watchdog struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the caps. Left out, it takes every default.
	// +kubebuilder:default={}
	// +optional
	Spec WatchdogSpec `json:"spec,omitzero"`

	// Status is what the operator has observed.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status Status `json:"status,omitzero"`
}

// CommonStatus returns the part of the status that every kind has.
func (w *Watchdog) CommonStatus() *Status { return &w.Status }

// WatchdogList is a list of Watchdog.
//
// +kubebuilder:object:root=true
type WatchdogList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Watchdog `json:"items"`
}

// WatchdogSpec is how long and how many requests wait, and what they are told after that.
type WatchdogSpec struct {
	// MaxWait is the longest wait, counted from the request's arrival. It never
	// cuts an attempt that is running. A caller can lower it with the header
	// x-spillway-max-wait. At most 1h; 0s turns waiting off.
	// +kubebuilder:default="4m"
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('1h')",message="must be a duration of at most 1h, such as 4m; with whenExpired: HandBack, clients outlast longer outages by retrying"
	// +optional
	MaxWait Duration `json:"maxWait,omitempty"`

	// MaxWaiting is how many requests may wait in one replica, over all the chains
	// that name this watchdog. Any more get a retryable 529 at once.
	// +kubebuilder:default=1000
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	MaxWaiting *int32 `json:"maxWaiting,omitempty"`

	// WhenExpired is the answer to a request whose wait has run out. HandBack is an
	// error that clients retry, with a Retry-After of at most 60 seconds. Fail adds
	// x-should-retry: false, so that clients report it.
	// +kubebuilder:default=HandBack
	// +optional
	WhenExpired Expiry `json:"whenExpired,omitempty"`
}

// Expiry is how a wait that ran out is answered.
//
// +kubebuilder:validation:Enum=HandBack;Fail
type Expiry string

// The ways a wait can expire.
const (
	ExpiryHandBack Expiry = "HandBack"
	ExpiryFail     Expiry = "Fail"
)
