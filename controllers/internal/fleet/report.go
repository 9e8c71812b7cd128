package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"spillway/internal/policy"
)

const (
	timeout = 2 * time.Second
	// maxReport is several times the report on the largest policy that fits a ConfigMap.
	maxReport = 8 << 20
)

// Report is a policy.Report by name, without the counts that change with every
// request. It must not be modified.
type Report struct {
	Hash, Rejected, CallersProblem string
	Generation                     int64
	Providers                      map[string]*policy.ProviderReport
	Chains                         map[string]*policy.ChainReport
}

// newClient goes to the Pod and nowhere else: through no proxy, and after no redirect.
func newClient() *http.Client {
	return &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{IdleConnTimeout: 5 * interval, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func fetch(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+policy.ReportPath, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReport+1))
	if len(body) > maxReport {
		return nil, fmt.Errorf("the report is larger than %d MiB", maxReport>>20)
	}
	return body, err
}

func parse(body []byte) (*Report, error) {
	var r policy.Report
	if json.Unmarshal(body, &r) != nil || r.Hash == "" {
		return nil, errors.New("the answer is not a gateway's report")
	}
	for i := range r.Chains {
		r.Chains[i].Waiting = 0
	}
	return &Report{
		Hash: r.Hash, Rejected: r.Rejected, CallersProblem: r.CallersProblem, Generation: r.Generation,
		Providers: policy.Index(r.Providers), Chains: policy.Index(r.Chains),
	}, nil
}
