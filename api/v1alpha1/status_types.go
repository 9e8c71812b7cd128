package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The condition types. Ready, Reconciling and Stalled mean what kstatus takes them to mean.
const (
	// ReadyCondition is True when this generation of the spec is compiled and served.
	ReadyCondition = "Ready"
	// ReconcilingCondition is present while the object waits for something that may yet come.
	ReconcilingCondition = "Reconciling"
	// StalledCondition is present while only an edit can make the object Ready.
	StalledCondition = "Stalled"
	// FallbackActiveCondition is True while a chain's first enabled step is not taking all its requests.
	FallbackActiveCondition = "FallbackActive"
	// ProviderIncidentCondition is True while the status page reports trouble that concerns the object.
	ProviderIncidentCondition = "ProviderIncident"
)

// Status is what every kind reports.
type Status struct {
	// ObservedGeneration is the generation of the spec that this status describes,
	// or -1 until the operator has seen the object.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions always include Ready. While Ready is False, either Reconciling
	// (something is still to come) or Stalled (an edit is needed) is True and says why.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MaxIncidents bounds every list of Incident.
const MaxIncidents = 8

// Incident is an open incident, or maintenance in progress, on the provider's
// status page. It informs and never routes: only errors that the gateway sees do.
type Incident struct {
	// ID is the status page's name for the incident.
	// +kubebuilder:validation:MaxLength=64
	// +required
	ID string `json:"id"`

	// Title is the incident's headline.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Title string `json:"title,omitempty"`

	// Impact is the page's rating, such as minor, major, critical or maintenance.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Impact string `json:"impact,omitempty"`

	// Status is how far the response has come, such as investigating, identified or monitoring.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Status string `json:"status,omitempty"`

	// URL is the incident's own page.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	URL string `json:"url,omitempty"`

	// StartedAt is when the page says that the incident began.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// Models are the models and families that the incident names.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=64
	// +optional
	Models []string `json:"models,omitempty"`

	// AllModels means that no model can be ruled out. With neither this nor models,
	// the trouble is with one feature, such as batches.
	// +optional
	AllModels bool `json:"allModels,omitempty"`
}

// IncidentStatus is what the provider's status page says about an object.
type IncidentStatus struct {
	// Incidents are the open incidents that concern this object, worst first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Incidents []Incident `json:"incidents,omitempty"`

	// IncidentSummary is the worst trouble in a few words, for kubectl get.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	IncidentSummary string `json:"incidentSummary,omitempty"`
}
