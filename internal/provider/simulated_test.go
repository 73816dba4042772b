package provider_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// simulation plans and applies resources in simulated time.
type simulation struct {
	*testing.T
	*simulator.Simulator
	transport http.RoundTripper
	// output holds the diagnostics of the last apply and its plan.
	output string
}

func simulate(t *testing.T, config simulator.Config, run func(s *simulation)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(config)
		sim.PutTemplate(acctest.ClassicStreaming, simulator.Template{Streaming: true, NoMetadata: true})
		run(&simulation{T: t, Simulator: sim, transport: sim.Transport()})
	})
}

// apply validates, plans and applies config in a new provider process. A nil config destroys the resource.
func (s *simulation) apply(resourceType string, state *protocol.Instance, config protocol.Config) *protocol.Instance {
	driver := protocol.NewDriver(s, s.transport, resourceType, nil)
	if config == nil || driver.Validate(config) {
		if plan := driver.Plan(state, config); plan != nil {
			state, _ = driver.Apply(s.Context(), plan)
		}
	}
	s.output = strings.Join(append(driver.Errors, driver.Warnings...), "\n")
	return state
}

// applyJob applies the streaming job "orders" with additional attributes.
func (s *simulation) applyJob(state *protocol.Instance, attributes protocol.Config) *protocol.Instance {
	config := protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming}
	maps.Copy(config, attributes)
	return s.apply("beam_dataflow_job", state, config)
}

func (s *simulation) listJobStates() (states []string) {
	for _, job := range s.Jobs() {
		states = append(states, strings.TrimPrefix(job.State, "JOB_STATE_"))
	}
	return states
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

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
