package compiler

import (
	"spillway/api/v1alpha1"
	"spillway/internal/policy"
	"spillway/internal/render/envoygateway"
	"spillway/internal/render/workload"
)

var envoyGateway = target{
	translate: func(p *policy.Policy, _ Options) (translation, error) {
		return translation{unsupported: envoygateway.Unsupported(p)}, nil
	},
	objects: func(gateway *v1alpha1.ModelGateway, result *Result, _ workload.Images) (configurations, error) {
		return configurations{filesConfigMap(gateway, result), envoygateway.Render(gateway, result.Policy)}, nil
	},
}
