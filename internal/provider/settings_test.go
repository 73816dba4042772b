package provider_test

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestZone_GivesDefaultRegion(t *testing.T) {
	for _, c := range []struct {
		environment variables
		zone        any
		expected    string
	}{
		{variables{"GOOGLE_ZONE": "europe-west1-b", "GCLOUD_ZONE": "asia-east1-a"}, nil, "europe-west1"},
		{variables{"GCLOUD_ZONE": "europe-west2-b\n", "CLOUDSDK_COMPUTE_ZONE": "asia-east1-a"}, nil, "europe-west2"},
		{variables{"CLOUDSDK_COMPUTE_ZONE": "europe-west3-b"}, nil, "europe-west3"},
		{variables{"GOOGLE_ZONE": "asia-east1-a"}, "https://www.googleapis.com/compute/v1/projects/p/zones/europe-west4-b", "europe-west4"},
		{variables{"GOOGLE_REGION": "europe-west6"}, "asia-east1-a", "europe-west6"},
		{variables{"GOOGLE_REGION": "europe-west8"}, tftypes.UnknownValue, "europe-west8"},
	} {
		t.Run(c.expected, func(t *testing.T) {
			calls := newHarness(t, c.environment).callBothServices(block{"access_token": "dummy", "zone": c.zone})
			acctest.AssertContains(t, calls[0].Path, "/locations/"+c.expected+"/")
		})
	}
	h := newHarness(t, nil)
	acctest.AssertContains(t, h.configure(block{"zone": "europe-west1"}), `AttributeName("zone")`, "must be a zone")
	h.configure(block{"access_token": "dummy", "zone": tftypes.UnknownValue})
	acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", nil), "until apply")
}

func TestAccessToken_IsReadFromPath(t *testing.T) {
	h := newHarness(t, nil)
	h.expectHeader(h.callBothServices(block{"access_token": h.writeKeyFile("\ufefffrom-file\r\n")}), "Authorization", "Bearer from-file")

	for path, expected := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "neither a token nor the path of a readable file",
		h.writeKeyFile("{\n}"):               "must hold one access token",
	} {
		h := newHarness(t, variables{"GOOGLE_OAUTH_ACCESS_TOKEN": path})
		acctest.AssertContains(t, h.configure(nil)+h.readDataSource("beam_dataflow_jobs", nil), expected)
		acctest.AssertEqual(t, "call count", len(h.Calls()), 0)
	}
}

const deployer = "deployer@example-project.iam.gserviceaccount.com"

func (h *harness) assertRequested(urls ...string) {
	h.Helper()
	for _, expected := range urls {
		if _, ok := h.requestedURLs.Load(expected); !ok {
			h.Errorf("%s was not requested", expected)
		}
	}
}

func (h *harness) listTokenRequests() (bodies []string) {
	for _, call := range h.Calls() {
		if call.Op == simulator.OpToken {
			bodies = append(bodies, string(call.Body))
		}
	}
	return bodies
}

func newExternalCredentials(token any) []any {
	return []any{map[string]any{"audience": "//iam.example/pools/ci", "service_account_email": deployer, "identity_token": token}}
}

func TestImpersonation_UsesDelegatesScopesAndEndpoint(t *testing.T) {
	h := newHarness(t, nil)
	calls := h.callBothServices(block{
		"credentials": h.newServiceAccountKey("ci@example.com"), "impersonate_service_account": deployer,
		"iam_credentials_custom_endpoint":       h.URL + "/v1",
		"impersonate_service_account_delegates": []any{"projects/-/serviceAccounts/first@example.com", "", "second@example.com"},
		"scopes":                                []any{"custom-scope"},
	})
	h.expectHeader(calls, "Authorization", issuedAuthorization+":"+deployer)
	h.assertRequested(h.URL + "/v1/projects/-/serviceAccounts/" + deployer + ":generateAccessToken")
	acctest.AssertContains(t, h.getSignedClaims(), "auth/cloud-platform")
	acctest.AssertContains(t, h.listTokenRequests()[1], `"scope":["custom-scope"]`,
		`"delegates":["projects/-/serviceAccounts/first@example.com","projects/-/serviceAccounts/second@example.com"]`)
}

func TestScopes_ApplyToKey(t *testing.T) {
	h := newHarness(t, nil)
	h.callBothServices(block{"credentials": h.newServiceAccountKey("ci@example.com"), "scopes": []any{"first", "second"}})
	acctest.AssertContains(t, h.getSignedClaims(), `"scope":"first second"`)
}

