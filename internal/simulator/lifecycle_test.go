package simulator_test

import (
	"strings"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

var minuteStates = config{StateDuration: time.Minute}

func TestJob_StateTransitions(t *testing.T) {
	var log strings.Builder
	runSimulation(t, config{StateDuration: time.Minute, Log: &log}, func(f fixture) {
		id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "orders", Parameters: stringMap{"topic": "secret"}}))
		f.assertEqual(f.getJob(id, "ALL").Type, "")
		for _, state := range []string{"QUEUED", "PENDING", "RUNNING", "RUNNING"} {
			f.assertState(id, state)
			time.Sleep(time.Minute)
		}
		f.requireNoError(f.requestState(id, "DRAINED"))
		f.assertState(id, "DRAINING")
		f.assertEqual(f.getJob(id, "SUMMARY").RequestedState, "JOB_STATE_DRAINED")
		time.Sleep(time.Minute)
		f.assertState(id, "DRAINED")
		f.assertEqual(f.getJob(id, "SUMMARY").RequestedState, "")
		f.assertContains(log.String(), "orders ("+id+") DRAINED\n")
		f.assertEqual(strings.Contains(log.String(), "secret"), false)

		time.Sleep(30 * 24 * time.Hour)
		f.assertAPIError(getError(f.api.Jobs.Get(project, region, id).Do()), 404, "could not be found")
		f.assertEqual(f.inspectJob(id).Purged, true)
	})
}

func TestJob_RunPendingEventsKeepsBatchRun(t *testing.T) {
	runSimulation(t, config{StateDuration: time.Minute, BatchRun: time.Hour}, func(f fixture) {
		id := f.requireJobID(f.launchBatchJob("report"))
		f.RunPendingEvents()
		f.assertState(id, "RUNNING")
		time.Sleep(time.Hour)
		f.assertState(id, "DONE")
	})
}

func TestStop_DependsOnState(t *testing.T) {
	runSimulation(t, minuteStates, func(f fixture) {
		id, launchBatchJob := f.requireJobID(f.launchStreamingJob(false)), f.requireJobID(f.launchBatchJob("report"))
		f.assertAPIError(f.requestState(id, "CANCELLED"), 400, "not yet ready for canceling")
		f.assertAPIError(f.requestState(id, "DRAINED"), 400, "not yet ready")
		f.assertAPIError(f.requestState(launchBatchJob, "DRAINED"), 400, "Only streaming workflows")
		f.assertAPIError(f.requestState("unknown", "DRAINED"), 404, "Could not cancel workflow")
		f.RunPendingEvents()
		f.assertAPIError(f.requestState(launchBatchJob, "CANCELLED"), 400, "terminated in state SUCCESS")
		f.HoldDrain(id)
		f.requireNoError(f.requestState(id, "DRAINING"))
		f.RunPendingEvents()
		f.assertState(id, "DRAINING")
		f.requireNoError(f.requestState(id, "CANCELLED"))
		f.requireNoError(f.requestState(id, "DRAINED"))
		f.assertState(id, "CANCELLING")
		f.assertAPIError(f.forceCancelJob(id), 400, "30 minutes")
		f.RunPendingEvents()
		f.assertAPIError(f.requestState(id, "DRAINED"), 400, "Job has terminated.")
		f.assertEqual(f.inspectJob(id).StopRequested, "JOB_STATE_CANCELLED")
	})
}

func TestUpdate_ReplacesAndCarriesInFlightValues(t *testing.T) {
	for reset, expectedMaxWorkers := range map[bool]int64{false: 20, true: 5} {
		runSimulation(t, config{StateDuration: time.Minute, UpdateResetsInFlight: reset}, func(f fixture) {
			f.assertAPIError(getError(f.launchStreamingJob(true)), 404, "in RUNNING OR DRAINING state")
			old := f.startStreamingJob()
			f.assertAPIError(getError(f.launchStreamingJob(false)), 409, "already an active job named orders")
			f.requireNoError(f.scaleJob(old, "max_num_workers", dataflow.RuntimeUpdatableParams{MaxNumWorkers: 20}))
			id := f.requireJobID(f.launchStreamingJob(true))
			f.assertState(old, "RUNNING")
			f.RunPendingEvents()
			f.assertState(old, "UPDATED")
			f.assertEqual(f.getJob(old, "SUMMARY").ReplacedByJobId, id)
			f.assertEqual(f.getJob(id, "SUMMARY").ReplaceJobId, old)
			f.assertEqual(f.inspectJob(id).MaxWorkers, expectedMaxWorkers)
		})
	}
}

