package provider

import (
	"bytes"
	"io"
	"net/http"
)

// maxAnswer is the most of an answer that is read in order to change it.
const maxAnswer = 1 << 20

func readAnswer(response *http.Response) ([]byte, error) {
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}

func setAnswer(response *http.Response, body []byte) {
	response.Header.Set("Content-Type", jsonType[0])
	setBody(response, bytes.NewReader(body), int64(len(body)))
}

// setBody takes a size of -1 for one that is not known.
func setBody(response *http.Response, body io.Reader, size int64) {
	response.ContentLength = size
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
}
