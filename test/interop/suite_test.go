//go:build interop

// Package interop runs real clients and gateways on what Spillway writes and
// serves, against the fake provider. Run it with `make test-interop`.
package interop

import (
	"net"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestInterop(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Interop")
}

// These programs call home unless they cannot.
var _ = BeforeSuite(func() {
	interfaces, err := net.Interfaces()
	Expect(err).NotTo(HaveOccurred())
	for _, i := range interfaces {
		Expect(i.Flags&net.FlagUp == 0 || i.Flags&net.FlagLoopback != 0).To(BeTrue(),
			"%s is up, but these tests need a network namespace with loopback only; run `make test-interop` on Linux", i.Name)
	}
})
