// Package flink is a client for the REST API of an Apache Flink session cluster.
package flink

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/net/http/httpguts"

	"terraform.local/terraform-provider-beam/internal/wait"
)

// Credentials authenticate the client and the cluster. The certificates and the key are PEM text.
type Credentials struct {
	// Endpoint is the only base URL that receives Token and ClientCertificate. CACertificate verifies every server.
	Endpoint string

	Token, CACertificate, ClientCertificate, ClientKey string
}

// Connector creates clients that share connection pools.
type Connector struct {
	// authenticated has the credentials. Its endpoint is empty if there are none.
	authenticated       Client
	anonymousHTTPClient *http.Client
}

// NewConnector validates the credentials. It makes no request.
func NewConnector(credentials Credentials) (*Connector, error) {
	token := strings.TrimSpace(credentials.Token)
	if !httpguts.ValidHeaderFieldValue(token) {
		return nil, errors.New("token contains a control character")
	}
	tlsConfig, err := buildTLSConfig(credentials)
	if err != nil {
		return nil, err
	}
	anonymousTLSConfig := tlsConfig.Clone()
	anonymousTLSConfig.Certificates = nil
	connector := &Connector{anonymousHTTPClient: newHTTPClient(anonymousTLSConfig)}
	if token == "" && credentials.ClientCertificate == "" {
		return connector, nil
	}
	if credentials.Endpoint == "" {
		return nil, errors.New("token and client_certificate need endpoint, since they are sent to that URL only. " +
			"Set it here, and use one provider alias for each cluster")
	}
	connector.authenticated = Client{httpClient: newHTTPClient(tlsConfig), endpoint: credentials.Endpoint, token: token}
	return connector, nil
}

