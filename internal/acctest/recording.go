package acctest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// RecordedEvent is an entry of a recording's requests.json: an API request, or a change that the simulator made without one.
type RecordedEvent struct {
	// Elapsed is the simulated time since the start of the recording. A replay must run under testing/synctest if it is set.
	Elapsed time.Duration `json:",omitempty"`

	Method string          `json:",omitempty"`
	URL    string          `json:",omitempty"`
	Body   json.RawMessage `json:",omitempty"`
	// CreatedID is the ID, as state.json has it, of the job or snapshot that the request created.
	CreatedID string `json:",omitempty"`
	// HoldStart is true if the job was still starting when the state was written.
	HoldStart bool `json:",omitempty"`

	// Script is the JSON of a simulator.Script for job JobID, or for later launches if JobID is empty.
	Script json.RawMessage `json:",omitempty"`
	JobID  string          `json:",omitempty"`
	// Purge removes job JobID from the API.
	Purge bool `json:",omitempty"`
}

// ReplayRecording replays directory's requests.json. It returns directory's state.json with the IDs of the jobs and
// snapshots that the replay created.
func (s *Service) ReplayRecording(t *testing.T, directory string) string {
	t.Helper()
	return ReplaceStateIDs(t, ReadFile(t, directory, "state.json"), strings.NewReplacer(s.ReplayEvents(t, directory)...))
}

// ReplayEvents replays directory's requests.json. It returns the arguments of a strings.Replacer from the recorded IDs,
// and the values that the provider derives from them, to the new ones.
func (s *Service) ReplayEvents(t *testing.T, directory string) (idPairs []string) {
	t.Helper()
	startTime := time.Now()
	for _, event := range Decode[[]RecordedEvent](t, ReadFile(t, directory, "requests.json")) {
		time.Sleep(time.Until(startTime.Add(event.Elapsed)))
		ids := strings.NewReplacer(idPairs...)
		event.URL, event.JobID, event.Body = ids.Replace(event.URL), ids.Replace(event.JobID), []byte(ids.Replace(string(event.Body)))
		if createdID := s.RunEvent(t, event); event.CreatedID != "" {
			idPairs = append(idPairs, event.CreatedID, createdID,
				hashText(event.CreatedID)[:16], hashText(createdID)[:16], // the prefix of a successor's launch token
				hashText(event.CreatedID + "/0")[:8], hashText(createdID + "/0")[:8]) // the suffix of a parallel job's name
		}
		s.RunPendingEvents()
	}
	return idPairs
}

// RunEvent applies event to the simulator. It returns the ID of the job or snapshot in the response, if any.
func (s *Service) RunEvent(t *testing.T, event RecordedEvent) (createdID string) {
	t.Helper()
	switch {
	case event.HoldStart:
		s.AddScript(simulator.Script{HoldStart: true, Times: 1})
	case event.Purge:
		s.PurgeJob(event.JobID)
	case event.Script != nil && event.JobID != "":
		s.ScriptJob(event.JobID, Decode[simulator.Script](t, []byte(event.Script)))
	case event.Script != nil:
		s.AddScript(Decode[simulator.Script](t, []byte(event.Script)))
	}
	if event.Method == "" {
		return ""
	}
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), event.Method, event.URL, bytes.NewReader(event.Body)))
	if response.Code != http.StatusOK {
		t.Fatalf("%s %s returned %d: %s", event.Method, event.URL, response.Code, response.Body)
	}
	return ParseCreatedID(t, response.Body.Bytes())
}

// ParseCreatedID returns the ID of the job or snapshot in the body of a response, or "".
func ParseCreatedID(t *testing.T, body []byte) string {
	t.Helper()
	created := Decode[struct {
		ID  string
		Job struct{ ID string }
	}](t, body)
	return cmp.Or(created.ID, created.Job.ID)
}

// hashText repeats the provider's hash of a job ID, so that a replay fails if that hash changes.
func hashText(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

var privateStatePattern = regexp.MustCompile(`("private": )("[^"]+")`)

// ReplaceStateIDs applies ids to a state file, including the base64 values of its private states.
func ReplaceStateIDs(t *testing.T, state string, ids *strings.Replacer) string {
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
