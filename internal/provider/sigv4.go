package provider

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"spillway/internal/policy"
	"spillway/internal/upstream"
)

// awsIdentity signs for a service with the Pod's credentials, or with those of a role that they assume.
func awsIdentity(options policy.BedrockOptions, service string) fetcher {
	return func(ctx context.Context) (*token, error) {
		credentials, err := awsCredentials(ctx, options)
		if err != nil {
			return nil, err
		}
		// A Signer caches the key that it derives, so each set of credentials has its own.
		s := &signer{Signer: v4.NewSigner(), credentials: credentials, service: service, region: options.Region}
		t := &token{id: fingerprint(credentials.AccessKeyID + credentials.SecretAccessKey), authorize: s.sign}
		if credentials.CanExpire {
			t.expires = credentials.Expires
		}
		return t, nil
	}
}

func awsCredentials(ctx context.Context, options policy.BedrockOptions) (aws.Credentials, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(options.Region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return aws.Credentials{}, err
	}
	if options.RoleARN == "" {
		return settings.Credentials.Retrieve(ctx)
	}
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), options.RoleARN, func(role *stscreds.AssumeRoleOptions) {
		// An hour is the most that one role may assume another for.
		role.RoleSessionName, role.Duration = "spillway", time.Hour
	}).Retrieve(ctx)
}

type signer struct {
	*v4.Signer
	credentials     aws.Credentials
	service, region string
}

// sign covers the method, host, target and body, and of the headers only its own:
// Envoy may join or drop a caller's.
func (s *signer) sign(request *upstream.Request) error {
	target, err := url.ParseRequestURI(request.Target)
	if err != nil {
		return err
	}
	hash := sha256.New()
	for _, piece := range request.Body {
		hash.Write(piece)
	}
	signed := &http.Request{Method: request.Method, Host: request.Host, URL: target, Header: http.Header{}}
	err = s.SignHTTP(context.Background(), s.credentials, signed, hex.EncodeToString(hash.Sum(nil)), s.service, s.region, time.Now())
	maps.Copy(request.Header, signed.Header)
	return err
}
