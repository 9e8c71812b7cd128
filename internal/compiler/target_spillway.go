package compiler

import (
	"spillway/internal/policy"
	"spillway/internal/render/envoy"
)

var spillway = target{
	runsGateway: true,
	translate: func(p *policy.Policy, opts Options) (translation, error) {
		clusters, routes, err := envoy.Render(p, envoy.Options{SystemCAFile: opts.SystemCAFile})
		return translation{clusters: clusters, routes: routes}, err
	},
}
