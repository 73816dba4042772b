package gcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/externalaccount"
	"cloud.google.com/go/auth/credentials/impersonate"
	"cloud.google.com/go/auth/httptransport"
	"github.com/mitchellh/go-homedir"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"terraform.local/terraform-provider-beam/internal/redact"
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

func (c Config) findCredentials(anonymous *http.Client) (*auth.Credentials, error) {
	sourceScopes := c.Scopes
	if c.ImpersonateServiceAccount != "" {
		sourceScopes = DefaultScopes // the source's token only calls the IAM Credentials API
	}
	source, err := c.loadSourceCredentials(&credentials.DetectOptions{Scopes: sourceScopes, Client: anonymous, Logger: discardLogger})
	if err != nil {
		return nil, err
	}
	source.TokenProvider = errorWrappingTokenProvider{source.TokenProvider, "the provider's credentials"}
	if c.ImpersonateServiceAccount == "" {
		return source, nil
	}
	client, err := c.newAuthorizedClient(anonymous, source)
	if err != nil {
		return nil, err
	}
	target, err := impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: c.ImpersonateServiceAccount, Delegates: c.Delegates, Scopes: c.Scopes,
		Credentials: source, Client: client, Logger: discardLogger,
	})
	if err != nil {
		return nil, err
	}
	target.TokenProvider = errorWrappingTokenProvider{target.TokenProvider, c.ImpersonateServiceAccount + ", which the provider impersonates"}
	return target, nil
}

func (c Config) loadSourceCredentials(detect *credentials.DetectOptions) (*auth.Credentials, error) {
	if account := c.ExternalAccount; account != nil {
		accountURL := c.getDefaultIAMCredentialsEndpoint() + "projects/-/serviceAccounts/" + account.ServiceAccount
		return externalaccount.NewCredentials(&externalaccount.Options{
			Audience: account.Audience, SubjectTokenType: "urn:ietf:params:oauth:token-type:jwt", SubjectTokenProvider: account,
			ServiceAccountImpersonationURL: accountURL + ":generateAccessToken",
			UniverseDomain:                 c.UniverseDomain, Scopes: detect.Scopes, Client: detect.Client, Logger: detect.Logger,
		})
	}
	if c.AccessToken != "" {
		token, err := readAccessToken(c.AccessToken)
		static := &auth.CredentialsOptions{TokenProvider: staticToken(token), UniverseDomainProvider: newConstantProperty(c.UniverseDomain)}
		return auth.NewCredentials(static), err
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
	return readWithLimit(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxCredentialsSize, errCredentialsTooLarge)
}

// newAuthorizedClient returns a client that sends no token unless credentials are from c.UniverseDomain.
func (c Config) newAuthorizedClient(anonymous *http.Client, credentials *auth.Credentials) (*http.Client, error) {
	// The library reports a mismatch only during a request, where it would count as a transient error.
	if len(credentials.JSON()) > 0 {
		if domain, _ := credentials.UniverseDomain(context.Background()); domain != c.UniverseDomain {
			return nil, fmt.Errorf("universe_domain is %q, but the credentials are from %q", c.UniverseDomain, domain)
		}
	}
	authorized, err := httptransport.NewClient(&httptransport.Options{
		BaseRoundTripper: anonymous.Transport, UniverseDomain: c.UniverseDomain, DisableTelemetry: true, Logger: discardLogger,
		Credentials: auth.NewCredentials(&auth.CredentialsOptions{
			TokenProvider: credentials, UniverseDomainProvider: auth.CredentialsPropertyFunc(credentials.UniverseDomain),
			QuotaProjectIDProvider: newConstantProperty(""), // callWithoutRetry sets it for each call
		}),
	})
	if err != nil {
		return nil, err
	}
	authorized.Timeout, authorized.CheckRedirect = anonymous.Timeout, anonymous.CheckRedirect
	return authorized, nil
}

func newConstantProperty(value string) auth.CredentialsPropertyFunc {
	return func(context.Context) (string, error) { return value, nil }
}

type staticToken string

func (t staticToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t), Type: "Bearer"}, nil
}

// tokenError is a failure to get an access token. It has no Unwrap method, so that a token endpoint's 404 is
// not mistaken for a missing job.
type tokenError struct {
	message   string
	transient bool
}

func (e *tokenError) Error() string { return e.message }

// errorWrappingTokenProvider converts the errors of a TokenProvider to tokenErrors that name principal.
type errorWrappingTokenProvider struct {
	auth.TokenProvider
	principal string
}

func (p errorWrappingTokenProvider) Token(ctx context.Context) (*auth.Token, error) {
	token, err := p.TokenProvider.Token(ctx)
	if err == nil || ctx.Err() != nil {
		return token, err
	}
	err = convertError(err, redact.FromContext(ctx))
	if _, isWrapped := errors.AsType[*tokenError](err); isWrapped {
		return nil, err
	}
	transient := IsTransient(err) || IsThrottled(err) || isRetryableTokenError(err)
	return nil, &tokenError{fmt.Sprintf("no access token for %s: %v", p.principal, err), transient}
}

// The auth library reports some HTTP status codes only in the error text.
var retryableStatusPattern = regexp.MustCompile(`(status code|compute: Received) (408|429|5\d\d)\b`)

func isRetryableTokenError(err error) bool {
	if rejection, ok := errors.AsType[*auth.Error](err); ok && rejection.Response != nil {
		return rejection.Temporary() || rejection.Response.StatusCode >= http.StatusInternalServerError
	}
	return retryableStatusPattern.MatchString(err.Error())
}
