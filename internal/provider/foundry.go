package provider

import (
	"context"
	"net/http"

	azpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"spillway/internal/policy"
	"spillway/internal/protocol"
)

func newFoundry(policy.Provider) dialect {
	return dialect{
		keyHeaders: []string{apiKeyHeader}, identity: entraToken,
		authHeaders: []string{"Ocp-Apim-", "X-Ms-Authorization", methodOverride},
		root:        "/anthropic",
		resells:     true,
		betas:       cloudBetas(nil),
		dropFields:  cloudDropFields,
		shape:       modelInBody,
		translate:   cloudErrors{idHeader: "Apim-Request-Id", amend: amendFoundryError}.translate,
	}
}

var foundryStatuses = map[string]int{
	"DeploymentNotFound": http.StatusNotFound,
	"unknown_model":      http.StatusNotFound,
	"RateLimitReached":   http.StatusTooManyRequests,
	"NoCapacity":         protocol.StatusOverloaded,
}

func amendFoundryError(e *cloudError) {
	if status, known := foundryStatuses[e.code]; known {
		e.status = status
	}
}

func entraToken(ctx context.Context) (*token, error) {
	// The authority is the Pod's own setting. Asking the public cloud to vouch for
	// it would fail in a cluster with limited egress.
	source, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{DisableInstanceDiscovery: true})
	if err != nil {
		return nil, err
	}
	fetched, err := source.GetToken(ctx, azpolicy.TokenRequestOptions{Scopes: []string{"https://ai.azure.com/.default"}})
	if err != nil {
		return nil, err
	}
	return bearerToken(fetched.Token, fetched.ExpiresOn)
}