func TestUpdate_IncompatibleLeavesOldJobRunning(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{Incompatible: true, Times: 1})
		old := f.startStreamingJob()
		scripted := f.requireJobID(f.launchStreamingJob(true))
		f.assertContains(f.getErrorMessage(scripted), "not compatible with "+old)
		f.assertAPIError(getError(f.api.Jobs.Get(project, region, scripted).View("JOB_VIEW_DESCRIPTION").Fields("id").Do()), 400,
			"not compatible")
		switched := f.requireJobID(f.launchClassic(streamingTemplate, dataflow.LaunchTemplateParameters{JobName: "orders", Update: true}))
		f.assertContains(f.getErrorMessage(switched), "Streaming Engine")
		f.assertState(old, "RUNNING")
		f.assertState(f.requireJobID(f.launchStreamingJob(true)), "RUNNING")
	})
}

func TestUpdate_Experiments(t *testing.T) {
	for experiments, expected := range map[string][2]string{
		"create_or_update_job":                     {"UPDATED", "RUNNING"},
		"create_or_update_job graph_validate_only": {"RUNNING", "DONE"},
		"create_or_update_job parallel_replace_job_min_parallel_pipelines_duration=0s": {"DRAINED", "RUNNING"},
	} {
		runSimulation(t, config{}, func(f fixture) {
			old := f.startStreamingJob()
			time.Sleep(2 * time.Minute)
			env := &flexEnv{EnableStreamingEngine: true, AdditionalExperiments: strings.Fields(experiments)}
			id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "orders", Environment: env}))
			f.assertState(old, expected[0])
			f.assertState(id, expected[1])
		})
	}
}

func TestScript_HoldsAndFails(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{JobName: "held", HoldStart: true, HoldRun: true})
		f.AddScript(simulator.Script{JobName: "slow", SlowStart: time.Hour})
		f.AddScript(simulator.Script{JobName: "orders", Times: 1, FailStart: "No quota.", EchoParameters: true})
		f.AddScript(simulator.Script{JobName: "orders", Times: 1, FailRun: "Out of memory."})

		held, slow := f.requireJobID(f.launchBatchJob("held")), f.requireJobID(f.launchBatchJob("slow"))
		f.assertState(slow, "PENDING")
		time.Sleep(time.Hour)
		f.assertState(slow, "DONE")
		f.assertState(held, "PENDING")
		f.ReleaseJob("")
		f.assertState(held, "DONE")

		first, second, third := f.startStreamingJob(), f.startStreamingJob(), f.startStreamingJob()
		f.assertEqual(f.getErrorMessage(first), "No quota. Parameters: [topic:sales]")
		f.assertEqual(f.getErrorMessage(second), "Out of memory.")
		f.assertEqual([]bool{f.inspectJob(first).Ran, f.inspectJob(second).Ran}, []bool{false, true})
		f.assertState(third, "RUNNING")
	})
}

func (f fixture) forceCancelJob(id string) error {
	body := &dataflow.Job{RequestedState: "JOB_STATE_CANCELLED", Labels: stringMap{"force_cancel_job": "true"}}
	return getError(f.api.Jobs.Update(project, region, id, body).Do())
}

func TestForceCancel_EndsStuckCancel(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{HoldCancel: true})
		id := f.startStreamingJob()
		f.requireNoError(f.requestState(id, "CANCELLED"))
		time.Sleep(30 * time.Minute)
		f.assertState(id, "CANCELLING")
		f.requireNoError(f.forceCancelJob(id))
		f.assertState(id, "CANCELLED")
		f.assertEqual(f.inspectJob(id).ForceCancelled, true)
	})
}

func TestUpdate_CannotChangeHighAvailability(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.startStreamingJob()
		f.assertContains(f.getErrorMessage(f.requireJobID(f.launchParallelUpdate("orders", "requires_high_availability"))), "is not compatible")
	})
}
