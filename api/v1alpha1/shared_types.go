package v1alpha1

import "time"

// Duration is a length of time in ms, s, m and h, such as 500ms, 30s or 1h30m.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
type Duration string

// Std converts to the standard type. An unset Duration is zero.
func (d Duration) Std() time.Duration {
	// The schema's pattern admits only what parses.
	parsed, _ := time.ParseDuration(string(d))
	return parsed
}

// ObjectName is the name of an object in the same namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName = string

// BetaName is one value of the anthropic-beta header.
//
// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._-]+$`
type BetaName = string

// DroppableField is a top-level field of a request body.
//
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]+$`
// +kubebuilder:validation:XValidation:rule="!(self in ['model', 'messages', 'system', 'tools', 'stream', 'input'])",message="model, messages, system, tools, stream and input cannot be dropped: that would change what the caller asked"
type DroppableField = string

// SecretReference names a Secret in the same namespace.
type SecretReference struct {
	// Name is the name of the Secret.
	// +required
	Name ObjectName `json:"name"`
}

// SecretKeyReference names one key of a Secret in the same namespace.
type SecretKeyReference struct {
	// Name is the name of the Secret.
	// +required
	Name ObjectName `json:"name"`

	// Key is the entry of the Secret that holds the value.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	// +kubebuilder:validation:XValidation:rule="self != '.' && !self.startsWith('..')",message="a Secret's key cannot be '.' or start with '..'"
	// +required
	Key string `json:"key"`
}
