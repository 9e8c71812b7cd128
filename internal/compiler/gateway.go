package compiler

import (
	"fmt"
	"slices"

	"spillway/api/v1alpha1"
	"spillway/internal/policy"
)

// linkGateway sets l.gateway, and reports whether that is a good version.
func (l *linker) linkGateway() bool {
	current := compileGateway(l.Gateway)
	l.gateway = current
	if l.accept(l.gatewayKey(), append(l.checkProvider(l.gatewayKey(), "spec.provider", current.Provider), l.checkPod()...)) {
		return true
	}
	last := lastGoodOf(l.Gateway, l.lastGateway)
	if last == nil {
		return false
	}
	l.gateway = *last
	// A broken edit must not leave the gateway open to callers that it meant to shut out.
	if last.Anonymous || current.CallersSecret != "" {
		l.gateway.Anonymous, l.gateway.CallersSecret = current.Anonymous, current.CallersSecret
	}
	return true
}

func compileGateway(object *v1alpha1.ModelGateway) policy.Gateway {
	spec := &object.Spec
	gateway := policy.Gateway{
		Source:         sourceOf(object),
		Provider:       spec.Provider,
		KeepAliveAfter: duration(spec.KeepAliveAfter),
		DrainTimeout:   duration(spec.DrainTimeout),
		ForwardPaths:   slices.Sorted(slices.Values(spec.ForwardPaths)),
	}
	if auth := spec.ClientAuth; auth != nil && auth.SecretRef != nil {
		gateway.CallersSecret = auth.SecretRef.Name
	} else if auth != nil {
		gateway.Anonymous = auth.Anonymous != nil
	}
	return gateway
}

// mayUse is false for a stored credential on a gateway that does not say who may spend it.
func (l *linker) mayUse(provider *policy.Provider) bool {
	return provider.Auth.Kind == policy.Passthrough || !l.target.runsGateway || l.gateway.Anonymous || l.gateway.CallersSecret != ""
}

func (l *linker) clientAuthFix() string {
	return fmt.Sprintf("so ModelGateway %q must say who may spend it: set its spec.clientAuth to secretRef, or to anonymous: {}", l.Gateway.Name)
}

func duration(d v1alpha1.Duration) policy.Duration { return policy.Duration(d.Std()) }
