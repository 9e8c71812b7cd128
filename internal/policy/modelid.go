package policy

// ModelID is the provider's name for a model: its entry in ModelNames, or else
// the usual name for its type. On Bedrock that is the global inference profile.
func (p *Provider) ModelID(model string) string {
	if id, listed := p.ModelNames[model]; listed {
		return id
	}
	if p.Type == Bedrock {
		return "global.anthropic." + model
	}
	return model
}
