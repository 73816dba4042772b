package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

func TestConfigure_AttributeAndVariablePrecedence(t *testing.T) {
	for attribute, names := range map[string][]string{
		"project": {"GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"},
		"region":  {"GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"},
	} {
		for first := range len(names) + 1 {
			t.Run(fmt.Sprint(attribute, first), func(t *testing.T) {
				environment, attributes := variables{}, block{"access_token": "dummy", attribute: ""}
				for i, name := range names {
					if i+1 >= first {
						environment[name] = fmt.Sprintf("choice-east%d\r\n", i+1)
					}
				}
				if first == 0 {
					attributes[attribute] = "choice-east0"
				}
				if path := newHarness(t, environment).callBothServices(attributes)[0].Path; !strings.Contains(path,
					fmt.Sprintf("/choice-east%d/", first)) {
					t.Errorf("called %s", path)
				}
			})
		}
	}
}

func TestConfigure_EndpointsAndDefaults(t *testing.T) {
	h := newHarness(t, variables{"GOOGLE_OAUTH_ACCESS_TOKEN": "dummy"})
	t.Setenv("GOOGLE_DATAFLOW_CUSTOM_ENDPOINT", h.URL+"/v1b3")
	t.Setenv("GOOGLE_STORAGE_CUSTOM_ENDPOINT", h.URL+"/storage/v1//")
	for _, call := range h.callBothServices(block{"dataflow_custom_endpoint": nil, "storage_custom_endpoint": nil}) {
		if agent := call.Header.Get("User-Agent"); !strings.HasSuffix(agent, " Terraform/1.11.4 terraform-provider-beam/1.2.3") {
			t.Errorf("User-Agent is %q", agent)
		}
	}
	if path := h.Calls()[0].Path; path != "/v1b3/projects/example-project/locations/us-central1/jobs" {
		t.Errorf("called %s", path)
	}
}

func TestConfigure_RejectsInvalidSettings(t *testing.T) {
	const url = "must be an http or https URL that ends in "
	for _, c := range []struct {
		attributes                 block
		environment                variables
		attribute, expectedMessage string
	}{
		{block{"project": "My Project"}, nil, "project", "must be a project's ID"},
		{nil, variables{"GOOGLE_REGION": "us-central1-a"}, "region", "or its environment variable, must be a region"},
		{block{"credentials": "{}", "access_token": "dummy"}, nil, "access_token", "cannot be set together with credentials"},
		{nil, variables{"USER_PROJECT_OVERRIDE": "yes"}, "user_project_override", "must be true or false"},
		{block{"impersonate_service_account": "serviceAccount:etl@example.com"}, nil, "impersonate_service_account", "must be one email address"},
		{block{"impersonate_service_account": "etl@example.com?a"}, nil, "impersonate_service_account", "must be one email address"},
		{block{"dataflow_custom_endpoint": "http://127.0.0.1/"}, nil, "dataflow_custom_endpoint", url + "/v1b3/"},
		{block{"dataflow_custom_endpoint": "127.0.0.1:8085/v1b3/"}, nil, "dataflow_custom_endpoint", url},
		{block{"dataflow_custom_endpoint": "http://127.0.0.1/?a=/v1b3/"}, nil, "dataflow_custom_endpoint", url},
		{block{"storage_custom_endpoint": "http://127.0.0.1/v1b3/"}, nil, "storage_custom_endpoint", url + "/storage/v1/"},
		{
			block{"default_labels": map[string]string{"team": "Data"}}, nil, "default_labels",
			`default_labels["team"] must be at most 63 lower-case letters`,
		},
		{block{"default_labels": map[string]string{"terraform-beam-launch": "a"}}, nil, "default_labels", "it marks each launch"},
	} {
		t.Run(c.attribute, func(t *testing.T) {
			acctest.AssertContains(t, newHarness(t, c.environment).configure(c.attributes), fmt.Sprintf("AttributeName(%q)", c.attribute),
				c.expectedMessage)
		})
	}
}

func TestConfigure_UnknownSettingPreventsCalls(t *testing.T) {
	for _, name := range []string{
		"project", "region", "credentials", "access_token", "impersonate_service_account", "billing_project", "user_project_override",
		"dataflow_custom_endpoint", "storage_custom_endpoint",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, variables{"GOOGLE_OAUTH_ACCESS_TOKEN": "dummy", "GOOGLE_PROJECT": "other-project"})
			if diagnostics := h.configure(block{name: tftypes.UnknownValue, "default_labels": tftypes.UnknownValue}); diagnostics != "" {
				t.Fatal(diagnostics)
			}
			acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", nil), "until apply")
			if calls := h.Calls(); len(calls) > 0 {
				t.Errorf("called %s", calls[0].Path)
			}
		})
	}
}

func TestCredentials_AreLoadedOnFirstCall(t *testing.T) {
	h := newHarness(t, nil)
	validated := must(h.server.ValidateProviderConfig(t.Context(), &tfprotov6.ValidateProviderConfigRequest{
		Config: encodeConfig(h.schemas.Provider, nil),
	}))
	if diagnostics := formatDiagnostics(validated.Diagnostics) + h.configure(nil) +
		h.readDataSource("beam_pipeline_options", block{"sdk": "java", "runner": "dataflow"}); diagnostics != "" {
		t.Error(diagnostics)
	}
	acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", nil), "No usable Google credentials", "absent.json")
}
