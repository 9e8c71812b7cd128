package provider

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// shortestSecret leaves out the stand-ins that servers with no keys are given,
// such as "none", which an error may well use as a word.
const shortestSecret = 12

// redact takes a secret out of an error. AWS and some relays quote the one that they refuse.
func redact(response *http.Response, secret string) {
	if len(secret) < shortestSecret {
		return
	}
	body, err := ReadAnswer(response)
	size, rest := response.ContentLength, io.Reader(response.Body)
	if err != nil {
		rest = &eventStream{err: err}
	}
	// JSON may escape a slash.
	for _, spelling := range []string{secret, strings.ReplaceAll(secret, "/", `\/`)} {
		if bytes.Contains(body, []byte(spelling)) {
			body, size = bytes.ReplaceAll(body, []byte(spelling), []byte("[redacted]")), -1
		}
	}
	SetBody(response, io.MultiReader(bytes.NewReader(body), rest), size)
}
