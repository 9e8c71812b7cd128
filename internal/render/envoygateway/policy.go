// Package envoygateway writes a policy's retries as a BackendTrafficPolicy of
// Envoy Gateway 1.10 or later. Where requests go stays the routes' business.
package envoygateway

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
	"spillway/internal/render/setting"
	"spillway/internal/render/workload"
)

// PolicyKind is the kind that Render writes.
var PolicyKind = schema.GroupVersionKind{Group: "gateway.envoyproxy.io", Version: "v1alpha1", Kind: "BackendTrafficPolicy"}

const (
	routesOwn   = "takes endpoints and credentials from the route's backends"
	wholeRoutes = "applies the retries to every request of the routes"
)

var support = setting.Support{
	"auth.passthrough": setting.Honoured,
	"retries":          setting.Honoured,
	"percent":          setting.Honoured,
	"minConcurrent":    setting.Honoured,
	"backoff.base":     setting.Honoured,
	"backoff.max":      setting.Honoured,

	"clientAuth":            "authenticates callers by a SecurityPolicy",
	"url":                   routesOwn,
	"caBundle":              routesOwn,
	"auth.apiKey":           routesOwn,
	"auth.workloadIdentity": routesOwn,
	"bedrock.region":        routesOwn,
	"bedrock.api":           routesOwn,
	"bedrock.roleARN":       routesOwn,
	"vertex":                routesOwn,
	"match.callers":         wholeRoutes,
	"match.headers":         wholeRoutes,
	"maxWait":               "cannot hold a request: it fails once its retries are spent",
}

// Unsupported names what Render leaves out.
func Unsupported(p *policy.Policy) []v1alpha1.UnsupportedSetting {
	gaps := setting.Check(p, "Envoy Gateway", support)
	used := budgetOf(p).Name
	for _, chain := range p.Chains {
		add := func(field, instead string) { gaps.Add(v1alpha1.FallbackChainKind, chain.Name, field, instead) }
		if len(chain.Match.Models) > 1 || chain.Match.Models[0] != "*" {
			add("match.models", wholeRoutes)
		}
		for i, step := range chain.Steps {
			switch {
			case step.Disabled:
			case i > 0 || step.Model != "" || step.Provider != p.Gateway.Provider:
				add(setting.Step(i), "changes neither model nor provider; with Envoy AI Gateway, list the steps as the AIGatewayRoute's backendRefs")
			case step.Budget != used:
				add("retryBudget", fmt.Sprintf("has one budget for the routes, and uses %q", used))
			}
		}
	}
	for _, budget := range p.Budgets {
		if budget.Name != used {
			gaps.Add(v1alpha1.RetryBudgetKind, budget.Name, "retries", fmt.Sprintf("has one budget for the routes, and uses %q", used))
		}
	}
	return gaps.List()
}

// budgetOf returns the first that a step names, with the chains in order of name.
func budgetOf(p *policy.Policy) policy.Budget {
	for _, chain := range p.Chains {
		for _, step := range chain.Steps {
			if step.Budget != policy.DefaultBudget && !step.Disabled {
				budget, _ := policy.Find(p.Budgets, step.Budget)
				return budget
			}
		}
	}
	return policy.DefaultRetries()
}

type (
	fields = map[string]any
	list   = []any
)

// Render returns the policy for the routes that the gateway names. It is not typed,
// because Envoy Gateway's Go module is far larger than Spillway.
func Render(gateway *v1alpha1.ModelGateway, p *policy.Policy) *unstructured.Unstructured {
	budget := budgetOf(p)
	var routes list
	for _, route := range gateway.Spec.EnvoyGateway.TargetRefs {
		routes = append(routes, fields{"group": route.Group, "kind": route.Kind, "name": route.Name})
	}
	object := &unstructured.Unstructured{Object: fields{"spec": fields{
		"targetRefs": routes,
		// A route's policy would otherwise replace the Gateway's, its rate limits included.
		"mergeType": "StrategicMerge",
		"retry": fields{
			"numRetries": int64(budget.Retries),
			"retryOn": fields{
				"triggers":        list{"connect-failure", "refused-stream", "reset", "retriable-status-codes"},
				"httpStatusCodes": list{int64(500), int64(502), int64(503), int64(504), int64(529)},
			},
			"perRetry": fields{"backOff": fields{"baseInterval": duration(budget.BackoffBase), "maxInterval": duration(budget.BackoffMax)}},
		},
		"circuitBreaker": fields{"retryBudget": fields{
			"percent":             fields{"numerator": int64(budget.Percent)},
			"minRetryConcurrency": int64(budget.MinConcurrent),
		}},
		// By default a body over 32 KiB is not retried, and an answer is cut at 15 s.
		"requestBuffer": fields{"mode": "LimitOnly", "limit": fmt.Sprintf("%dMi", policy.MaxBody>>20)},
		"timeout":       fields{"http": fields{"requestTimeout": "0s", "streamIdleTimeout": "1h"}},
	}}}
	object.SetGroupVersionKind(PolicyKind)
	object.SetName(workload.Name(gateway))
	object.SetNamespace(gateway.Namespace)
	object.SetLabels(workload.Labels(gateway))
	return object
}

// duration has the Gateway API's form, which allows no fraction and five digits at most.
func duration(d policy.Duration) string {
	seconds, milliseconds := int64(d.Std()/time.Second), (d.Std() % time.Second).Milliseconds()
	switch {
	case milliseconds == 0:
		return fmt.Sprintf("%ds", seconds)
	case seconds == 0:
		return fmt.Sprintf("%dms", milliseconds)
	}
	return fmt.Sprintf("%ds%dms", seconds, milliseconds)
}
