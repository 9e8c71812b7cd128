package protocol

import "net/http"

// fromCodex goes by a header that Codex sends under each of its names.
func fromCodex(caller http.Header) bool { return caller.Get("Originator") != "" }

// Final restates an overload or throttle that is not to be retried, if the caller
// is Codex. It ignores x-should-retry, and stops only at OpenAI's own overload
// with no Retry-After. The message is kept, and the answer's header is edited.
func Final(caller, answer http.Header, status int, body []byte) (int, []byte) {
	if !fromCodex(caller) {
		return status, body
	}
	answer.Del("Retry-After")
	answer.Set("Content-Type", "application/json")
	f := fault{code: openAIOverloaded, message: describe(body).message}
	return http.StatusServiceUnavailable, openAIEnvelope(f.asOpenAI(http.StatusServiceUnavailable))
}
