package provider

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"spillway/internal/policy"
	"spillway/internal/protocol"
)

func TestCallersHeadersThatGetACredentialRefused(t *testing.T) {
	sent := []string{"Anthropic-Workspace-Id", "Cf-Aig-Metadata", "Cf-Connecting-Ip", "Origin", "Originator"}
	for _, route := range routes {
		for kind, want := range map[policy.AuthKind][]string{
			policy.APIKey:      {"Cf-Aig-Metadata", "Originator"},
			policy.Passthrough: {"Anthropic-Workspace-Id", "Cf-Aig-Metadata", "Origin", "Originator"},
		} {
			spec, call := specOf(route), newCall(t, protocol.MessagesPath, `{"model":"`+opus+`"}`)
			spec.Auth.Kind = kind
			for _, name := range sent {
				call.Header.Set(name, "the caller's")
			}
			header := prepare(t, build(t, spec), call, policy.Step{}).Header
			maps.DeleteFunc(header, func(name string, _ []string) bool { return !slices.Contains(sent, name) })
			if got := slices.Sorted(maps.Keys(header)); !slices.Equal(got, want) {
				t.Errorf("%s under %s gets %v, want %v", route, kind, got, want)
			}
		}
	}
}

func TestErrorsDoNotQuoteAStoredCredential(t *testing.T) {
	const secret = "c2VjcmV0/c2VjcmV0+c2VjcmV0"
	fetched, _ := bearerToken(secret, time.Time{}, nil)
	identity := &workloadIdentity{}
	identity.state.Store(&identityState{token: fetched})

	quote := func(text string) string { return `{"message":"'` + text + `' is not a valid key=value pair"}` }
	for _, route := range routes {
		for _, stored := range []credential{&apiKey{key: secret}, identity} {
			p := build(t, specOf(route))
			p.stored = stored
			for _, spelling := range []string{secret, strings.ReplaceAll(secret, "/", `\/`)} {
				_, _, body, err := answerOf(p, http.StatusForbidden, strings.NewReader(quote(spelling)))
				if err != nil || !strings.Contains(body, "'[redacted]' is not a valid") {
					t.Errorf("through %s, the caller would get %s (%v)", route, body, err)
				}
			}
		}
	}
}

func TestOtherErrorsKeepEveryByte(t *testing.T) {
	p := build(t, specOf("compatible"))
	for key, sent := range map[string]string{
		"none":                    "none of the models is loaded",
		"a-key-that-is-not-there": strings.Repeat("a", 2*maxAnswer),
	} {
		p.stored = &apiKey{key: key}
		if _, _, body, _ := answerOf(p, http.StatusNotFound, strings.NewReader(sent)); body != sent {
			t.Errorf("with the key %q, %d bytes become %d", key, len(sent), len(body))
		}
	}
}
