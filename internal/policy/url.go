package policy

import "strings"

// DefaultURL is the public endpoint for the provider's type and region, with no
// path. It is empty for a type that has none.
func (p *Provider) DefaultURL() string {
	switch {
	case p.Type == Anthropic:
		return "https://api.anthropic.com"
	case p.Type == OpenAI:
		return "https://api.openai.com"
	case p.Bedrock != nil && strings.HasPrefix(p.Bedrock.Region, "cn-"):
		return "https://bedrock-runtime." + p.Bedrock.Region + ".amazonaws.com.cn"
	case p.Bedrock != nil:
		return "https://bedrock-runtime." + p.Bedrock.Region + ".amazonaws.com"
	case p.Vertex == nil:
		return ""
	case p.Vertex.Region == "global":
		return "https://aiplatform.googleapis.com"
	case p.Vertex.Region == "us" || p.Vertex.Region == "eu":
		return "https://aiplatform." + p.Vertex.Region + ".rep.googleapis.com"
	}
	return "https://" + p.Vertex.Region + "-aiplatform.googleapis.com"
}
