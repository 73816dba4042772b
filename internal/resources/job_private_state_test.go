package resources

import (
	"encoding/json"
	"testing"
)

// The keys are part of state format 0. Never edit the fixture.
func TestPrivateState_RoundTripsJobSummary(t *testing.T) {
	const expected = `{"no_secrets":true,` +
		`"outline":{"id":"1","state":"JOB_STATE_RUNNING","config":{"deletion_policy":"PREVENT","name":"orders"}}}`
	var stored storedPrivateState
	if err := json.Unmarshal([]byte(expected), &stored); err != nil {
		t.Fatal(err)
	}
	if actual, err := json.Marshal(stored); err != nil || string(actual) != expected {
		t.Errorf("actual %s, %v\nexpected %s", actual, err, expected)
	}
	if privateStateKey != "memo" {
		t.Errorf("the private state key is %q, expected \"memo\"", privateStateKey)
	}
}
