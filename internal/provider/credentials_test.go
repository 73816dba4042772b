package provider_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mitchellh/go-homedir"
	"golang.org/x/text/encoding/unicode"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const issuedAuthorization = "Bearer " + simulator.AccessToken

var privateKey = sync.OnceValue(func() string {
	return string(pem.EncodeToMemory(&pem.Block{
		Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048)))),
	}))
})

// newServiceAccountKey returns a generated key for account, with the simulator as its token endpoint.
func (h *harness) newServiceAccountKey(account string) string {
	return toJSON(block{
		"type": "service_account", "client_email": account, "private_key": privateKey(), "token_uri": h.URL + "/token",
		"quota_project_id": "key-project",
	})
}

func (h *harness) writeKeyFile(content string) string {
	return acctest.WriteFile(h, filepath.Join(h.TempDir(), "key.json"), content)
}

// getSignedClaims returns the claims of the JWT in the first token request.
func (h *harness) getSignedClaims() string {
	assertion := must(url.ParseQuery(string(h.getFirstCall(simulator.OpToken).Body))).Get("assertion")
	return string(must(base64.RawURLEncoding.DecodeString(strings.Split(assertion, ".")[1])))
}

func TestCredentials_AcceptsEveryKeyFormat(t *testing.T) {
	setInVariable := func(name string, lowerPriorityNames ...string) func(*harness, string) any {
		return func(h *harness, key string) any {
			for _, lowerPriorityName := range lowerPriorityNames {
				h.Setenv(lowerPriorityName, h.writeKeyFile(h.newServiceAccountKey("other@example.com")))
			}
			h.Setenv(name, h.writeKeyFile(key))
			return nil
		}
	}
	for name, setCredentials := range map[string]func(h *harness, key string) any{
		"JSON":            func(_ *harness, key string) any { return "\n" + key + "\n" },
		"JSON with a BOM": func(_ *harness, key string) any { return "\ufeff" + key },
		"path":            func(h *harness, key string) any { return h.writeKeyFile(key) },
		"BOM and CRLF": func(h *harness, key string) any {
			return h.writeKeyFile("\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"))
		},
		"UTF-16": func(h *harness, key string) any {
			return h.writeKeyFile(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key)))
		},
		"path from home": func(h *harness, key string) any {
			homedir.Reset()
			h.Setenv("HOME", filepath.Dir(h.writeKeyFile(key)))
			return "~/key.json"
		},
		"over the environment's token": func(h *harness, key string) any {
			h.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "other")
			return key
		},
		"first variable": setInVariable("GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON",
			"GOOGLE_APPLICATION_CREDENTIALS"),
		"second variable":     setInVariable("GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS"),
		"third variable":      setInVariable("GCLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS"),
		"default credentials": setInVariable("GOOGLE_APPLICATION_CREDENTIALS"),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, nil)
			h.expectHeader(h.callBothServices(block{"credentials": setCredentials(h, h.newServiceAccountKey("etl@example.com"))}), "Authorization",
				issuedAuthorization)
			acctest.AssertContains(t, h.getSignedClaims(), `"iss":"etl@example.com"`, "/auth/cloud-platform")
			if count := h.CountCalls(simulator.OpToken); count != 1 {
				t.Errorf("%d token requests, expected 1", count)
			}
		})
	}
}

func TestCredentials_AccessTokenOverridesEnvironmentKey(t *testing.T) {
	for configured, sent := range map[any]string{"written\n": "Bearer written", "": "Bearer exported", nil: "Bearer exported"} {
		h := newHarness(t, variables{"GOOGLE_OAUTH_ACCESS_TOKEN": "exported", "GOOGLE_CREDENTIALS": "absent.json"})
		h.expectHeader(h.callBothServices(block{"access_token": configured}), "Authorization", sent)
	}
}

func TestCredentials_Impersonation(t *testing.T) {
	const account = "deployer@example-project.iam.gserviceaccount.com"
	for configured, fromEnvironment := range map[any]string{
		account: "other@example.com", "projects/example-project/serviceAccounts/" + account: "", nil: account,
	} {
		h := newHarness(t, variables{"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT": fromEnvironment})
		h.expectHeader(h.callBothServices(block{"access_token": "own", "impersonate_service_account": configured}), "Authorization",
			issuedAuthorization+":"+account)
		h.expectHeader([]simulator.Call{h.getFirstCall(simulator.OpToken)}, "Authorization", "Bearer own")
	}
}

func TestCredentials_QuotaProject(t *testing.T) {
	fromEnvironment := variables{"USER_PROJECT_OVERRIDE": "True", "GOOGLE_BILLING_PROJECT": "exported-project"}
	for name, c := range map[string]struct {
		attributes  block
		environment variables
		expected    string
	}{
		"the key's own":         {block{}, nil, "key-project"},
		"billing_project alone": {block{"billing_project": "billed-project"}, nil, "key-project"},
		"the override alone":    {block{"user_project_override": true}, nil, acctest.Project},
		"both": {
			block{"user_project_override": true, "billing_project": "billed-project"}, fromEnvironment, "billed-project",
		},
		"both in the environment":    {block{}, fromEnvironment, "exported-project"},
		"false over the environment": {block{"user_project_override": false}, fromEnvironment, "key-project"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, c.environment)
			c.attributes["credentials"] = h.newServiceAccountKey("etl@example.com")
			h.expectHeader(h.callBothServices(c.attributes), "X-Goog-User-Project", c.expected)
		})
	}
}

func TestCredentials_InvalidValueIsNotInError(t *testing.T) {
	for configured, expectedMessage := range map[string]string{
		"aHVudGVyMg==hunter2":        "neither a key's JSON nor the path of a readable file",
		`{"private_key": "hunter2`:   `must hold a JSON object with a "type"`,
		`{"private_key": "hunter2"}`: `must hold a JSON object with a "type"`,
		`{"type": "service_account", "client_email": "a@example.com", "private_key": "hunter2", ` +
			`"token_uri": "http://127.0.0.1/token"}`: "private key",
	} {
		h := newHarness(t, nil)
		diagnostics := h.configure(block{"credentials": configured}) + h.readDataSource("beam_dataflow_jobs", nil)
		acctest.AssertContains(t, diagnostics, expectedMessage)
		if strings.Contains(diagnostics, "hunter2") || len(h.Calls()) > 0 {
			t.Errorf("after %d calls: %s", len(h.Calls()), diagnostics)
		}
	}
}
