package gcp_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

func TestToken_RetriesOnlyTransientErrors(t *testing.T) {
	const (
		refreshable = `{"type": "external_account_authorized_user", "client_id": "c", "client_secret": "s",
			"refresh_token": "r", "token_url": "http://127.0.0.1/token"}`
		account       = "etl@example.com"
		tokenResponse = `200 {"access_token": "t", "expires_in": 3600, "accessToken": "t", "expireTime": "2100-01-01T00:00:00Z"}`
	)
	for principal, configure := range map[string]func(*gcp.Config){
		"the provider's credentials": func(c *gcp.Config) { c.AccessToken, c.Credentials = "", refreshable },
		account:                      func(c *gcp.Config) { c.ImpersonateServiceAccount = account },
	} {
		synctest.Test(t, func(t *testing.T) {
			get := func(responses ...string) (*scriptedTransport, error) {
				transport := &scriptedTransport{responses: responses}
				config := transport.newConfig()
				configure(&config)
				return transport, getError(gcp.New(config).GetJob(t.Context(), testLocation, "1"))
			}
			for _, failure := range []string{"429", "500", "502", "503", connectionDropped, bodyTruncated} {
				if _, err := get(failure, tokenResponse, successResponse); err != nil {
					t.Errorf("%s after %s: %v", principal, failure, err)
				}
			}
			// A token endpoint's 404 must not be reported as a missing job.
			for _, rejection := range []string{`400 {"error": "invalid_grant"}`, "403", "404"} {
				transport, err := get(rejection)
				if err == nil || gcp.IsNotFound(err) || gcp.IsTransient(err) || !strings.HasPrefix(err.Error(), "no access token for "+principal) {
					t.Errorf("%s after %s: %v", principal, rejection, err)
				}
				transport.expectRequests(t, 1, principal, rejection)
			}
		})
	}
}

// A transient error here would be retried until the operation's timeout.
func TestToken_MissingFileIsNotRetryable(t *testing.T) {
	absent := filepath.ToSlash(filepath.Join(t.TempDir(), "absent.json"))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", absent)
	federated := `{"type": "external_account", "audience": "a", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
		"token_url": "http://127.0.0.1/token", "credential_source": {"file": "` + absent + `"}}`
	synctest.Test(t, func(t *testing.T) {
		for _, credentials := range []string{"", federated} {
			config := (&scriptedTransport{responses: []string{successResponse}}).newConfig()
			config.AccessToken, config.Credentials = "", credentials
			_, err := gcp.New(config).GetJob(t.Context(), testLocation, "1")
			if err == nil || gcp.IsTransient(err) || !strings.Contains(err.Error(), "absent.json") {
				t.Errorf("credentials %q: %v", credentials, err)
			}
		}
	})
}
