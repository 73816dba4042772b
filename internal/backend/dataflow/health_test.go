package dataflow

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
)

func TestGetJobHealth_CountsEachErrorOnceInAnyOrder(t *testing.T) {
	newMessage := func(second int, importance, text string) *api.JobMessage {
		return &api.JobMessage{Time: time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC).Format(time.RFC3339), MessageImportance: importance,
			MessageText: text}
	}
	ready := newMessage(0, detailedImportance, readinessPrefix)
	first, second := newMessage(10, errorImportance, "first"), newMessage(20, errorImportance, "second")
	for name, visibleByRead := range map[string][][]*api.JobMessage{
		"oldest first":               {{ready, first, second}},
		"newest first":               {{second, first, ready}},
		"an older error comes later": {{ready, second}, {ready, first, second}},
		"errors over 1 minute apart": {{ready, first}, {ready, first, newMessage(200, errorImportance, "third")}},
	} {
		t.Run(name, func(t *testing.T) {
			var readCount atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				visible := slices.Clone(visibleByRead[min(int(readCount.Add(1)), len(visibleByRead))-1])
				visible = slices.DeleteFunc(visible, func(message *api.JobMessage) bool { return message.Time < r.URL.Query().Get("startTime") })
				if err := json.NewEncoder(w).Encode(api.ListJobMessagesResponse{JobMessages: visible}); err != nil {
					t.Error(err)
				}
			}))
			defer server.Close()
			client := gcp.New(gcp.Config{AccessToken: "dummy", DataflowEndpoint: server.URL + "/v1b3/",
				StorageEndpoint: server.URL + "/storage/v1/"})
			reporter, ref := &jobBackend{Driver: &Driver{client: client}}, job.Ref{ID: "1", Location: job.Location{Project: "example-project",
				Region: "us-central1"}}

			var health job.Health
			for range 4 {
				var err error
				if health, err = reporter.GetJobHealth(t.Context(), ref, ""); err != nil {
					t.Fatal(err)
				}
			}
			if !health.Ready || health.ErrorCount != 2 {
				t.Errorf("Ready = %t and ErrorCount = %d, expected true and 2", health.Ready, health.ErrorCount)
			}
		})
	}
}
