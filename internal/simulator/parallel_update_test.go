package simulator_test

import (
	"strings"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// parallelOptions expands the abbreviations in launchParallelUpdate's options.
var parallelOptions = strings.NewReplacer(
	"STRATEGY", "update_strategy_parallel_job_update",
	"OVERLAP", "parallel_replace_job_min_parallel_pipelines_duration",
	"TIMEOUT", "parallel_replace_job_max_stop_duration",
	"CANCEL", "parallel_replace_job_cancel_on_drain_timeout",
	"PREALLOCATE", "parallel_replace_job_preallocate_compute_resources",
	"TARGET", "parallel_replace_job",
)

// launchParallelUpdate launches a classic Streaming Engine job. It sets the update flag if name is "orders".
func (f fixture) launchParallelUpdate(name, options string) (string, error) {
	env := &dataflow.RuntimeEnvironment{EnableStreamingEngine: true, AdditionalExperiments: strings.Fields(parallelOptions.Replace(options))}
	return f.launchClassic(streamingTemplate, dataflow.LaunchTemplateParameters{JobName: name, Update: name == "orders", Environment: env})
}

// startParallelTarget starts the job "orders" and waits until a parallel update under its name is allowed.
func (f fixture) startParallelTarget() string {
	defer time.Sleep(2 * time.Minute)
	return f.startStreamingJob()
}

func TestParallelUpdate_DrainsOldJobAfterOverlap(t *testing.T) {
	for name, options := range map[string]string{"orders": "STRATEGY OVERLAP=1h", "orders-2": "TARGET_name=orders OVERLAP=60m"} {
		runSimulation(t, minuteStates, func(f fixture) {
			old := f.startParallelTarget()
			id := f.requireJobID(f.launchParallelUpdate(name, options))
			time.Sleep(61 * time.Minute)
			f.assertEqual([]bool{f.isProcessing(old), f.isProcessing(id)}, []bool{true, true})
			f.assertState(old, "RUNNING")
			time.Sleep(time.Minute)
			f.assertState(old, "DRAINING")
			time.Sleep(time.Minute)
			f.assertState(old, "DRAINED")
			f.assertEqual([]string{f.getJob(old, "SUMMARY").ReplacedByJobId, f.getJob(id, "SUMMARY").ReplaceJobId}, []string{"", ""})
			f.assertEqual(f.inspectJob(id).ParallelTarget, old)
		})
	}
}

func TestParallelUpdate_KeepsOldJobIfNewJobDoesNotRun(t *testing.T) {
	for _, script := range []simulator.Script{{FailStart: "No quota."}, {WorkersNeverStart: true}, {FailAfter: time.Minute}} {
		runSimulation(t, config{}, func(f fixture) {
			old := f.startParallelTarget()
			f.AddScript(script)
			f.requireJobID(f.launchParallelUpdate("orders", "STRATEGY OVERLAP=1h"))
			time.Sleep(2 * time.Hour)
			f.assertState(old, "RUNNING")
		})
	}
}

func TestStopAndReplace_WaitsForDrainOrTimeout(t *testing.T) {
	for options, expected := range map[string]struct{ newStateDuringDrain, oldStateAfterTimeout string }{
		"STRATEGY TIMEOUT=10m":                   {"RUNNING", "CANCELLED"},
		"STRATEGY TIMEOUT=10m CANCEL=false":      {"RUNNING", "DRAINING"},
		"STRATEGY TIMEOUT=10m PREALLOCATE=false": {"PENDING", "CANCELLED"},
	} {
		for _, drainEnds := range []bool{false, true} {
			runSimulation(t, config{}, func(f fixture) {
				old := f.startParallelTarget()
				f.HoldDrain(old)
				id := f.requireJobID(f.launchParallelUpdate("orders", options))
				f.assertState(old, "DRAINING")
				f.assertState(id, expected.newStateDuringDrain)
				f.assertEqual(f.isProcessing(id), false)
				if drainEnds {
					f.ReleaseJob(old)
					f.assertState(old, "DRAINED")
				} else {
					time.Sleep(10 * time.Minute)
					f.assertState(old, expected.oldStateAfterTimeout)
				}
				f.assertEqual(f.isProcessing(id), true)
			})
		}
	}
}

func TestParallelUpdate_RejectsInvalidRequests(t *testing.T) {
	runSimulation(t, config{BatchRun: time.Hour}, func(f fixture) {
		ended := f.startStreamingJob()
		f.SetState(ended, "CANCELLED")
		old := f.startStreamingJob()
		f.requireJobID(f.launchBatchJob("report"))
		for _, test := range [][3]string{
			{"orders", "STRATEGY", "requires you to set the parallel_replace_job_min_parallel_pipelines_duration field"},
			{"orders", "STRATEGY OVERLAP=0s update_strategy_in_place_update", "mutually exclusive"},
			{"orders", "STRATEGY OVERLAP=0s", "The new parallel replace job must start after"},
			{"other", "OVERLAP=0s", "either the parallel_replace_job_id field or the parallel_replace_job_name field"},
			{"other", "TARGET_name=orders OVERLAP=1h30m", "An invalid duration string"},
			{"other", "TARGET_name=orders OVERLAP=745h", "An invalid duration string"},
			{"other", "TARGET_name=orders TIMEOUT=5", "An invalid duration string"},
			{"other", "TARGET_name=orders OVERLAP=0s CANCEL=true", "requires you to set the parallel_replace_job_max_stop_duration service option"},
			{"other", "TARGET_id=absent OVERLAP=0s", "The parallel replace job id absent was not found"},
			{"other", "TARGET_name=absent OVERLAP=0s", "name absent was not found"},
			{"other", "TARGET_id=" + ended + " OVERLAP=0s", "is not in a active state"},
			{"other", "TARGET_name=report OVERLAP=0s", "must be a streaming job"},
			{"other", "TARGET_id=" + old + " TARGET_name=report OVERLAP=0s", "must point to a job with name"},
		} {
			f.assertAPIError(getError(f.launchParallelUpdate(test[0], test[1])), 400, test[2])
		}
		env := &flexEnv{AdditionalExperiments: strings.Fields(parallelOptions.Replace("STRATEGY OVERLAP=0s"))}
		flexJob := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "orders", Update: true, Environment: env}))
		f.assertContains(f.getErrorMessage(flexJob), "only supported for Streaming Engine")
		f.assertState(old, "RUNNING")

		f.requireJobID(f.launchParallelUpdate("orders", "update_strategy_in_place_update OVERLAP=invalid"))
		f.assertState(old, "UPDATED")
	})
}

func TestGraphValidateOnly_KeepsOldJobRunning(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		old := f.startStreamingJob()
		compatible := f.requireJobID(f.launchParallelUpdate("orders", "graph_validate_only"))
		f.assertEqual(f.countMessages(compatible, "BASIC", "succeeded validation"), 1)
		f.AddScript(simulator.Script{Incompatible: true, EchoPreviousParameters: true})
		message := f.getErrorMessage(f.requireJobID(f.launchParallelUpdate("orders", "graph_validate_only")))
		f.assertContains(message, "is not compatible with "+old)
		f.assertContains(message, "topic:sales")
		f.assertState(old, "RUNNING")
		f.assertEqual(f.getJob(old, "SUMMARY").ReplacedByJobId, "")
	})
}
