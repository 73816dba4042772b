//go:build unix

package upgrade_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// flinkResult is the expected.json of a Flink recording. test/flink checks the fields after Plan, on a real cluster.
type flinkResult struct {
	Plan planResult
	// RunCount counts the jobs that the plan's apply submits.
	RunCount int
	// JobID and State are the attributes job_id and state after the apply.
	JobID, State string `json:",omitempty"`
}

// flinkResponse is a value of responses.json, which holds the cluster's responses to GET requests by URL.
type flinkResponse struct {
	Status int
	Body   json.RawMessage
}

func newFlinkDriver(t *testing.T, endpoint string) *protocol.Driver {
	t.Helper()
	config := object{"flink": object{"endpoint": endpoint}}
	return protocol.NewDriver(t, simulator.New(simulator.Config{}).Transport(), "beam_flink_job", config)
}

// planFlinkRecording refreshes and plans the recording in directory, with the cluster at endpoint. The plan is nil after an error.
func planFlinkRecording(t *testing.T, directory string, r recording, endpoint string) (*protocol.Plan, planResult) {
	t.Helper()
	content := acctest.ReplaceStateIDs(t, acctest.ReadFile(t, directory, "state.json"), strings.NewReplacer(r.Endpoint, endpoint))
	driver := newFlinkDriver(t, endpoint)
	plan := driver.Plan(newProviderServer(t, nil, r.ResourceType).upgradeState(t, content), r.Config)
	result := summarizePlan(t, content, plan)
	for _, message := range driver.Errors {
		summary, _, _ := strings.Cut(message, ": ")
		result.ErrorSummaries = append(result.ErrorSummaries, summary)
	}
	return plan, result
}

func TestRecordedFlinkJob_PlansAsInItsRelease(t *testing.T) {
	t.Parallel()
	for _, directory := range listRecordingDirectories(t, "flink") {
		t.Run(strings.TrimPrefix(directory, "testdata/"), func(t *testing.T) {
			t.Parallel()
			r := acctest.Decode[recording](t, acctest.ReadFile(t, directory, "recording.json"))
			responses := acctest.Decode[map[string]flinkResponse](t, acctest.ReadFile(t, directory, "responses.json"))
			cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				response, ok := responses[request.URL.RequestURI()]
				if !ok || request.Method != http.MethodGet {
					t.Errorf("responses.json has no response to %s %s", request.Method, request.URL)
					response.Status = http.StatusBadRequest
				}
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(response.Status)
				_, _ = w.Write(response.Body) // the client reports a failed write
			}))
			defer cluster.Close()

			_, actual := planFlinkRecording(t, directory, r, cluster.URL)

			assertPlanMatches(t, r, actual, acctest.Decode[flinkResult](t, acctest.ReadFile(t, directory, "expected.json")).Plan)
		})
	}
}
