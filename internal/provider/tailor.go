package provider

import (
	"slices"
	"strconv"
	"strings"

	"spillway/internal/policy"
)

const betaHeader = "Anthropic-Beta"

// tailor makes the changes that the policy asks for at this provider and step.
func (p *Provider) tailor(call *Call, step *policy.Step) {
	call.Body = call.Body.Without(p.DropFields...).Without(step.DropFields...)
	if step.MaxTokens > 0 {
		capTokens(call, step.MaxTokens)
	}
	if len(p.DropBetas)+len(p.RenameBetas)+len(step.DropBetas) > 0 {
		editBetas(call, slices.Concat(p.DropBetas, step.DropBetas), p.RenameBetas)
	}
}

func capTokens(call *Call, limit int32) {
	for _, field := range call.Operation.Format.MaxTokensFields() {
		if asked, err := strconv.ParseFloat(string(call.Body.Get(field)), 64); err == nil && asked > float64(limit) {
			call.Body = call.Body.With(field, strconv.AppendInt(nil, int64(limit), 10))
		}
	}
}

func editBetas(call *Call, drop []string, renames []policy.Rename) {
	var kept []string
	for beta := range strings.SplitSeq(strings.Join(call.Header[betaHeader], ","), ",") {
		if beta = strings.TrimSpace(beta); beta == "" || slices.Contains(drop, beta) {
			continue
		}
		if i := slices.IndexFunc(renames, func(r policy.Rename) bool { return r.From == beta }); i >= 0 {
			beta = renames[i].To
		}
		kept = append(kept, beta)
	}
	call.Header.Del(betaHeader)
	if len(kept) > 0 {
		call.Header.Set(betaHeader, strings.Join(kept, ","))
	}
}
