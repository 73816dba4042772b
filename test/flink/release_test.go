//go:build flink && linux

package flink_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

func TestBadRelease(t *testing.T) {
	c := getCluster(t, providedBeam)
	w := newCounterWorkspace(t, c)
	w.applyAndVerify(t)
	jobID := w.getAttribute(t, "job_id")
	regularFile := acctest.WriteFile(t, filepath.Join(w.Dir, "text.jar"), "not a jar")

	for name, testCase := range map[string]struct {
		changes  values
		expected []string
	}{
		"renamed step":       {values{"parameters.defect": `"RENAMED_STEP"`}, []string{"Count/ParMultiDo(Count)", "allow_non_restored_state"}},
		"unknown flag":       {values{"parameters.nonsense": `"1"`}, []string{"missing a property named 'nonsense'"}},
		"unknown main class": {values{"main_class": `"example.Missing"`}, []string{"example.Missing"}},
		"max parallelism":    {values{"flink": "{ checkpointing_interval_ms = 1000, max_parallelism = 8 }"}, []string{"max_parallelism = 8"}},
		"too few slots":      {values{"parallelism": "4"}, []string{"needs 4 task slots"}},
		"missing jar":        {values{"jar": `"missing.jar"`}, []string{"missing.jar", "no such file"}},
		"corrupt jar":        {values{"jar": strconv.Quote(regularFile)}, []string{"text.jar", "not a valid zip file"}},
		"unreachable":        {values{"endpoint": strconv.Quote("http://127.0.0.1:" + findFreePort(t))}, []string{"unreachable"}},
		"wrong URL":          {values{"endpoint": strconv.Quote(c.Endpoint() + "/wrong")}, []string{"base URL of Flink's REST API"}},
		"no savepoint directory": {
			values{"savepoint_directory": "", "parameters.release": `"v2"`}, []string{"savepoint_directory"},
		},
		"unwritable savepoint directory": {
			values{"savepoint_directory": strconv.Quote("file://" + regularFile + "/savepoints"), "parameters.release": `"v2"`},
			[]string{"text.jar", "savepoint"},
		},
	} {
		t.Run("fails before the stop/"+name, func(t *testing.T) {
			acctest.AssertContains(t, w.applyExpectingError(t, testCase.changes), testCase.expected...)
			acctest.AssertEqual(t, "active jobs", c.listActiveJobIDs(t, w.name), []string{jobID})
		})
	}
	w.applyAndVerify(t)
	acctest.AssertEqual(t, "job_id", w.getAttribute(t, "job_id"), jobID)

	otherJar := strconv.Quote(c.writeJarVariant(t, filepath.Join(w.Dir, "other.jar"), 1))
	for name, testCase := range map[string]struct {
		changes   values
		rootCause string
	}{
		"changed coder": {values{"parameters.defect": `"CHANGED_CODER"`}, "java.lang.ClassCastException"},
		"exception": {
			values{"parameters.defect": `"THROWS"`, "parameters.release": `"v2"`, "jar": otherJar},
			"IllegalStateException: release v2 cannot process records",
		},
	} {
		t.Run("is rolled back/"+name, func(t *testing.T) {
			acctest.AssertContains(t, w.applyExpectingError(t, testCase.changes), testCase.rootCause, "rolled back")
			w.verifyRunning(t)
			acctest.AssertContains(t, w.Run(t, "plan"), "1 to change")
		})
	}

	t.Run("a health check passes for a good release", func(t *testing.T) {
		w.parameters["release"], w.attributes["health_check"] = `"v3"`, `{ stable_for = "2s", metric = "records" }`
		w.attributes["on_delete"] = `"drain"`
		w.applyAndVerify(t)
	})
	acctest.AssertContains(t, w.destroyAndVerify(t), "drained-")
}
