package gcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"terraform.local/terraform-provider-beam/internal/redact"
)

// CredentialsVariable names the file from which Google's libraries take their credentials.
const CredentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"

const projectVariable = "GOOGLE_CLOUD_PROJECT"

// TokenProxy lets a program act as the client's identity, at the client's endpoints.
//
// No Beam SDK takes an access token. All three read a credentials file that names a token
// endpoint, so the proxy serves the client's tokens on loopback to requests with the file's refresh_token.
type TokenProxy struct {
	// DataflowRoot and StorageRoot are the custom endpoints without their API paths, or empty.
	DataflowRoot, StorageRoot string

	// credentialsFile contains no secret that is valid after Close.
	credentialsFile string
	project         string
	server          *http.Server
	hasServedToken  atomic.Bool
}

// StartTokenProxy starts a TokenProxy and writes its credentials file. project is the program's
// default project, and determines its quota project. Each token that it serves is added to the Redactor of ctx.
func (c *Client) StartTokenProxy(ctx context.Context, project string) (*TokenProxy, error) {
	s, err := c.getServices()
	if err != nil {
		return nil, err
	}
	credentialsDirectory, err := os.MkdirTemp("", "terraform-provider-beam-")
	if err != nil {
		return nil, err
	}
	refreshToken, redactor := rand.Text(), redact.FromContext(ctx)
	redactor.AddSecrets(refreshToken)
	proxy := &TokenProxy{
		credentialsFile: filepath.Join(credentialsDirectory, "credentials.json"),
		project:         project,
		DataflowRoot:    strings.TrimSuffix(c.config.DataflowEndpoint, DataflowPath),
		StorageRoot:     strings.TrimSuffix(c.config.StorageEndpoint, StoragePath),
	}
	proxy.server = &http.Server{Handler: proxy.newTokenHandler(s, refreshToken, redactor), ReadHeaderTimeout: defaultRequestTimeout}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, proxy.Close())
	}
	go proxy.server.Serve(listener) //nolint:errcheck // returns after Close

	file := map[string]string{
		"type": "external_account_authorized_user", "audience": "beam", "client_id": "beam", "client_secret": "beam",
		"refresh_token": refreshToken, "token_url": "http://" + listener.Addr().String() + "/token",
	}
	if quotaProject := c.getQuotaProject(ctx, s, project); quotaProject != "" {
		file["quota_project_id"] = quotaProject
	}
	content, _ := json.Marshal(file) // a map of strings always encodes
	if err := os.WriteFile(proxy.credentialsFile, content, 0o600); err != nil {
		return nil, errors.Join(err, proxy.Close())
	}
	return proxy, nil
}

// Environment returns the environment variables that make a program use the proxy.
func (p *TokenProxy) Environment() map[string]string {
	env := map[string]string{CredentialsVariable: p.credentialsFile}
	// A key file gives client libraries a default project, and the proxy's file has no field for one.
	if cmp.Or(os.Getenv(projectVariable), os.Getenv("GCLOUD_PROJECT")) == "" {
		env[projectVariable] = p.project
	}
	// Python sends loopback requests to a configured HTTP proxy too, which cannot reach the token proxy.
	httpProxy := cmp.Or(os.Getenv("http_proxy"), os.Getenv("HTTP_PROXY"), os.Getenv("all_proxy"), os.Getenv("ALL_PROXY"))
	if noProxy := cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")); httpProxy != "" && noProxy != "*" {
		env["no_proxy"] = strings.TrimPrefix(noProxy+",127.0.0.1,localhost", ",")
	}
	return env
}

// HasServedToken reports whether a program has obtained a token.
func (p *TokenProxy) HasServedToken() bool { return p.hasServedToken.Load() }

// Close stops serving tokens and removes the credentials file.
func (p *TokenProxy) Close() error {
	return errors.Join(p.server.Close(), os.RemoveAll(filepath.Dir(p.credentialsFile)))
}

func (p *TokenProxy) newTokenHandler(s *services, refreshToken string, redactor redact.Redactor) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.PostFormValue("refresh_token")), []byte(refreshToken)) != 1 {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		token, err := s.credentials.Token(r.Context())
		if err != nil {
			http.Error(w, `{"error":"temporarily_unavailable"}`, http.StatusServiceUnavailable)
			return
		}
		redactor.AddSecrets(token.Value)
		p.hasServedToken.Store(true)
		lifetime := time.Hour
		if !token.Expiry.IsZero() {
			lifetime = time.Until(token.Expiry)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"access_token": token.Value, "token_type": "Bearer", "expires_in": int(lifetime.Seconds())})
	}
}
