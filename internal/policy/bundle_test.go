package policy

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestBundle(t *testing.T) {
	p := &Policy{Gateway: Gateway{Provider: "yes\n- no: 1e3"}, Budgets: []Budget{DefaultRetries()}}
	sealed, err := Seal(p, []byte("clusters"), []byte("routes"))
	if err != nil {
		t.Fatal(err)
	}
	if opened, err := sealed.Open(); err != nil || !reflect.DeepEqual(opened, p) {
		t.Errorf("opened %+v and %v, want %+v", opened, err, p)
	}

	mixed := sealed
	mixed.Routes = []byte("newer routes")
	if _, err := mixed.Open(); !errors.Is(err, ErrHashMismatch) {
		t.Errorf("files of two versions give %v", err)
	}

	later := sealed
	later.Policy = bytes.Replace(sealed.Policy, []byte("format: 1"), []byte("format: 2"), 1)
	if _, err := later.Open(); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a later format gives %v", err)
	}
}

// While an upgrade rolls, old gateways read what the new operator writes.
func TestABundleMayHaveUnknownFields(t *testing.T) {
	text := []byte("format: 1\nfuture: {a: 1}\ngateway: {provider: p}\n")
	bundle := Bundle{Policy: append(fmt.Appendf(nil, hashLine, digest(text, nil, nil)), text...)}
	if p, err := bundle.Open(); err != nil || p.Gateway.Provider != "p" {
		t.Errorf("opened %+v and %v", p, err)
	}
}
