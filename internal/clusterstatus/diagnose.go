package clusterstatus

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"spillway/api/v1alpha1"
	"spillway/internal/plain"
	"spillway/internal/policy"
)

// Cause is where to look.
type Cause string

// The causes.
const (
	None Cause = "none"
	// Us is the policy, a key or an account's limits.
	Us          Cause = "us"
	TheGateway  Cause = "gateway"
	TheOperator Cause = "operator"
	TheProvider Cause = "provider"
)

// Impact is what callers feel.
type Impact string

// The impacts.
const (
	// Down means that requests fail or wait.
	Down Impact = "down"
	// Degraded means that a later step serves them.
	Degraded Impact = "degraded"
	// Latent means that they are served as usual.
	Latent Impact = "latent"
)

var worstFirst = []Impact{Down, Degraded, Latent}

// Finding is one thing that is wrong.
type Finding struct {
	Cause  Cause  `json:"cause"`
	Impact Impact `json:"impact"`
	Kind   string `json:"kind"`
	Name
	Message string `json:"message"`
}

// readyCauses has the reasons for not being Ready that no edit to the policy would mend.
var readyCauses = map[string]Cause{
	"NoReadyPods": TheGateway, "RolloutFailed": TheGateway, "PodUnreachable": TheGateway,
	"PolicyRejected": TheGateway, "ApplyFailed": TheOperator,
	// These pass by themselves, or follow from the gateway's own finding.
	"Progressing": None, "GatewayNotReady": None,
}

// stepTroubles says what a step's reason means, and whose it is.
var stepTroubles = map[string]struct {
	cause Cause
	words string
}{
	string(policy.Overloaded):        {TheProvider, "is overloaded"},
	string(policy.Failed):            {TheProvider, "is failing, or cannot be reached"},
	string(policy.Throttled):         {Us, "is over our rate limit"},
	string(policy.OutOfMoney):        {Us, "is over our spend limit"},
	string(policy.CredentialRefused): {Us, "refuses our key"},
	string(policy.StepUnfit):         {Us, "refuses what we send"},
	policy.ReasonCredentialMissing:   {Us, "has no usable credential"},
	policy.ReasonProviderMissing:     {Us, "has no ModelProvider"},
}

func (s *Status) diagnose(from *snapshot) {
	for i := range from.gateways.Items {
		g := &from.gateways.Items[i]
		impact := Latent
		ready := meta.FindStatusCondition(g.Status.Conditions, v1alpha1.ReadyCondition)
		if g.Spec.Type == v1alpha1.GatewaySpillway && (g.Status.ReadyReplicas == 0 || ready != nil && ready.Reason == "CallersMissing") {
			impact = Down
		}
		if !s.checkReady(v1alpha1.ModelGatewayKind, g, impact) && impact == Down {
			s.add(TheGateway, Down, v1alpha1.ModelGatewayKind, nameOf(g), "the gateway %s has no ready Pod", s.display(nameOf(g)))
		}
	}
	for i := range s.Chains {
		s.checkSteps(&s.Chains[i])
	}
	checkAll(s, v1alpha1.FallbackChainKind, from.chains.Items)
	checkAll(s, v1alpha1.ModelProviderKind, from.providers.Items)
	checkAll(s, v1alpha1.RetryBudgetKind, from.budgets.Items)
	checkAll(s, v1alpha1.WatchdogKind, from.watchdogs.Items)

	slices.SortStableFunc(s.Findings, func(a, b Finding) int {
		return slices.Index(worstFirst, a.Impact) - slices.Index(worstFirst, b.Impact)
	})
	s.Cause, s.Summary = s.summarize()
}

func (s *Status) add(cause Cause, impact Impact, kind string, name Name, format string, args ...any) {
	s.Findings = append(s.Findings, Finding{cause, impact, kind, name, fmt.Sprintf(format, args...)})
}

type object interface {
	metav1.Object
	CommonStatus() *v1alpha1.Status
}

func checkAll[T any, P interface {
	*T
	object
}](s *Status, kind string, objects []T) {
	for i := range objects {
		s.checkReady(kind, P(&objects[i]), Latent)
	}
}

