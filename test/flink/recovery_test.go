//go:build flink && linux

package flink_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/flink"
)

func TestRecovery(t *testing.T) {
	c := getCluster(t, providedBeam)
	w := newCounterWorkspace(t, c)
	w.attributes["flink_configuration"] = `{ "restart-strategy.type" = "none" }`
	w.applyAndVerify(t)

	t.Log("a lost TaskManager fails the job, and an apply restores its retained checkpoint")
	c.killProcess("taskmanager")
	c.waitUntilState(t, w.getAttribute(t, "job_id"), flink.StateFailed)
	c.waitUntilFreeSlotCount(t, 0)
	c.startProcesses(t)
	c.waitUntilFreeSlotCount(t, slotCount)
	w.replayLimit++
	w.applyAndVerify(t)

	t.Log("a restarted JobManager has forgotten the job, so the plan fails")
	jobID := w.getAttribute(t, "job_id")
	c.killProcess("jobmanager")
	c.startProcesses(t)
	acctest.AssertContains(t, w.RunExpectingError(t, "plan"), jobID, "restore_from", "terraform taint")
	acctest.AssertEqual(t, "active jobs", c.listActiveJobIDs(t, w.name), nil)

	t.Log("a tainted resource can be replaced")
	w.Run(t, "taint", resourceAddress)
	acctest.AssertContains(t, w.Run(t, "plan"), "must be replaced")
	w.Run(t, "untaint", resourceAddress)

	t.Log("restore_from recovers it, once the old tasks have stopped")
	metadataPaths, err := filepath.Glob(filepath.Join(c.directory, "checkpoints", jobID, "chk-*", "_metadata"))
	if len(metadataPaths) == 0 {
		t.Fatalf("job %s has no retained checkpoint: %v", jobID, err)
	}
	w.attributes["restore_from"] = strconv.Quote("file://" + filepath.Dir(metadataPaths[0]))
	w.replayLimit++
	w.applyAndVerify(t)

	t.Log("a replacement does not go back to restore_from")
	acctest.AssertContains(t, w.RunExpectingError(t, "plan", "-replace", resourceAddress), "would go back to an old savepoint")
	w.Run(t, "taint", resourceAddress)
	acctest.AssertContains(t, w.applyExpectingError(t, nil), "was not stopped", "would go back to snapshot")
	w.verifyRunning(t)
	w.destroyAndVerify(t)
}
