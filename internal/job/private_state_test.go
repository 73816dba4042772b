package job

import (
	"bytes"
	"encoding/json"
	"testing"
)

// Every key that the first release can write to private state. Never edit one: add others.
const privateStateVersion0 = `{
	"adopted": {"options": {"network": "default"}, "maps": {"parameters": {"shards": "3"}}, "parsed": ["shards"], "partial": true,
		"experiments": ["a"]},
	"moved": true, "no_secrets": true, "streaming_engine": true, "scaled": true, "owed": ["min_workers"], "inherited": {"max_workers": "7"},
	"gone": true, "errors": ["Workflow failed."],
	"attempt": {
		"token": "abc", "others": ["1"], "job_id": "3", "replaces": "2", "config": {"max_workers": 5, "name": "orders"},
			"labels": {"team": "data"},
		"type": "JOB_TYPE_STREAMING", "owed": ["max_workers"], "no_secrets": true, "streaming_engine": true
	}
}`

func TestPrivateState_RoundTripsVersion0(t *testing.T) {
	var private PrivateState
	var expected bytes.Buffer
	if err := json.Compact(&expected, []byte(privateStateVersion0)); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(expected.Bytes(), &private); err != nil {
		t.Fatal(err)
	}
	if actual, err := json.Marshal(private); err != nil || string(actual) != expected.String() {
		t.Errorf("actual %s, %v\nwant %s", actual, err, &expected)
	}
}
