package simulator_test

import (
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestSnapshot_FromCreationToExpiry(t *testing.T) {
	runSimulation(t, minuteStates, func(f fixture) {
		id := f.startStreamingJob()
		f.assertAPIError(getError(f.sendRequest("POST", regionalPath+"jobs/"+id+":snapshot", `{"ttl": "3600s", "location": "us-east1"}`)),
			400, "differs")
		f.assertAPIError(getError(f.createSnapshot(id, "1h")), 400, "ttl")
		f.assertAPIError(getError(f.createSnapshot(id, "2592001s")), 400, "30 days")
		snapshot, err := f.createSnapshot(id, "3600s")
		f.requireNoError(err)
		f.assertAPIError(f.requestState(id, "DRAINED"), 400, "snapshot is in progress")
		f.assertAPIError(getError(f.launchStreamingJob(true)), 400, "snapshot is in progress")
		f.assertAPIError(getError(f.restoreSnapshot("early", snapshot.Id)), 400, "not READY")
		time.Sleep(2 * time.Minute)
		f.requireNoError(getError(f.restoreSnapshot("restored", snapshot.Id)))
		f.assertEqual(f.Jobs()[1].FromSnapshot, snapshot.Id)
		time.Sleep(time.Hour)
		f.assertAPIError(getError(f.api.Snapshots.Get(project, region, snapshot.Id).Do()), 404, snapshot.Id)

		aborted, err := f.createSnapshot(id, "3600s")
		f.requireNoError(err)
		f.requireNoError(f.requestState(id, "CANCELLED"))
		listed, err := f.api.Snapshots.List(project, region).JobId(id).Do()
		f.requireNoError(err)
		aborted.State, aborted.ServerResponse = "FAILED", listed.Snapshots[0].ServerResponse
		f.assertEqual(listed.Snapshots, []*dataflow.Snapshot{aborted})
		f.requireNoError(getError(f.api.Snapshots.Delete(project, region, aborted.Id).Do()))
		f.assertEqual(f.Snapshots()[1].State, "DELETED")
	})
}

func (f fixture) createSnapshot(id, ttl string) (*dataflow.Snapshot, error) {
	return f.api.Jobs.Snapshot(project, region, id, &dataflow.SnapshotJobRequest{Ttl: ttl, Location: region, SnapshotSources: true}).Do()
}

func (f fixture) restoreSnapshot(name, snapshotID string) (string, error) {
	job, err := f.api.Jobs.Create(project, region, &dataflow.Job{
		Name: name, Type: "JOB_TYPE_STREAMING", CreatedFromSnapshotId: snapshotID,
		Environment: &dataflow.Environment{Experiments: []string{"enable_streaming_engine"}},
	}).Do()
	if err != nil {
		return "", err
	}
	return job.Id, nil
}

func TestSnapshot_RestoreAfterPubsubExpiryMakesNoProgress(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{JobName: "orders", BacklogAge: 6 * 24 * time.Hour})
		f.AddScript(simulator.Script{JobName: "changed", IncompatibleRestore: true})
		snapshot, err := f.createSnapshot(f.startStreamingJob(), "604800s")
		f.requireNoError(err)
		snapshot, err = f.api.Snapshots.Get(project, region, snapshot.Id).Do()
		f.requireNoError(err)
		expireTime, err := time.Parse(time.RFC3339, snapshot.PubsubMetadata[0].ExpireTime)
		f.requireNoError(err)
		f.assertEqual(time.Until(expireTime), 24*time.Hour)

		early := f.requireJobID(f.restoreSnapshot("early", snapshot.Id))
		f.assertEqual([]any{f.getJob(early, "SUMMARY").CreatedFromSnapshotId, f.isProcessing(early)}, []any{snapshot.Id, true})
		f.assertContains(f.getErrorMessage(f.requireJobID(f.restoreSnapshot("changed", snapshot.Id))), "not compatible with snapshot")
		f.ExpirePubsubSnapshot(snapshot.Id)
		f.assertEqual(f.isProcessing(f.requireJobID(f.restoreSnapshot("late", snapshot.Id))), false)
	})
}

func TestSnapshot_ScriptHoldsAndFails(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{HoldSnapshot: true, FailSnapshot: "Permission denied on the topic."})
		id := f.startStreamingJob()
		f.requireNoError(getError(f.createSnapshot(id, "3600s")))
		f.assertEqual(f.Snapshots()[0].State, "RUNNING")
		f.ReleaseJob(id)
		f.assertEqual([]string{f.Snapshots()[0].State, f.getErrorMessage(id)}, []string{"FAILED", "Permission denied on the topic."})
		f.assertState(id, "RUNNING")
	})
}
