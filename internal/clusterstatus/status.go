// Package clusterstatus says how Spillway is doing in a cluster, and whose doing
// it is when something is wrong.
package clusterstatus

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
)

// Status is a cluster's, or one namespace's.
type Status struct {
	// Cause and Summary are those of the worst finding.
	Cause   Cause  `json:"cause"`
	Summary string `json:"summary"`
	// Findings has the worst first.
	Findings  []Finding  `json:"findings"`
	Gateways  []Gateway  `json:"gateways"`
	Chains    []Chain    `json:"chains"`
	Incidents []Incident `json:"incidents"`
	// Notes say what is not known.
	Notes []string `json:"notes"`

	// namespace is empty for all.
	namespace string
	now       time.Time
}

// Name is an object's.
type Name struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Gateway is a ModelGateway.
type Gateway struct {
	Name
	Type      v1alpha1.GatewayType `json:"type"`
	Ready     bool                 `json:"ready"`
	ReadyPods int32                `json:"readyPods"`
	URL       string               `json:"url,omitempty"`
}

// Chain is a FallbackChain.
type Chain struct {
	Name
	Gateway string `json:"gateway"`
	Ready   bool   `json:"ready"`
	// Waiting is the sum over the Pods that answered, or nil if none did.
	Waiting *int   `json:"waiting"`
	Steps   []Step `json:"steps"`
}

// Step is in the worst state that any Pod sees. It has none if no Pod reports.
type Step struct {
	Provider string `json:"provider"`
	Model    string `json:"model,omitempty"`
	policy.StepReport
	// InUse is set for the steps that take requests now.
	InUse    bool   `json:"inUse"`
	Incident string `json:"incident,omitempty"`
}

// Incident is one on the status page, with the objects that it concerns.
type Incident struct {
	v1alpha1.Incident
	Chains []Name `json:"chains"`
}

func nameOf(o metav1.Object) Name { return Name{o.GetNamespace(), o.GetName()} }

func (s *snapshot) status(namespace string) *Status {
	status := &Status{
		Findings: []Finding{}, Gateways: []Gateway{}, Chains: []Chain{}, Incidents: []Incident{}, Notes: []string{},
		namespace: namespace, now: time.Now(),
	}
	for _, g := range s.gateways.Items {
		status.Gateways = append(status.Gateways, Gateway{
			Name: nameOf(&g), Type: g.Spec.Type, Ready: isReady(g.CommonStatus()), ReadyPods: g.Status.ReadyReplicas, URL: g.Status.URL,
		})
	}
	for _, c := range s.chains.Items {
		status.Chains = append(status.Chains, newChain(&c, s.fleet.chains[c.UID]))
		for _, incident := range c.Status.Incidents {
			known := status.incident(incident)
			known.Chains = append(known.Chains, nameOf(&c))
		}
	}
	for _, p := range s.providers.Items {
		for _, incident := range p.Status.Incidents {
			status.incident(incident)
		}
	}
	for _, note := range []string{s.pageNote(), s.fleet.note()} {
		if note != "" && len(status.Chains) > 0 {
			status.Notes = append(status.Notes, note)
		}
	}
	status.diagnose(s)
	return status
}

func isReady(status *v1alpha1.Status) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ReadyCondition)
}

// newChain prefers what the Pods say now, which is true even if the operator is down.
func newChain(c *v1alpha1.FallbackChain, reports []policy.ChainReport) Chain {
	chain := Chain{Name: nameOf(c), Gateway: c.Spec.Gateway, Ready: isReady(c.CommonStatus()), Steps: []Step{}}
	for _, s := range c.Status.Steps {
		step := Step{Provider: s.Provider, Model: s.Model, Incident: s.Incident}
		step.State, step.Reason, step.Message = policy.StepState(s.State), s.Reason, s.Message
		if s.Since != nil {
			step.Since = s.Since.Time
		}
		chain.Steps = append(chain.Steps, step)
	}
	var heard bool
	for _, r := range reports {
		chain.Waiting = new(*cmp.Or(chain.Waiting, new(0)) + r.Waiting)
		if r.Generation != c.Status.ObservedGeneration || len(r.Steps) != len(chain.Steps) {
			continue
		}
		for i, live := range r.Steps {
			if !heard || policy.Worse(live, chain.Steps[i].StepReport) > 0 {
				chain.Steps[i].StepReport = live
			}
		}
		heard = true
	}
	for i := range chain.Steps {
		s := &chain.Steps[i]
		if s.InUse = s.State == policy.Serving || s.State == policy.Limited; s.State == policy.Serving {
			break
		}
	}
	return chain
}

// incident returns the entry for an incident, which it adds if need be.
func (s *Status) incident(incident v1alpha1.Incident) *Incident {
	i := slices.IndexFunc(s.Incidents, func(known Incident) bool { return known.ID == incident.ID })
	if i < 0 {
		i, s.Incidents = len(s.Incidents), append(s.Incidents, Incident{Incident: incident, Chains: []Name{}})
	}
	return &s.Incidents[i]
}

// pageNote says when the status page's silence means nothing.
func (s *snapshot) pageNote() string {
	for _, c := range s.chains.Items {
		said := meta.FindStatusCondition(c.Status.Conditions, v1alpha1.ProviderIncidentCondition)
		if said != nil && (said.Status == metav1.ConditionUnknown || said.Reason == "NotReported") {
			return said.Message + "."
		}
	}
	return ""
}
