// Package flink is a client for the REST API of an Apache Flink session cluster.
package flink

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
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
		return nil, errors.New("token and client_certificate need endpoint, since they are sent to that URL only. Set it here, and use one provider alias for each cluster")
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
