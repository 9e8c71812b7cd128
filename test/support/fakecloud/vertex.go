package fakecloud

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// Vertex serves any project and region until the spec ends.
func Vertex(issuer *Issuer) *Cloud { return serve(issuer, "vertex-access-token", (*Cloud).vertex) }

var predictPath = regexp.MustCompile(`^/v1/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/([^/:]+):(rawPredict|streamRawPredict)$`)

// GoogleError is an error of Google's front end, in the array that it uses for streaming calls.
func GoogleError(code int, status, message string) string {
	return fmt.Sprintf("[{\n  \"error\": {\n    \"code\": %d,\n    \"message\": %s,\n    \"status\": %q\n  }\n}\n]", code, marshal(message), status)
}

func (c *Cloud) vertex(x *exchange) {
	x.w.Header().Set("X-Request-Id", RequestID)
	refuse := func(code int, status, message string) { reply(x.w, code, "%s", GoogleError(code, status, message)) }
	route := predictPath.FindStringSubmatch(x.URL.Path)
	switch holder, _ := c.issuer.Holder(x.bearer()); {
	case holder != googleHolder && x.bearer() != c.Key:
		refuse(http.StatusUnauthorized, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
	case route == nil:
		http.NotFound(x.w, x.Request)
	case !slices.Contains([]string{"vertex-2023-10-16", "2026-10-21"}, x.fields.text("anthropic_version")):
		refuse(http.StatusBadRequest, "INVALID_ARGUMENT", "anthropic_version: Field required")
	case refusedBeta(x.headerBetas()) != "":
		refuse(http.StatusBadRequest, "INVALID_ARGUMENT", "Unexpected value(s) for the `anthropic-beta` header.")
	case route[1] == "count-tokens":
		c.toModels(x.w, x, "/v1/messages/count_tokens")
	case x.fields["model"] != nil:
		refuse(http.StatusBadRequest, "INVALID_ARGUMENT", "model: Extra inputs are not permitted")
	default:
		x.fields["model"] = marshal(route[1])
		c.toModels(x.w, x, "/v1/messages")
	}
}
