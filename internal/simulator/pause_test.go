package simulator_test

import (
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

var pauseConfig = config{StateDuration: time.Minute, BatchRun: time.Hour}

func (f fixture) launchPausableJob(experiment string) (string, error) {
	defer f.RunPendingEvents()
	env := &dataflow.RuntimeEnvironment{AdditionalExperiments: []string{experiment}}
	return f.launchClassic(batchTemplate, dataflow.LaunchTemplateParameters{JobName: "report", Environment: env})
}

func TestPause_WorkerErrorPausesUntilResume(t *testing.T) {
	runSimulation(t, pauseConfig, func(f fixture) {
		f.AddScript(simulator.Script{WorkerError: "NPE"})
		id := f.requireJobID(f.launchPausableJob("pause_on_failure"))
		time.Sleep(6 * 24 * time.Hour)
		f.assertState(id, "PAUSED")
		f.assertEqual(f.countMessages(id, "ERROR", "NPE"), 4)
		f.requireNoError(f.requestState(id, "RUNNING"))
		f.assertState(id, "PAUSED")
		time.Sleep(time.Minute)
		f.assertState(id, "RUNNING")
		time.Sleep(time.Hour)
		f.assertState(id, "DONE")
		f.assertEqual([]int{f.CountCalls(simulator.OpResume), f.CountCalls(simulator.OpStop)}, []int{1, 0})
	})
}

func TestPause_RequestPausesUntilDurationExpires(t *testing.T) {
	runSimulation(t, pauseConfig, func(f fixture) {
		f.assertAPIError(getError(f.launchPausableJob("pause_on_failure=pause_duration:8d")), 400, "from 1h to 7d")
		f.assertAPIError(f.requestState(f.startStreamingJob(), "PAUSING"), 400, "not pausable")
		id := f.requireJobID(f.launchPausableJob("pause_on_failure=pause_duration:2h"))
		f.assertEqual(f.getJob(id, "SUMMARY").Pausable, true)
		f.assertAPIError(f.requestState(id, "RUNNING"), 400, "not paused")
		f.assertAPIError(f.requestState(id, "PAUSED"), 400, "requestedState")
		f.requireNoError(f.requestState(id, "PAUSING"))
		f.assertState(id, "PAUSING")
		time.Sleep(2 * time.Hour)
		f.assertState(id, "PAUSED")
		time.Sleep(2 * time.Minute)
		f.assertState(id, "CANCELLED")
	})
}

func TestPause_FailureDependsOnTrigger(t *testing.T) {
	runSimulation(t, pauseConfig, func(f fixture) {
		f.AddScript(simulator.Script{Times: 1, FailPause: true, WorkerError: "NPE"})
		f.assertState(f.requireJobID(f.launchPausableJob("pause_on_failure")), "FAILED")

		f.AddScript(simulator.Script{FailPause: true})
		id := f.requireJobID(f.launchPausableJob("pause_on_failure"))
		f.requireNoError(f.requestState(id, "PAUSING"))
		f.RunPendingEvents()
		f.assertState(id, "RUNNING")
		f.assertAPIError(f.requestState(id, "PAUSING"), 400, "not pausable")
	})
}
