// Package gcp holds the Dataflow and Cloud Storage clients: credentials, retries and paging.
package gcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/auth"
	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/redact"
)

// The required suffixes of the custom endpoints.
const (
	DataflowPath       = "/v1b3/"
	StoragePath        = "/storage/v1/"
	IAMCredentialsPath = "/v1/"
)

// DefaultUniverseDomain is the domain of Google's public cloud.
const DefaultUniverseDomain = "googleapis.com"

// MaxConcurrentCalls is the number of concurrent calls whose connections a Client keeps open.
const MaxConcurrentCalls = 512

// defaultRequestTimeout bounds one request, so that a stalled connection is retried.
const defaultRequestTimeout = 2 * time.Minute

// discardLogger replaces the client libraries' debug logger, which an environment variable enables and which
// would log tokens and secret parameters.
var discardLogger = slog.New(slog.DiscardHandler)

// Config holds the endpoints and credentials of a Client.
type Config struct {
	// Credentials is a key's JSON or the path of its file.
	Credentials string
	// AccessToken is a token or the path of its file.
	AccessToken               string
	ExternalAccount           *ExternalAccount
	ImpersonateServiceAccount string
	// Delegates is the delegation chain to ImpersonateServiceAccount.
	Delegates           []string
	BillingProject      string
	UserProjectOverride bool
	UserAgent           string

	// Each of the following has a default.
	Scopes                                                    []string
	UniverseDomain                                            string
	DataflowEndpoint, StorageEndpoint, IAMCredentialsEndpoint string
	RequestTimeout                                            time.Duration
	// Transport, if set, replaces the default HTTP transport.
	Transport http.RoundTripper
}

// Client calls Dataflow and Cloud Storage. It loads credentials on its first call.
type Client struct {
	config      Config
	getServices func() (*services, error)
}

type services struct {
	credentials *auth.Credentials
	dataflow    *dataflow.ProjectsLocationsService
	storage     *storage.Service
}

// New returns a Client. It does no I/O.
func New(config Config) *Client {
	config.UniverseDomain = cmp.Or(config.UniverseDomain, DefaultUniverseDomain)
	config.RequestTimeout = cmp.Or(config.RequestTimeout, defaultRequestTimeout)
	if len(config.Scopes) == 0 {
		config.Scopes = DefaultScopes
	}
	if config.UniverseDomain != DefaultUniverseDomain {
		// Programs get only custom endpoints, and would otherwise call the default universe.
		config.DataflowEndpoint, config.StorageEndpoint = config.getDataflowEndpoint(), config.getStorageEndpoint()
	}
	client := &Client{config: config}
	client.getServices = sync.OnceValues(config.newServices)
	return client
}

func (c Config) getDataflowEndpoint() string {
	return cmp.Or(c.DataflowEndpoint, "https://dataflow."+c.UniverseDomain+DataflowPath)
}

func (c Config) getStorageEndpoint() string {
	return cmp.Or(c.StorageEndpoint, "https://storage."+c.UniverseDomain+StoragePath)
}

func (c Config) newServices() (*services, error) {
	anonymous := c.newHTTPClient()
	credentials, err := c.findCredentials(anonymous)
	if err != nil {
		return nil, fmt.Errorf("no usable Google credentials: %w", err)
	}
	client, err := c.newAuthorizedClient(anonymous, credentials)
	if err != nil {
		return nil, err
	}
	clientOption, loggerOption := option.WithHTTPClient(client), option.WithLogger(discardLogger)
	dataflowRoot := strings.TrimSuffix(c.getDataflowEndpoint(), DataflowPath) + "/"
	jobs, dataflowErr := dataflow.NewService(context.Background(), clientOption, loggerOption, option.WithEndpoint(dataflowRoot))
	objects, storageErr := storage.NewService(context.Background(), clientOption, loggerOption, option.WithEndpoint(c.getStorageEndpoint()))
	if err := cmp.Or(dataflowErr, storageErr); err != nil {
		return nil, err
	}
	jobs.UserAgent, objects.UserAgent = c.UserAgent, c.UserAgent
	return &services{credentials, jobs.Projects.Locations, objects}, nil
}

// GetDataflowEndpoint returns the custom Dataflow endpoint, or "".
func (c *Client) GetDataflowEndpoint() string { return c.config.DataflowEndpoint }

// newHTTPClient returns a client without credentials.
func (c Config) newHTTPClient() *http.Client {
	if c.Transport == nil {
		pooled := http.DefaultTransport.(*http.Transport).Clone() //nolint:forcetypeassert // documented by net/http
		pooled.MaxIdleConns, pooled.MaxIdleConnsPerHost = MaxConcurrentCalls, MaxConcurrentCalls
		// A request's timeout ends only its stream. Without a ping, each retry would use the same dead connection.
		pooled.HTTP2 = &http.HTTP2Config{SendPingTimeout: 31 * time.Second}
		c.Transport = pooled
	}
	// A redirect would take the token to another host, or repeat a launch.
	refuseRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport{c}, Timeout: c.RequestTimeout, CheckRedirect: refuseRedirect}
}

// transport wraps Config.Transport.
type transport struct{ Config }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The auth library has no option for the endpoint of the IAM Credentials API.
	if path, ok := strings.CutPrefix(request.URL.String(), t.getDefaultIAMCredentialsEndpoint()); ok && t.IAMCredentialsEndpoint != "" {
		target, err := url.Parse(t.IAMCredentialsEndpoint + path)
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.URL, request.Host = target, ""
	}
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	token, hasToken := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if hasToken && response.StatusCode >= http.StatusMultipleChoices {
		redact.FromContext(request.Context()).AddSecrets(token) // a proxy's error page can echo the request's headers
	}
	response.Body = incompleteBodyReader{response.Body}
	return response, nil
}

// incompleteBodyReader wraps a read error in ErrIncomplete, because HTTP/2 stream errors have no exported type.
type incompleteBodyReader struct{ io.ReadCloser }

func (b incompleteBodyReader) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	return n, err
}
