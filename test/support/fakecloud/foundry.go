package fakecloud

import (
	"net/http"
	"strings"
)

// Foundry serves one resource until the spec ends. Its URL lacks the /anthropic.
func Foundry(issuer *Issuer) *Cloud { return serve(issuer, "foundry-api-key", (*Cloud).foundry) }

func (c *Cloud) foundry(x *exchange) {
	x.w.Header().Set("Apim-Request-Id", RequestID)
	path, ours := strings.CutPrefix(x.URL.Path, "/anthropic")
	switch holder, _ := c.issuer.Holder(x.bearer()); {
	case holder != entraHolder && x.Header.Get("X-Api-Key") != c.Key:
		reply(x.w, http.StatusUnauthorized, `{"statusCode":401,"message":"Unauthorized. Access token is missing, invalid, audience is incorrect, or have expired."}`)
	case ours && path == "/v1/files":
		reply(x.w, http.StatusOK, `{"id":"file_1","type":"file","size_bytes":%d}`, len(x.body))
	case ours && (path == "/v1/messages" || path == "/v1/messages/count_tokens"):
		c.toModels(x.w, x, path)
	default:
		reply(x.w, http.StatusNotFound, `{"error":{"code":"api_not_supported","message":"Requested API is currently not supported"}}`)
	}
}
