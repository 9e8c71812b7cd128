package fakecloud

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// SecretMark is part of every secret that an Issuer takes or gives.
	SecretMark = "topsecret"
	// PodRole is the IAM role of the Pod's service account.
	PodRole = "arn:aws:iam::111122223333:role/pod"

	podToken     = "projected-" + SecretMark
	googleHolder = "google"
	entraHolder  = "entra"
)

// Issuer is AWS's and Google's STS, GKE's metadata server and Entra ID in one.
type Issuer struct {
	mu       sync.Mutex
	grants   map[string]grant
	lifetime time.Duration
	refusing bool
	// open is closed while tokens are given.
	open chan struct{}
}

type grant struct {
	holder  string
	expires time.Time
}

// SetLifetime applies to the tokens to come.
func (i *Issuer) SetLifetime(lifetime time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lifetime = lifetime
}

// Refuse makes the Issuer refuse everyone, in words that quote what it was sent.
func (i *Issuer) Refuse(refusing bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.refusing = refusing
}

// Hold keeps all callers waiting until release is called.
func (i *Issuer) Hold() (release func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	open := make(chan struct{})
	i.open = open
	return sync.OnceFunc(func() { close(open) })
}

// Revoke ends every token before its time.
func (i *Issuer) Revoke() {
	i.mu.Lock()
	defer i.mu.Unlock()
	for token := range i.grants {
		i.grants[token] = grant{}
	}
}

// Issued counts the tokens given so far.
func (i *Issuer) Issued() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.grants)
}

// Holder returns whose a valid token is: for AWS, a role's ARN.
func (i *Issuer) Holder(token string) (holder string, valid bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if g := i.grants[token]; time.Now().Before(g.expires) {
		return g.holder, true
	}
	return "", false
}

// issue returns no token to a caller that is not entitled, or while the Issuer refuses.
func (i *Issuer) issue(r *http.Request, holder string, entitled bool) (token string, lifetime time.Duration) {
	i.mu.Lock()
	open := i.open
	i.mu.Unlock()
	select {
	case <-open:
	case <-r.Context().Done():
	}

	i.mu.Lock()
	defer i.mu.Unlock()
	if i.refusing || !entitled {
		return "", 0
	}
	token = SecretMark + rand.Text()
	i.grants[token] = grant{holder: holder, expires: time.Now().Add(i.lifetime)}
	return token, i.lifetime
}

func secretOf(keyID string) string { return SecretMark + keyID }

func (i *Issuer) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{$}", i.awsSTS)
	mux.HandleFunc("POST /v1/token", func(w http.ResponseWriter, r *http.Request) {
		i.oauth(w, r, googleHolder, r.FormValue("subject_token") == podToken && strings.HasSuffix(r.FormValue("scope"), "/cloud-platform"))
	})
	mux.HandleFunc("GET /computeMetadata/v1/instance/service-accounts/default/token", func(w http.ResponseWriter, r *http.Request) {
		i.oauth(w, r, googleHolder, r.Header.Get("Metadata-Flavor") == "Google")
	})
	mux.HandleFunc("GET /tenant/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, `{"issuer":"%[1]s/v2.0","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token"}`, "https://"+r.Host+"/tenant")
	})
	mux.HandleFunc("POST /tenant/token", func(w http.ResponseWriter, r *http.Request) {
		i.oauth(w, r, entraHolder, r.FormValue("client_assertion") == podToken && strings.Contains(r.FormValue("scope"), "https://ai.azure.com/.default"))
	})
	return mux
}

func (i *Issuer) oauth(w http.ResponseWriter, r *http.Request, holder string, entitled bool) {
	token, lifetime := i.issue(r, holder, entitled)
	switch {
	case token != "":
		reply(w, http.StatusOK, `{"access_token":%q,"token_type":"Bearer","expires_in":%.0f}`, token, lifetime.Seconds())
	case holder == entraHolder:
		reply(w, http.StatusUnauthorized, `{"error":"unauthorized","error_description":"AADSTS700213: No match for %s. Trace ID: %s"}`, podToken, rand.Text())
	default:
		reply(w, http.StatusBadRequest, `{"error":"invalid_grant","error_description":"%s is not accepted"}`, podToken)
	}
}

func (i *Issuer) awsSTS(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	action, entitled := form.Get("Action"), form.Get("WebIdentityToken") == podToken && form.Get("RoleArn") == PodRole
	if action == "AssumeRole" {
		signer, _, _ := i.verify(r, body, "sts")
		entitled = signer == PodRole
	}
	token, lifetime := i.issue(r, form.Get("RoleArn"), entitled)
	if token == "" {
		w.WriteHeader(http.StatusForbidden)
		_, _ = fmt.Fprintf(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s is not accepted</Message></Error>`+
			`<RequestId>%s</RequestId></ErrorResponse>`, podToken, rand.Text())
		return
	}
	keyID := "ASIA" + rand.Text()
	_, _ = fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>`+
		`<SessionToken>%s</SessionToken><Expiration>%s</Expiration></Credentials>`+
		`<AssumedRoleUser><Arn>%s</Arn></AssumedRoleUser></%[1]sResult></%[1]sResponse>`,
		action, keyID, secretOf(keyID), token, time.Now().Add(lifetime).UTC().Format(time.RFC3339Nano), form.Get("RoleArn"))
}
