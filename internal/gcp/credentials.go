package gcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/externalaccount"
	"cloud.google.com/go/auth/credentials/impersonate"
	"cloud.google.com/go/auth/httptransport"
	"github.com/mitchellh/go-homedir"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DefaultScopes are those of hashicorp/google.
var DefaultScopes = []string{"https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"}

// ExternalAccount is an identity from workload identity federation.
type ExternalAccount struct {
	Audience, ServiceAccount string
	// IdentityToken is an OIDC token.
	IdentityToken string
}

// SubjectToken implements externalaccount.SubjectTokenProvider.
func (a *ExternalAccount) SubjectToken(context.Context, *externalaccount.RequestOptions) (string, error) {
	return a.IdentityToken, nil
}

func (c Config) getDefaultIAMCredentialsEndpoint() string {
	return "https://iamcredentials." + c.UniverseDomain + IAMCredentialsPath
}

func (c Config) findCredentials(transport http.RoundTripper) (*auth.Credentials, error) {
	sourceScopes := c.Scopes
	if c.ImpersonateServiceAccount != "" {
		sourceScopes = DefaultScopes // the source's token only calls the IAM Credentials API
	}
	source, err := c.loadSourceCredentials(&credentials.DetectOptions{Scopes: sourceScopes, Client: c.newHTTPClient(transport), Logger: discardLogger})
	if err != nil {
		return nil, err
	}
	source.TokenProvider = errorWrappingTokenProvider{source.TokenProvider, "the provider's credentials"}
	if c.ImpersonateServiceAccount == "" {
		return source, nil
	}
	client, err := c.newAuthorizedClient(transport, source)
	if err != nil {
		return nil, err
	}
	target, err := impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: c.ImpersonateServiceAccount, Delegates: c.Delegates, Scopes: c.Scopes, Credentials: source, Client: client, Logger: discardLogger,
	})
	if err != nil {
		return nil, err
	}
	target.TokenProvider = errorWrappingTokenProvider{target.TokenProvider, c.ImpersonateServiceAccount + ", which the provider impersonates"}
	return target, nil
}

func (c Config) loadSourceCredentials(detect *credentials.DetectOptions) (*auth.Credentials, error) {
	if account := c.ExternalAccount; account != nil {
		return externalaccount.NewCredentials(&externalaccount.Options{
			Audience: account.Audience, SubjectTokenType: "urn:ietf:params:oauth:token-type:jwt", SubjectTokenProvider: account,
			ServiceAccountImpersonationURL: c.getDefaultIAMCredentialsEndpoint() + "projects/-/serviceAccounts/" + account.ServiceAccount + ":generateAccessToken",
			UniverseDomain:                 c.UniverseDomain, Scopes: detect.Scopes, Client: detect.Client, Logger: detect.Logger,
		})
	}
	if c.AccessToken != "" {
		token, err := readAccessToken(c.AccessToken)
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: staticToken(token), UniverseDomainProvider: newConstantProperty(c.UniverseDomain)}), err
	}
	if c.Credentials == "" {
		return credentials.DetectDefault(detect)
	}
	// Credentials may be a malformed key, so no error message includes it.
	key := []byte(strings.TrimLeft(c.Credentials, "\ufeff \t\r\n"))
	if !bytes.HasPrefix(key, []byte("{")) {
		var err error
		if key, err = readFile(c.Credentials); errors.Is(err, errCredentialsTooLarge) {
			return nil, fmt.Errorf("credentials %w", err)
		} else if err != nil {
			return nil, errors.New("credentials is neither a key's JSON nor the path of a readable file")
		}
	}
	var file struct{ Type credentials.CredType }
	if json.Unmarshal(key, &file) != nil || file.Type == "" {
		return nil, errors.New(`credentials must hold a JSON object with a "type", such as a service account's key`)
	}
	return credentials.NewCredentialsFromJSON(file.Type, key, detect)
}

// readAccessToken returns the content of the file that configured names, or else configured itself.
func readAccessToken(configured string) (string, error) {
	content, err := readFile(configured)
	switch token := strings.TrimSpace(string(content)); {
	case errors.Is(err, errCredentialsTooLarge):
		return "", fmt.Errorf("access_token %w", err)
	case err == nil && (token == "" || strings.ContainsAny(token, " \t\r\n")):
		return "", errors.New("the file that access_token names must hold one access token and nothing else")
	case err == nil:
		return token, nil
	case filepath.IsAbs(configured) || strings.ContainsAny(configured[:1], ".~"):
		return "", errors.New("access_token is neither a token nor the path of a readable file")
	}
	return configured, nil
}

// maxCredentialsSize limits the file of a key or an access token, in bytes.
const maxCredentialsSize = 1 << 20

var errCredentialsTooLarge = fmt.Errorf("names a file that is larger than the limit of %d MiB", maxCredentialsSize>>20)

// readFile expands a leading "~", and decodes a byte order mark or UTF-16, which Windows tools write.
func readFile(path string) ([]byte, error) {
	path, _ = homedir.Expand(path) // Open reports a path that cannot be expanded
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read-only
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxCredentialsSize+1))
	if len(content) > maxCredentialsSize {
		return nil, errCredentialsTooLarge
	}
	return content, err
}

// newAuthorizedClient returns a client that sends no token unless credentials are from c.UniverseDomain.
func (c Config) newAuthorizedClient(transport http.RoundTripper, credentials *auth.Credentials) (*http.Client, error) {
	// The library reports a mismatch only during a request, where it would count as a transient error.
	if len(credentials.JSON()) > 0 {
		if domain, _ := credentials.UniverseDomain(context.Background()); domain != c.UniverseDomain {
			return nil, fmt.Errorf("universe_domain is %q, but the credentials are from %q", c.UniverseDomain, domain)
		}
	}
	client := c.newHTTPClient(transport)
	authorized, err := httptransport.NewClient(&httptransport.Options{
		BaseRoundTripper: client.Transport, UniverseDomain: c.UniverseDomain, DisableTelemetry: true, Logger: discardLogger,
		Credentials: auth.NewCredentials(&auth.CredentialsOptions{
			TokenProvider: credentials, UniverseDomainProvider: auth.CredentialsPropertyFunc(credentials.UniverseDomain),
			QuotaProjectIDProvider: newConstantProperty(""), // setQuotaProjectHeader sets it for each call
		}),
	})
	if err != nil {
		return nil, err
	}
	client.Transport = authorized.Transport
	return client, nil
}

func newConstantProperty(value string) auth.CredentialsPropertyFunc {
	return func(context.Context) (string, error) { return value, nil }
}
