package provider_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// simulation applies several resources, whose states the test holds.
type simulation struct {
	*protocol.Fixture
	// output holds the diagnostics of the last apply and its plan.
	output string
}

func simulate(t *testing.T, config simulator.Config, run func(s *simulation)) {
	t.Helper()
	protocol.Simulate(t, "beam_dataflow_job", config, func(f *protocol.Fixture) { run(&simulation{Fixture: f}) })
}

// apply applies config unless its plan fails, and returns the new state. A nil config destroys the resource.
func (s *simulation) apply(resourceType string, state *protocol.Instance, config protocol.Config) *protocol.Instance {
	resource := s.AddWorkspace()
	resource.ResourceType, resource.State = resourceType, state
	if plan := resource.Plan(config); plan != nil {
		resource.ApplyPlan(s.Context(), plan)
	}
	s.output = resource.Errors + "\n" + resource.Warnings
	return resource.State
}

// applyJob applies the streaming job "orders" with additional attributes.
func (s *simulation) applyJob(state *protocol.Instance, attributes protocol.Config) *protocol.Instance {
	config := protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming}
	maps.Copy(config, attributes)
	return s.apply("beam_dataflow_job", state, config)
}

// post sends a request as another client would, and fails the test unless it succeeds.
func post(t *testing.T, transport http.RoundTripper, url, body string) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer dummy")
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	acctest.AssertEqual(t, "status of "+url, response.StatusCode, http.StatusOK)
}
