package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/net/http/httpguts"

	"spillway/internal/policy"
	"spillway/internal/upstream"
)

// CredentialID tells credentials apart without revealing them. A new value of a
// key has a new ID, and so starts with a clean record.
type CredentialID string

func fingerprint(secret string) CredentialID {
	sum := sha256.Sum256([]byte(secret))
	return CredentialID(sum[:16])
}

// credential is one that the gateway holds.
type credential interface {
	id() CredentialID
	// problem says why the credential cannot be had now, in words fit for status.
	problem() error
	// authorize is the last change made to a request.
	authorize(ctx context.Context, call *Call, request *upstream.Request) error
	// stop ends any work in the background.
	stop()
}

func newCredential(p *Provider, key string) credential {
	if p.Auth.Kind == policy.Passthrough {
		return nil
	}
	// Editors and echo leave a line ending, and some a byte order mark.
	key = strings.TrimSpace(strings.TrimPrefix(key, "\ufeff"))
	stored := &apiKey{dialect: p.dialect, key: key, fingerprint: fingerprint(key)}
	switch {
	case key == "":
		stored.unusable = fmt.Errorf("the key %s of Secret %s is missing or empty", p.Auth.Key, p.Auth.Secret)
	case !httpguts.ValidHeaderFieldValue(key):
		stored.unusable = fmt.Errorf("the key %s of Secret %s is not one line of text", p.Auth.Key, p.Auth.Secret)
	}
	return stored
}

// Passthrough reports whether the provider is called with the caller's own key.
func (p *Provider) Passthrough() bool { return p.stored == nil }

// CredentialID identifies the credential that a caller with these keys would use.
func (p *Provider) CredentialID(keys CallerKeys) CredentialID {
	if p.stored == nil {
		return keys.ID()
	}
	return p.stored.id()
}

// CredentialProblem says why the stored credential cannot be had, or is nil.
func (p *Provider) CredentialProblem() error {
	if p.stored == nil {
		return nil
	}
	return p.stored.problem()
}

type apiKey struct {
	dialect     dialect
	key         string
	fingerprint CredentialID
	unusable    error
}

func (k *apiKey) id() CredentialID { return k.fingerprint }
func (k *apiKey) problem() error   { return k.unusable }
func (k *apiKey) stop()            {}

func (k *apiKey) authorize(_ context.Context, call *Call, request *upstream.Request) error {
	k.dialect.present(request.Header, call, k.key)
	return k.unusable
}