// checkReady reports whether it found something.
func (s *Status) checkReady(kind string, o object, impact Impact) bool {
	status, name := o.CommonStatus(), nameOf(o)
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ReadyCondition)
	if ready == nil || status.ObservedGeneration != o.GetGeneration() {
		s.add(TheOperator, impact, kind, name, "it has not taken up the latest %s %s; if that lasts, it is down or does not watch this namespace", kind, s.display(name))
		return true
	}
	cause := cmp.Or(readyCauses[ready.Reason], Us)
	// What the gateway's Pods lack is said once, of the gateway.
	if ready.Status == metav1.ConditionTrue || cause == None || cause == TheGateway && kind != v1alpha1.ModelGatewayKind {
		return false
	}
	s.add(cause, impact, kind, name, "the %s %s is not ready: %s", kind, s.display(name), ready.Message)
	return true
}

// checkSteps finds the first step in trouble.
func (s *Status) checkSteps(c *Chain) {
	add := func(cause Cause, impact Impact, format string, args ...any) {
		s.add(cause, impact, v1alpha1.FallbackChainKind, c.Name, format, args...)
	}
	name := s.display(c.Name)
	troubled := slices.IndexFunc(c.Steps, func(s Step) bool { return s.State != "" && s.State != policy.Serving && s.State != policy.Disabled })
	if troubled < 0 {
		if len(c.Steps) > 0 && !slices.ContainsFunc(c.Steps, func(s Step) bool { return s.State != policy.Disabled }) {
			add(Us, Down, "every step of the chain %s is disabled", name)
		}
		return
	}
	step, trouble := c.Steps[troubled], stepTroubles[c.Steps[troubled].Reason]
	cause, what := cmp.Or(trouble.cause, TheProvider), step.name()+" "+cmp.Or(trouble.words, "is "+string(step.State))
	var waiting string
	if c.Waiting != nil && *c.Waiting > 0 {
		waiting = "; waiting: " + plain.Count(*c.Waiting, "request")
	}
	switch inUse := slices.IndexFunc(c.Steps, func(s Step) bool { return s.InUse }); {
	case inUse < 0:
		add(cause, Down, "%s, and no step of the chain %s serves%s", what, name, waiting)
	case inUse < troubled:
		add(cause, Latent, "%s, and is a fallback of the chain %s", what, name)
	case inUse == troubled:
		add(cause, Degraded, "%s, or was until just now, and takes only part of the chain %s's requests%s", what, name, waiting)
	default:
		add(cause, Degraded, "%s, so the chain %s falls back to %s%s", what, name, c.Steps[inUse].name(), waiting)
	}
}

func (s *Step) name() string { return cmp.Or(s.Model, "the caller's model") + " at " + s.Provider }

func (f *Finding) String() string {
	who := "the " + string(f.Cause)
	if f.Cause == Us {
		who = "us"
	}
	if f.Impact == Latent {
		return fmt.Sprintf("Warning (%s): %s.", who, f.Message)
	}
	return fmt.Sprintf("It is %s: %s.", who, f.Message)
}

func (s *Status) summarize() (Cause, string) {
	switch {
	case len(s.Findings) > 0 && s.Findings[0].Impact == Latent:
		return s.Findings[0].Cause, "No outage is seen. " + s.Findings[0].String()
	case len(s.Findings) > 0:
		return s.Findings[0].Cause, s.Findings[0].String()
	case len(s.Gateways) == 0 && s.namespace != "":
		return None, fmt.Sprintf("There is no ModelGateway in the namespace %s. Look in another with -n, or in all with -A.", s.namespace)
	case len(s.Gateways) == 0:
		return None, "There is no ModelGateway in this cluster."
	case !slices.ContainsFunc(s.Gateways, func(g Gateway) bool { return g.Type == v1alpha1.GatewaySpillway }):
		return None, "The configuration is written. Spillway sees no traffic through these types of gateway."
	case len(s.Incidents) > 0:
		return None, "All is well here, but the status page reports: " + s.Incidents[0].Title
	}
	return None, "All is well: no step is in trouble, and the gateways are up."
}

// display leaves out the namespace where there is only one.
func (s *Status) display(n Name) string {
	if s.namespace != "" {
		return n.Name
	}
	return n.Namespace + "/" + n.Name
}
