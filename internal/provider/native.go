package provider

import (
	"net/http"

	"spillway/internal/jsonbody"
	"spillway/internal/policy"
	"spillway/internal/protocol"
)

// native is the dialect of a model's maker, and of relays that copy it.
type native struct{ kind policy.ProviderType }

func newNative(spec policy.Provider) dialect { return native{kind: spec.Type} }

func (native) modelName(model string) string { return model }

func (native) serves(protocol.Operation) bool { return true }

func (native) shape(call *Call, modelName string) error {
	if asked, _ := call.Body.Text("model"); asked != modelName {
		call.Body = call.Body.With("model", jsonbody.Quote(modelName))
	}
	return nil
}

// present gives a relay both forms, since relays differ in which they read.
func (n native) present(header http.Header, _ *Call, key string) {
	if n.kind != policy.OpenAI {
		header.Set("X-Api-Key", key)
	}
	if n.kind != policy.Anthropic {
		header.Set("Authorization", "Bearer "+key)
	}
}

func (native) translate(*Call, *http.Response) {}
