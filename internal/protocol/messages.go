package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"spillway/internal/jsonbody"
	"spillway/internal/policy"
	"spillway/internal/sse"
)

// Messages is Anthropic's Messages format.
type Messages struct{}

// Protocol implements Format.
func (Messages) Protocol() policy.Protocol { return policy.AnthropicProtocol }

// MaxTokensFields implements Format.
func (Messages) MaxTokensFields() []string { return []string{"max_tokens"} }

var messagesErrorTypes = map[int]string{
	http.StatusBadRequest:            "invalid_request_error",
	http.StatusUnauthorized:          "authentication_error",
	http.StatusPaymentRequired:       "billing_error",
	http.StatusForbidden:             "permission_error",
	http.StatusNotFound:              "not_found_error",
	http.StatusConflict:              "conflict_error",
	http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusTooManyRequests:       "rate_limit_error",
	http.StatusInternalServerError:   "api_error",
	http.StatusGatewayTimeout:        "timeout_error",
	StatusOverloaded:                 "overloaded_error",
}

var (
	spendLimitCodes = []string{"enforced_spend_limit_reached", "contract_spend_limit_reached"}
	// A 400 has no code for these, only its wording.
	spendLimitOpenings = []string{
		"You have reached your specified API usage limits",
		"You have reached your specified workspace API usage limits",
		"Your credit balance is too low",
	}
	oneFeatureCodes = []string{
		"compaction_unavailable", "resumption_token_check_unavailable", "schema_compilation_rate_limit_exceeded",
		"storage_not_ready", "cmek_key_unreachable",
	}
)

type messagesError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	// Code is what relays add.
	Code    string `json:"code"`
	Details struct {
		Code string `json:"error_code"`
	} `json:"details"`
}

// readMessagesError takes what it can: a body from a CDN need not be JSON.
func readMessagesError(body []byte) messagesError {
	var envelope struct {
		Error messagesError `json:"error"`
	}
	_ = json.Unmarshal(body, &envelope)
	return envelope.Error
}

func (e messagesError) overloaded() bool {
	return strings.Contains(e.Type+e.Code+e.Details.Code, "overloaded")
}

func (e messagesError) outOfMoney() bool {
	// A validation error opens with the name of the caller's own field. Believing
	// that would let one caller rest a shared credential.
	echoed := strings.HasSuffix(e.Message, "Extra inputs are not permitted")
	opens := func(opening string) bool { return strings.HasPrefix(e.Message, opening) }
	return e.Type == "billing_error" || slices.Contains(spendLimitCodes, e.Details.Code) ||
		!echoed && slices.ContainsFunc(spendLimitOpenings, opens)
}

// Judge implements Format.
func (Messages) Judge(status int, body []byte) Judgement {
	e := readMessagesError(body)
	judgement := Judgement{Verdict: verdictByStatus(status), OneFeature: slices.Contains(oneFeatureCodes, e.Details.Code)}
	switch {
	case e.outOfMoney():
		judgement.Verdict = policy.OutOfMoney
	case e.overloaded():
		judgement.Verdict = policy.Overloaded
	}
	return judgement
}

// ErrorBody implements Format.
func (Messages) ErrorBody(status int, message string) []byte {
	kind := cmp.Or(messagesErrorTypes[status], messagesErrorTypes[status/100*100], "api_error")
	return fmt.Appendf(nil, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, jsonbody.Quote(message))
}

// Role implements Format.
func (Messages) Role(event sse.Event, started bool) Role {
	name := event.Name
	if len(name) == 0 {
		// Some relays leave the name to the data.
		data, _ := jsonbody.Parse(event.Data)
		name = bytes.Trim(data.Get("type"), `"`)
		if len(name) == 0 && data.Get("error") != nil {
			return Failure
		}
	}
	switch string(name) {
	case "error":
		return Failure
	case "message_stop":
		return End
	case "content_block_start", "content_block_delta", "message_delta":
		return Content
	}
	if started {
		return Content
	}
	return Preamble
}

// FailureAsHTTP implements Format.
func (m Messages) FailureAsHTTP(event sse.Event) (int, []byte) {
	if !json.Valid(event.Data) {
		return http.StatusBadGateway, m.ErrorBody(http.StatusBadGateway, string(event.Data))
	}
	body := bytes.Clone(event.Data)
	e := readMessagesError(body)
	if e.overloaded() {
		return StatusOverloaded, body
	}
	for status, kind := range messagesErrorTypes {
		if kind == e.Type {
			return status, body
		}
	}
	return http.StatusInternalServerError, body
}

// FailureAsEvent implements Format. Inside a stream no header can speak, and
// Claude Code sends the request again on overloaded_error alone.
func (m Messages) FailureAsEvent(status int, body []byte, retry bool) []byte {
	e := readMessagesError(body)
	message := cmp.Or(e.Message, string(body))
	var data bytes.Buffer
	switch {
	case retry && !e.overloaded():
		data.Write(m.ErrorBody(StatusOverloaded, message))
	case !retry && e.overloaded():
		data.Write(m.ErrorBody(http.StatusInternalServerError, message))
	case e.Type == "" || json.Compact(&data, body) != nil:
		data.Write(m.ErrorBody(status, message))
	}
	return sse.Format("error", data.Bytes())
}

// Ping implements Format.
func (Messages) Ping() []byte { return sse.Format("ping", []byte(`{"type":"ping"}`)) }
