package job_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// edit changes a record of a running streaming job.
type edit func(record *job.Record)

func setState(state job.State) edit { return func(r *job.Record) { r.State = state } }

func setBatch(r *job.Record) { r.Type = job.Batch }

func setNotFound(r *job.Record) { r.State, r.NotFound = job.Unknown, true }

func setRollout(rollout job.Rollout) edit { return func(r *job.Record) { r.Rollout = rollout } }

func setPendingLaunch(launch job.PendingLaunch) edit {
	return func(r *job.Record) { r.PendingLaunch = &launch }
}

func removeJob(r *job.Record) { r.ID, r.State, r.Type = "", job.Unknown, "" }

func moveToFlink(r *job.Record) {
	r.Platform, r.Options = &flink.Driver{}, options.Resolve(options.FlinkJar, config{"name": "orders", "jar_sha256": "1"})
}

func setSavedState(r *job.Record) { r.SavedState = &job.RestorePoint{ID: "file:/savepoint"} }

func buildRecord(edits ...edit) *job.Record {
	record := newRecord(config{"container_spec_gcs_path": "gs://example-bucket/orders.json"}, job.PrivateState{})
	record.Type = job.Streaming
	for _, apply := range edits {
		apply(record)
	}
	return record
}

func TestBuildPlan_ForEachPhase(t *testing.T) {
	const (
		stop      = "stop:drain commit record"
		destroy   = "stop:drain remove"
		remove    = "remove"
		restore   = "submit:snapshot promote record scale wait commit wait"
		savepoint = "stop:savepoint"
	)
	upgrading := setRollout(job.Rollout{State: job.Upgrading, Strategy: "snapshot", RestorePointID: "snapshot-1"})
	verifying := setRollout(job.Rollout{State: job.Verifying, Strategy: "update"})
	pending := setPendingLaunch(job.PendingLaunch{Token: "a"})
	// The expected steps, for: no change; no change under restart_policy = "never"; a new parameter; a stop; a destroy.
	type plans [5]string
	cases := map[job.Phase]map[string]struct {
		edits    []edit
		expected plans
	}{
		job.PhaseAbsent: {"": {[]edit{removeJob}, plans{launch, launch + " commit", launch, stateOnly, remove}}},
		job.PhaseSubmitting: {
			"first job": {[]edit{removeJob, pending}, plans{
				"resume " + launch, "resume " + launch + " commit", "resume " + launch, "resume " + stop, "resume stop:drain " + destroy,
			}},
			"update": {[]edit{pending}, plans{
				"resume " + update, "resume " + update + " commit wait", "resume " + update, "resume " + stop, "resume stop:drain " + destroy,
			}},
		},
		job.PhaseStarting: {"": {[]edit{setState(job.Pending)}, plans{waitOnly, waitOnly, update, stop, destroy}}},
		job.PhaseVerifying: {
			"": {[]edit{verifying}, plans{"record wait commit wait", "record wait commit wait", update, stop, destroy}},
		},
		job.PhaseRunning: {
			"streaming": {nil, plans{stateOnly, stateOnly, update, stop, destroy}},
			"batch":     {[]edit{setBatch}, plans{stateOnly, stateOnly, replace, stop, destroy}},
			"Flink": {[]edit{moveToFlink}, plans{
				stateOnly, stateOnly, "prepare " + savepoint + " " + restore, savepoint + " commit record", savepoint + " remove",
			}},
		},
		job.PhaseStopping: {"": {[]edit{setState(job.Draining)}, plans{launch, stateOnly, launch, stop, destroy}}},
		job.PhaseSaved: {
			"snapshot": {[]edit{setState(job.Cancelled), upgrading}, plans{restore, restore, restore, stateOnly, remove}},
			"savepoint": {[]edit{moveToFlink, setState(job.Cancelled), setSavedState}, plans{
				"prepare " + restore, stateOnly, "prepare " + restore, stateOnly, remove,
			}},
		},
		job.PhaseStopped: {
			"failed": {[]edit{setState(job.Failed)}, plans{launch, stateOnly, launch, stateOnly, remove}},
			"drained on Flink": {[]edit{moveToFlink, setState(job.Drained), setSavedState}, plans{
				"prepare " + launch, stateOnly, "prepare " + launch, stateOnly, remove,
			}},
		},
		job.PhaseFinished: {
			"batch":     {[]edit{setBatch, setState(job.Done)}, plans{stateOnly, stateOnly, "remove " + launch, stateOnly, remove}},
			"streaming": {[]edit{setState(job.Done)}, plans{stateOnly, stateOnly, launch, stateOnly, remove}},
		},
		job.PhaseMissing: {
			"streaming": {[]edit{setNotFound}, plans{launch, stateOnly, launch, stateOnly, destroy}},
			"batch":     {[]edit{setBatch, setNotFound}, plans{stateOnly, stateOnly, replace, stateOnly, destroy}},
		},
	}
	changes := []config{{}, {"restart_policy": "never"}, {"parameters": map[string]any{"version": "2"}}, {"desired_state": "stopped"}, nil}
	for phase, variants := range cases {
		for name, c := range variants {
			t.Run(string(phase)+"/"+name, func(t *testing.T) {
				current := buildRecord(c.edits...)
				if actual := current.Phase(); actual != phase {
					t.Errorf("actual phase %s", actual)
				}
				for index, change := range changes {
					var desired *options.Resolved
					if change != nil {
						desired = current.Options.With(change)
					}
					if actual := formatSteps(job.BuildPlan(current, desired).Steps); actual != c.expected[index] {
						t.Errorf("change %v: actual %q, expected %q", change, actual, c.expected[index])
					}
				}
			})
		}
	}
}
