// Package clients writes the settings that make callers suit a gateway's policy.
package clients

import (
	"slices"

	"spillway/internal/policy"
)

// Env returns the variables for workloads that call the gateway at baseURL.
func Env(p *policy.Policy, baseURL string) map[string]string {
	env := map[string]string{}
	if speaks(p, policy.OpenAIProtocol) {
		env["OPENAI_BASE_URL"] = baseURL + "/v1"
	}
	if !speaks(p, policy.AnthropicProtocol) {
		return env
	}
	env["ANTHROPIC_BASE_URL"] = baseURL
	// Each retry of the client's repeats all of the gateway's, so the two multiply.
	env["CLAUDE_CODE_MAX_RETRIES"] = "2"
	// A job outlasts a long outage by taking back, and sending again, each request whose wait ran out.
	if slices.ContainsFunc(p.Watchdogs, func(w policy.Watchdog) bool { return w.WhenExpired == policy.HandBack }) {
		env["CLAUDE_CODE_RETRY_WATCHDOG"] = "1"
	}
	return env
}

func speaks(p *policy.Policy, protocol policy.Protocol) bool {
	return slices.ContainsFunc(p.Providers, func(provider policy.Provider) bool { return provider.Type.Speaks(protocol) })
}
