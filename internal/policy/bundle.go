package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"
)

// The keys of a gateway's ConfigMap, and so the names of its mounted files.
const (
	PolicyFile   = "policy.yaml"
	ClustersFile = "envoy-clusters.yaml"
	RoutesFile   = "envoy-routes.yaml"
)

// ErrHashMismatch means that a bundle's files do not belong together: they were
// read in the middle of an update, or edited by hand.
var ErrHashMismatch = errors.New("the files do not match their hash")

// Bundle is the content of a gateway's ConfigMap.
type Bundle struct {
	// Policy is a Policy as YAML. Its first line is the hash.
	Policy []byte
	// Clusters is a YAML list of envoy.config.cluster.v3.Cluster.
	Clusters []byte
	// Routes is one envoy.config.route.v3.RouteConfiguration as YAML.
	Routes []byte
}

const (
	hashDigits = 16
	hashLine   = "hash: %q\n"
	hashedFrom = len(`hash: ""`+"\n") + hashDigits
)

// Seal writes p beside Envoy's files under one hash, which it also sets in p.
func Seal(p *Policy, clusters, routes []byte) (Bundle, error) {
	p.Format, p.Hash = Format, ""
	text, err := marshal(*p)
	if err != nil {
		return Bundle{}, fmt.Errorf("writing the policy: %w", err)
	}
	p.Hash = digest(text, clusters, routes)
	return Bundle{
		Policy:   append(fmt.Appendf(nil, hashLine, p.Hash), text...),
		Clusters: clusters,
		Routes:   routes,
	}, nil
}

// marshal writes the chains, whose key sorts first, one at a time. The YAML
// emitter holds about a hundred times the size of a document until it ends.
func marshal(p Policy) ([]byte, error) {
	var text []byte
	if len(p.Chains) > 0 {
		text = []byte("chains:\n")
	}
	for chain := range slices.Chunk(p.Chains, 1) {
		item, err := yaml.Marshal(chain)
		if err != nil {
			return nil, err
		}
		text = append(text, item...)
	}
	p.Chains = nil
	rest, err := yaml.Marshal(p)
	return append(text, rest...), err
}

// Open checks the hash and returns the policy. The hash is over the bytes, so a
// gateway can verify a policy with fields that it does not know yet.
func (b Bundle) Open() (*Policy, error) {
	var p Policy
	if err := yaml.Unmarshal(b.Policy, &p); err != nil {
		return nil, fmt.Errorf("reading %s: %w", PolicyFile, err)
	}
	if p.Format != Format {
		return nil, fmt.Errorf("%s has format %d; this version reads format %d", PolicyFile, p.Format, Format)
	}
	if len(b.Policy) < hashedFrom || p.Hash != digest(b.Policy[hashedFrom:], b.Clusters, b.Routes) {
		return nil, ErrHashMismatch
	}
	return &p, nil
}

func digest(files ...[]byte) string {
	sum := sha256.New()
	for _, file := range files {
		sum.Write(file)
		sum.Write([]byte{0})
	}
	return hex.EncodeToString(sum.Sum(nil))[:hashDigits]
}
