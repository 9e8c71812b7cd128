// Package provider turns a caller's request into the call that one provider
// expects, and that provider's answer back into the caller's format.
package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"spillway/internal/jsonbody"
	"spillway/internal/policy"
	"spillway/internal/protocol"
	"spillway/internal/upstream"
)

// Call is one attempt on its way to a provider. It starts as the caller's
// request, and owns its Header.
type Call struct {
	// Operation is zero for a request that is forwarded as it is.
	Operation protocol.Operation
	// Path is escaped, and lacks the prefix of the provider's URL.
	Method, Path, Query string
	Header              http.Header
	// Model is the maker's name for the model.
	Model  string
	Stream bool
	Body   jsonbody.Object
	// Upload takes the place of Body when Operation is zero.
	Upload     io.Reader
	UploadSize int64
}

// dialect is what sets one type of provider apart.
type dialect interface {
	// modelName is the provider's usual name for a model.
	modelName(model string) string
	// serves reports whether the provider has an operation, or for the zero
	// Operation, paths beyond those.
	serves(protocol.Operation) bool
	// shape gives a call the provider's path, headers and body.
	shape(call *Call, modelName string) error
	// present puts a stored key where the provider looks for it.
	present(header http.Header, call *Call, key string)
	// translate makes an answer look as if the model's maker had sent it.
	translate(call *Call, response *http.Response)
}

var dialects = map[policy.ProviderType]func(policy.Provider) dialect{
	policy.Anthropic:  newNative,
	policy.Compatible: newNative,
	policy.OpenAI:     newNative,
}

// Provider is one account at one endpoint, ready to be called.
type Provider struct {
	policy.Provider
	// Endpoint is the same for providers that share capacity.
	Endpoint string

	host, prefix string
	dialect      dialect
	// stored is nil under passthrough.
	stored credential
}

func newProvider(spec policy.Provider, key string) (*Provider, error) {
	address, err := url.Parse(spec.URL)
	if err != nil {
		return nil, fmt.Errorf("provider %s: %w", spec.Name, err)
	}
	newDialect, known := dialects[spec.Type]
	if !known {
		return nil, fmt.Errorf("provider %s: this version has no type %q", spec.Name, spec.Type)
	}
	p := &Provider{
		Provider: spec,
		// A wrong CA must not rest the providers that have the right one.
		Endpoint: spec.URL + "\x00" + string(fingerprint(spec.CABundle)),
		host:     address.Host,
		prefix:   address.EscapedPath(),
		dialect:  newDialect(spec),
	}
	p.stored = newCredential(p, key)
	return p, nil
}

// ModelName returns this provider's name for a model.
func (p *Provider) ModelName(model string) string {
	if name, ok := p.ModelNames[model]; ok {
		return name
	}
	return p.dialect.modelName(model)
}

// Serves reports whether the provider has the operation.
func (p *Provider) Serves(operation protocol.Operation) bool {
	return (operation.Format == nil || p.Type.Speaks(operation.Format.Protocol())) && p.dialect.serves(operation)
}

// Prepare consumes call and returns the request to send. The caller's keys go
// into it only under passthrough. An error means that the credential cannot be had.
func (p *Provider) Prepare(ctx context.Context, call *Call, step *policy.Step, keys CallerKeys) (*upstream.Request, error) {
	request := &upstream.Request{Method: call.Method, Host: p.host, Upload: call.Upload, UploadSize: call.UploadSize}
	if call.Operation.Format != nil {
		p.tailor(call, step)
		if err := p.dialect.shape(call, p.ModelName(call.Model)); err != nil {
			return nil, err
		}
		request.Body = call.Body.Pieces()
	}
	request.Header, request.Target = call.Header, p.prefix+call.Path
	if call.Query != "" {
		request.Target += "?" + call.Query
	}
	if p.stored == nil {
		keys.addTo(request.Header)
		return request, nil
	}
	return request, p.stored.authorize(ctx, call, request)
}

// Translate makes a provider's answer look as if the model's maker had sent it.
func (p *Provider) Translate(call *Call, response *http.Response) {
	p.dialect.translate(call, response)
}
