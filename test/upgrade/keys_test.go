//go:build unix

package upgrade_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// privateKeys lists the members of each JSON object in private state, by the object's path. A new key needs an entry
// here, and a recording from the release that adds it.
var privateKeys = map[string][]string{
	"": {
		"adopted", "moved", "no_secrets", "streaming_engine", "scaled", "owed", "inherited", "gone", "errors", "attempt", "job_name", "source",
		"successor", "rollout", "discarded", "replaced_job_ids", "retiring_jobs", "scaling_baseline", "unmanaged_options", "last_run_config",
		"restored_from", "saved_state", "open_launch_token", "outline", "default_options", "planned_launch",
	},
	"adopted.": {"options", "maps", "parsed", "partial", "experiments"},
	"attempt.": {
		"token", "others", "job_id", "replaces", "config", "labels", "type", "owed", "no_secrets", "streaming_engine", "job_name", "source",
		"restored_from", "rollout", "scaling_baseline", "parallel",
	},
	"source.":                  {"digest", "self_contained", "data"},
	"source.data.operators.0.": {"id", "name"},
	"saved_state.":             {"path", "loss_reason"},
	"successor.":               {"hash", "config"},
	"rollout.":                 {"state", "strategy", "previous", "snapshot_id"},
	"rollout.previous.":        {"job_id", "type", "config", "labels", "private"},
	"retiring_jobs.0.":         {"id", "name", "state", "type", "by_service"},
	"outline.":                 {"id", "state", "config"},
	"planned_launch.":          {"config", "journal_key", "template_digest", "error_summaries"},
}

func TestRecordings_HoldEveryPrivateKey(t *testing.T) {
	t.Parallel()
	values := object{}
	paths, err := filepath.Glob("testdata/*/*/*/recording.json")
	requireNoError(t, err)
	for _, path := range paths {
		if stored := acctest.Decode[*storedInstance](t, acctest.ReadFile(t, filepath.Dir(path), "state.json")); stored != nil {
			maps.Copy(values, flattenPrivateState(t, stored.Private))
		}
		// Only a plan holds planned_launch.
		expected := acctest.Decode[struct{ Plan planResult }](t, acctest.ReadFile(t, filepath.Dir(path), "expected.json"))
		maps.Copy(values, expected.Plan.PlannedLaunch)
	}

	// The other members of source.data are those of a Flex spec.
	acctest.AssertEqual[any](t, "source.data.portable", values["source.data.portable"], true)
	for prefix, expected := range privateKeys {
		actual := map[string]bool{}
		for path := range values {
			if suffix, ok := strings.CutPrefix(path, prefix); ok {
				key, _, _ := strings.Cut(suffix, ".")
				actual[key] = true
			}
		}
		acctest.AssertEqual(t, "the recorded keys under "+prefix+"*", slices.Sorted(maps.Keys(actual)), slices.Sorted(slices.Values(expected)))
	}
}