func TestExternalCredentials_ExchangeIdentityToken(t *testing.T) {
	h := newHarness(t, variables{"GOOGLE_OAUTH_ACCESS_TOKEN": "ignored"})
	calls := h.callBothServices(block{
		"external_credentials": newExternalCredentials("header.claims.signature\n"), "universe_domain": "universe.invalid",
	})
	h.expectHeader(calls, "Authorization", issuedAuthorization+":"+deployer)
	h.assertRequested("https://sts.universe.invalid/v1/token",
		"https://iamcredentials.universe.invalid/v1/projects/-/serviceAccounts/"+deployer+":generateAccessToken")
	exchange := must(url.ParseQuery(h.listTokenRequests()[0]))
	acctest.AssertEqual(t, "exchange", []string{exchange.Get("subject_token"), exchange.Get("audience")},
		[]string{"header.claims.signature", "//iam.example/pools/ci"})

	h = newHarness(t, nil)
	acctest.AssertEqual(t, "diagnostics", h.configure(block{"external_credentials": newExternalCredentials(options.Unknown{})}), "")
	acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", nil), "external_credentials are unknown until apply")
}

func TestUniverseDomain_SelectsEndpointsAndChecksCredentials(t *testing.T) {
	h := newHarness(t, nil)
	h.callBothServices(block{
		"access_token": "dummy", "universe_domain": "Universe.invalid", "impersonate_service_account": deployer, "dataflow_custom_endpoint": nil,
		"storage_custom_endpoint": nil,
	})
	h.assertRequested("https://dataflow.universe.invalid/v1b3/projects/example-project/locations/us-central1/jobs",
		"https://storage.universe.invalid/storage/v1/b/example-bucket/o/flex-batch.json",
		"https://iamcredentials.universe.invalid/v1/projects/-/serviceAccounts/"+deployer+":generateAccessToken")

	h = newHarness(t, nil)
	h.configure(block{"credentials": h.newServiceAccountKey("ci@example.com"), "universe_domain": "universe.invalid"})
	acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", nil), "universe_domain", `"universe.invalid"`, `"googleapis.com"`)
	acctest.AssertEqual(t, "call count", len(h.Calls()), 0)
}

func TestRequestTimeout_RetriesSlowRequest(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		s.Sim.InjectFault(simulator.Fault{Op: simulator.OpList, Delay: time.Hour, Times: 1})
		driver, start := protocol.NewDriver(s, s.Sim.Transport(), "beam_dataflow_job", protocol.Config{"request_timeout": "30s"}), time.Now()
		driver.Apply(s.Context(), driver.Plan(nil, protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming}))
		acctest.AssertEqual(s, "errors and duration", []any{len(driver.Errors), time.Since(start).Round(10 * time.Second)},
			[]any{0, 30 * time.Second})
	})
}

func TestProviderDefaults_ApplyToJobsWithoutLaunching(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		config := protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming}
		state := s.applyJob(nil, nil)
		driver := protocol.NewDriver(s, s.Sim.Transport(), "beam_dataflow_job",
			protocol.Config{"deletion_policy": "prevent", "add_terraform_attribution_label": true})
		state, _ = driver.Apply(s.Context(), driver.Plan(state, config))
		acctest.AssertEqual(s, "policy and jobs", []any{state.GetString("deletion_policy"), s.Sim.ListJobStates()},
			[]any{"PREVENT", []string{"RUNNING"}})
		driver.Plan(state, nil)
		acctest.AssertContains(s, strings.Join(driver.Errors, "\n"), "PREVENT")

		config["deletion_policy"], config["parameters"] = "DELETE", map[string]any{"version": "2"}
		state, _ = driver.Apply(s.Context(), driver.Plan(state, config))
		acctest.AssertEqual(s, "policy and label",
			[]string{state.GetString("deletion_policy"), s.Sim.Jobs()[1].Labels["goog-terraform-provisioned"]}, []string{"DELETE", "true"})
	})
}

func TestConfigure_RejectsInvalidClientSettings(t *testing.T) {
	for expected, attributes := range map[string]block{
		"must be a duration":                       {"request_timeout": "60"},
		"must be a domain name":                    {"universe_domain": "https://example.com/"},
		"must be one of `DELETE`":                  {"deletion_policy": "keep"},
		"that ends in /v1/":                        {"iam_credentials_custom_endpoint": "http://127.0.0.1/"},
		"must be one email address":                {"impersonate_service_account_delegates": []any{"a/../b"}},
		"impersonate_service_account is not set":   {"impersonate_service_account_delegates": []any{deployer}},
		"identity_token must not be empty":         {"external_credentials": newExternalCredentials(" ")},
		"only one external_credentials block":      {"external_credentials": append(newExternalCredentials("a"), newExternalCredentials("b")...)},
		"cannot be set together with access_token": {"external_credentials": newExternalCredentials("a"), "access_token": "dummy"},
	} {
		t.Run(expected, func(t *testing.T) { acctest.AssertContains(t, newHarness(t, nil).configure(attributes), expected) })
	}
}
