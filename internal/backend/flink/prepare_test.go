package flink

import (
	"io"
	"net/http"
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend"
)

func TestPrepareLaunch_FailsIfClusterAcceptsNoJars(t *testing.T) {
	responses := map[string]string{"/jobmanager/config": `[{"key":"web.submit.enable","value":"False"}]`,
		"/overview": `{"flink-version":"1.20.5"}`}
	launcher := newStubBackend(t, func(w http.ResponseWriter, r *http.Request) {
		if responses[r.URL.Path] == "" {
			t.Errorf("unexpected request %s %s", r.Method, r.URL.Path)
		}
		_, _ = io.WriteString(w, responses[r.URL.Path])
	})

	_, err := launcher.PrepareLaunch(t.Context(), backend.SubmitRequest{})
	assertError(t, "PrepareLaunch", err, "sets web.submit.enable to false")
}
