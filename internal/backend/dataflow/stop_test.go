package dataflow

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestStopJob_KeepsRejectedDrainOfStreamingJobAnError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, `{"id": "1", "type": "JOB_TYPE_UNKNOWN", "currentState": "JOB_STATE_RUNNING"}`)
			return
		}
		var request api.Job
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || request.RequestedState != string(job.Drained) {
			t.Errorf("actual request for %q, %v; expected a drain", request.RequestedState, err)
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer server.Close()
	client := gcp.New(gcp.Config{AccessToken: "dummy", DataflowEndpoint: server.URL + "/v1b3/", StorageEndpoint: server.URL + "/storage/v1/"})
	config := options.Resolve(options.Classic, job.Location{Project: "example-project", Region: "us-central1"}.ToConfig())
	current := job.Record{Options: config, ID: "1", State: job.Running, Type: job.Streaming}

	_, err := (&jobBackend{Driver: &Driver{client: client}}).StopJob(t.Context(), current, options.Drain)

	if !gcp.HasCode(err, http.StatusBadRequest) {
		t.Errorf("actual error %v, expected HTTP 400", err)
	}
}
