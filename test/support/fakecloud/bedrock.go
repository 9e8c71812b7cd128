package fakecloud

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Region is the one that Bedrock is in.
const Region = "us-east-1"

// Bedrock serves the Messages route, InvokeModel and CountTokens until the spec ends.
// In an InvokeModel stream, an event of Models named like throttlingException
// becomes an exception frame.
func Bedrock(issuer *Issuer) *Cloud { return serve(issuer, "bedrock-api-key", (*Cloud).bedrock) }

var invokePath = regexp.MustCompile(`^/model/([^/]+)/(invoke|invoke-with-response-stream|count-tokens)$`)

func (x *exchange) exception(status int, name, message string) {
	x.w.Header().Set("X-Amzn-Errortype", name+":http://internal.amazon.com/coral/com.amazon.bedrock/")
	reply(x.w, status, `{"message":%s}`, marshal(message))
}

func (c *Cloud) bedrock(x *exchange) {
	x.w.Header().Set("X-Amzn-Requestid", RequestID)
	native, route := x.URL.Path == "/anthropic/v1/messages", invokePath.FindStringSubmatch(x.URL.EscapedPath())
	key := x.bearer()
	if native {
		key = x.Header.Get("X-Api-Key")
	}
	switch authorization := x.Header.Get("Authorization"); {
	case authorization != "" && x.Header.Get("X-Api-Key") != "":
		x.exception(http.StatusForbidden, "AccessDeniedException", "Send one credential")
		return
	case strings.HasPrefix(authorization, "AWS4-HMAC-SHA256 "):
		if _, name, message := c.issuer.verify(x.Request, x.body, "bedrock"); name != "" {
			x.exception(http.StatusForbidden, name, message)
			return
		}
	case key != c.Key:
		x.exception(http.StatusForbidden, "AccessDeniedException", "Authentication failed: Please make sure your API Key is valid.")
		return
	}

	switch {
	case native && (x.Header.Get("Anthropic-Version") == "" || refusedBeta(x.headerBetas()) != ""):
		x.exception(http.StatusBadRequest, "ValidationException", "no version, or invalid beta flag")
	case native:
		c.toModels(x.w, x, "/v1/messages")
	case route == nil:
		x.exception(http.StatusNotFound, "UnknownOperationException", "")
	default:
		model, _ := url.PathUnescape(route[1])
		c.invoke(x, model, route[2])
	}
}

func (c *Cloud) invoke(x *exchange, model, operation string) {
	if operation == "count-tokens" {
		var input struct{ InvokeModel struct{ Body []byte } }
		_ = json.Unmarshal(x.fields["input"], &input)
		x.fields = fieldsOf(input.InvokeModel.Body)
	}
	var betas []string
	_ = json.Unmarshal(x.fields["anthropic_beta"], &betas)
	switch {
	case x.fields["model"] != nil || x.fields["stream"] != nil || x.fields["max_tokens"] == nil:
		x.exception(http.StatusBadRequest, "ValidationException", "Malformed input request")
	case !slices.Contains([]string{"bedrock-2023-05-31", "2026-10-21"}, x.fields.text("anthropic_version")):
		x.exception(http.StatusBadRequest, "ValidationException", "Invalid API version")
	case refusedBeta(betas) != "":
		x.exception(http.StatusBadRequest, "ValidationException", "invalid beta flag")
	case operation == "count-tokens" && !strings.HasPrefix(model, "anthropic.claude-haiku-4-5"):
		x.exception(http.StatusBadRequest, "ValidationException", "The provided model doesn't support counting tokens.")
	case operation == "count-tokens":
		reply(x.w, http.StatusOK, `{"inputTokens":42}`)
	default:
		x.fields["model"], x.fields["stream"] = marshal(model), marshal(operation != "invoke")
		c.toModels(&framing{x.w}, x, "/v1/messages")
	}
}

// framing turns whole server-sent events into AWS's binary frames.
type framing struct{ http.ResponseWriter }

func (w *framing) Unwrap() http.ResponseWriter { return w.ResponseWriter }

var serverSentEvent = regexp.MustCompile(`event: (.*)\ndata: (.*)\n\n`)

func (w *framing) Write(p []byte) (int, error) {
	if w.Header().Get("Content-Length") != "" {
		return w.ResponseWriter.Write(p)
	}
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	var frames []byte
	for _, event := range serverSentEvent.FindAllSubmatch(p, -1) {
		switch name := string(event[1]); {
		case strings.HasSuffix(name, "Exception"):
			frames = append(frames, Frame(event[2], ":message-type", "exception", ":exception-type", name)...)
		case name != "ping":
			frames = append(frames, Chunk(event[2])...)
		}
	}
	_, err := w.ResponseWriter.Write(frames)
	return len(p), err
}

// Chunk is the frame that carries one of Anthropic's events.
func Chunk(event []byte) []byte {
	payload := marshal(struct {
		Bytes   []byte `json:"bytes"`
		Padding string `json:"p"`
	}{event, "abcdefghijklmnopqrstuvwxyz"})
	return Frame(payload, ":event-type", "chunk", ":content-type", "application/json", ":message-type", "event")
}

// Frame is one frame of an AWS event stream. Its headers are names and values in turn.
func Frame(payload []byte, headers ...string) []byte {
	const stringType, framingSize = 7, 16
	var head []byte
	for pair := range slices.Chunk(headers, 2) {
		head = append(append(append(head, byte(len(pair[0]))), pair[0]...), stringType)
		head = append(binary.BigEndian.AppendUint16(head, uint16(len(pair[1]))), pair[1]...)
	}
	withChecksum := func(b []byte) []byte { return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)) }
	prelude := binary.BigEndian.AppendUint32(nil, uint32(framingSize+len(head)+len(payload)))
	prelude = withChecksum(binary.BigEndian.AppendUint32(prelude, uint32(len(head))))
	return withChecksum(slices.Concat(prelude, head, payload))
}