func newHTTPClient(tlsConfig *tls.Config) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 10, IdleConnTimeout: time.Minute,
		},
		// A redirect could take the credentials to another host, or repeat a submission.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func buildTLSConfig(credentials Credentials) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if credentials.CACertificate != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(credentials.CACertificate)) {
			return nil, errors.New(`ca_certificate contains no PEM certificate; to read a file, write file("ca.pem")`)
		}
	}
	if (credentials.ClientCertificate == "") != (credentials.ClientKey == "") {
		return nil, errors.New("client_certificate and client_key must be set together")
	}
	if credentials.ClientCertificate != "" {
		certificate, err := tls.X509KeyPair([]byte(credentials.ClientCertificate), []byte(credentials.ClientKey))
		if err != nil {
			return nil, fmt.Errorf("client_certificate and client_key are not a PEM key pair: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// Client calls one cluster. It is safe for concurrent use.
type Client struct {
	httpClient      *http.Client
	endpoint, token string
	// credentialsEndpoint is set if the provider has credentials for another endpoint.
	credentialsEndpoint string
}

// NewClient returns a client for the base URL endpoint, which may include a path prefix. Paths count
// in the comparison with Credentials.Endpoint, since one proxy can serve several clusters.
func (c *Connector) NewClient(endpoint string) *Client {
	client := Client{httpClient: c.anonymousHTTPClient, credentialsEndpoint: c.authenticated.endpoint}
	if c.authenticated.endpoint != "" && canonicalizeEndpoint(endpoint) == canonicalizeEndpoint(c.authenticated.endpoint) {
		client = c.authenticated
	}
	client.endpoint = strings.TrimRight(endpoint, "/")
	return &client
}

// canonicalizeEndpoint removes the scheme's default port and trailing slashes.
func canonicalizeEndpoint(endpoint string) string {
	if parsed, err := url.Parse(endpoint); err == nil {
		parsed.Host = strings.TrimSuffix(parsed.Host, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
		endpoint = parsed.String()
	}
	return strings.TrimRight(endpoint, "/")
}

// Endpoint is the cluster's base URL, without a trailing slash.
func (c *Client) Endpoint() string { return c.endpoint }

const (
	// maxResponseSize limits a response body, in bytes.
	maxResponseSize = 16 << 20
	// requestTimeout limits one attempt of a request that neither uploads a jar nor runs main.
	requestTimeout = 30 * time.Second
	// maxAttemptCount limits the attempts of an idempotent request.
	maxAttemptCount = 5
)

// validator is a response type with required fields. Another service's JSON must not decode as an
// empty cluster.
type validator interface{ isValid() bool }

// getJSON reads path into a new T, with retries.
func getJSON[T any](ctx context.Context, c *Client, path string) (T, error) {
	var result T
	err := c.sendWithRetry(ctx, http.MethodGet, path, nil, &result)
	return result, err
}

// sendWithRetry sends an idempotent request, and repeats it after a transient error.
func (c *Client) sendWithRetry(ctx context.Context, method, path string, body, result any) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		attemptCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		err := c.sendJSON(attemptCtx, method, path, body, result)
		if err != nil && !IsTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(wait.NewBackOff()), backoff.WithMaxTries(maxAttemptCount), backoff.WithMaxElapsedTime(requestTimeout))
	return err
}

// sendJSON makes one attempt. A nil body sends none, and a nil result ignores the response body.
func (c *Client) sendJSON(ctx context.Context, method, path string, body, result any) error {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // the request types hold only strings and booleans
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	return c.sendRequest(request, result)
}

// sendRequest makes one attempt, and explains a rejection that can be due to withheld credentials.
func (c *Client) sendRequest(request *http.Request, result any) error {
	err := c.executeRequest(request, result)
	if c.credentialsEndpoint != "" && mayNeedCredentials(err) {
		return fmt.Errorf("%w. No token or client certificate was sent, since the provider's are for flink.endpoint = %q only. "+
			"If %s needs credentials, use a provider alias with that endpoint", err, c.credentialsEndpoint, c.endpoint)
	}
	return err
}

func (c *Client) executeRequest(request *http.Request, result any) error {
	description := request.Method + " " + request.URL.String()
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.httpClient.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if err != nil {
		return &ConnectionError{Request: description, Err: err}
	}
	defer func() { _ = response.Body.Close() }()

	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize+1))
	switch {
	case err != nil:
		return &ConnectionError{Request: description, Err: err}
	case len(body) > maxResponseSize:
		return fmt.Errorf("%s: the response exceeds %d MiB", description, maxResponseSize>>20)
	case response.StatusCode/100 != 2:
		text := string(body)
		if c.token != "" {
			text = strings.ReplaceAll(text, c.token, "(token)") // a proxy's error page can echo the request
		}
		return newResponseError(description, response.StatusCode, text)
	case result == nil:
		return nil
	}
	err = json.Unmarshal(body, result)
	if required, ok := result.(validator); err != nil || ok && !required.isValid() {
		return fmt.Errorf("%s: %w", description, ErrNotFlink)
	}
	return nil
}

// joinPath builds a URL path from segments, each of which is escaped.
func joinPath(segments ...string) (path string) {
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// Overview is the cluster's version and capacity.
type Overview struct {
	Version       string `json:"flink-version"`
	SlotCount     int    `json:"slots-total"`
	FreeSlotCount int    `json:"slots-available"`
}

func (o *Overview) isValid() bool { return o.Version != "" }

// CheckVersion fails for a version before 1.20, whose responses have no job-type.
func (o *Overview) CheckVersion() error {
	var major, minor int
	if _, err := fmt.Sscanf(o.Version, "%d.%d", &major, &minor); err == nil && major == 1 && minor < 20 {
		return fmt.Errorf("the cluster runs Flink %s, but the provider needs 1.20 or later", o.Version)
	}
	return nil
}

// GetOverview reads the cluster's version and capacity.
func (c *Client) GetOverview(ctx context.Context) (Overview, error) {
	return getJSON[Overview](ctx, c, "/overview")
}

// GetClusterConfig reads the keys that are set in the JobManager's configuration.
func (c *Client) GetClusterConfig(ctx context.Context) (map[string]string, error) {
	entries, err := getJSON[[]struct{ Key, Value string }](ctx, c, "/jobmanager/config")
	config := make(map[string]string, len(entries))
	for _, entry := range entries {
		config[entry.Key] = entry.Value
	}
	return config, err
}
