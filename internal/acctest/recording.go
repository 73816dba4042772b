package acctest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// ReplayRecording sends the requests in directory's requests.json to the service. It returns directory's
// state.json with the IDs of the jobs and snapshots that they created.
func (s *Service) ReplayRecording(t *testing.T, directory string) string {
	t.Helper()
	return replaceStateIDs(t, ReadFile(t, directory, "state.json"), replayRequests(t, s, directory))
}

// recordedRequest is an entry of requests.json.
type recordedRequest struct {
	Method, URL string
	Body        json.RawMessage
	// CreatedID is the ID, as state.json has it, of the job or snapshot that the request created.
	CreatedID string `json:",omitempty"`
	// HoldStart is true if the job was still starting when the state was written.
	HoldStart bool `json:",omitempty"`
}

// replayRequests recreates the recorded jobs and snapshot in service. It returns a Replacer from the recorded IDs to the new ones.
func replayRequests(t *testing.T, service *Service, directory string) *strings.Replacer {
	t.Helper()
	var idPairs []string
	for _, request := range Decode[[]recordedRequest](t, ReadFile(t, directory, "requests.json")) {
		if request.HoldStart {
			service.AddScript(simulator.Script{HoldStart: true, Times: 1})
		}
		ids, response := strings.NewReplacer(idPairs...), httptest.NewRecorder()
		service.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), request.Method, ids.Replace(request.URL), strings.NewReader(ids.Replace(string(request.Body)))))
		if response.Code != http.StatusOK {
			t.Fatalf("%s %s returned %d: %s", request.Method, request.URL, response.Code, response.Body)
		}
		if request.CreatedID != "" {
			created := Decode[struct {
				ID  string
				Job struct{ ID string }
			}](t, response.Body.Bytes())
			idPairs = append(idPairs, request.CreatedID, cmp.Or(created.ID, created.Job.ID))
		}
		service.RunPendingEvents()
	}
	return strings.NewReplacer(idPairs...)
}

var privateStatePattern = regexp.MustCompile(`("private": )("[^"]+")`)

// replaceStateIDs applies ids to a state file, including the base64 values of its private states.
func replaceStateIDs(t *testing.T, state string, ids *strings.Replacer) string {
	t.Helper()
	return privateStatePattern.ReplaceAllStringFunc(ids.Replace(state), func(field string) string {
		match := privateStatePattern.FindStringSubmatch(field)
		values := Decode[map[string][]byte](t, Decode[[]byte](t, match[2]))
		for key, value := range values {
			values[key] = []byte(ids.Replace(string(value)))
		}
		private, _ := json.Marshal(values) // byte slices always encode
		encoded, _ := json.Marshal(private)
		return match[1] + string(encoded)
	})
}
