package simulator_test

import (
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestScale_ValidatesAndReportsValues(t *testing.T) {
	type values = dataflow.RuntimeUpdatableParams
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.assertEqual(f.getJob(id, "SUMMARY").RuntimeUpdatableParams, &values{MinNumWorkers: 1, MaxNumWorkers: 5, WorkerUtilizationHint: 0.8})
		f.assertAPIError(f.scaleJob(id, "min_num_workers", values{MinNumWorkers: 6}), 400, "must not exceed")
		f.assertAPIError(f.scaleJob(id, "worker_utilization_hint", values{WorkerUtilizationHint: 0.95}), 400, "[0.1, 0.9]")
		f.assertAPIError(f.scaleJob(id, "machine_type", values{}), 400, "cannot be updated")
		f.requireNoError(f.scaleJob(id, "latency_tier", values{LatencyTier: "low_latency", MaxNumWorkers: 9}))
		f.requireNoError(f.scaleJob(id, "worker_utilization_hint", values{}))
		f.assertEqual(f.getJob(id, "SUMMARY").RuntimeUpdatableParams,
			&values{MinNumWorkers: 1, MaxNumWorkers: 5, LatencyTier: "low_latency", WorkerUtilizationHint: 0.8})
		f.assertEqual(f.CountCalls(simulator.OpScale), 5)

		applianceJobID := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "plain"}))
		f.assertAPIError(f.scaleJob(applianceJobID, "max_num_workers", values{MaxNumWorkers: 2}), 400, "Streaming Engine")
	})
}

func TestScale_DelayDefersAndSerializesUpdates(t *testing.T) {
	runSimulation(t, config{ScaleDelay: time.Minute}, func(f fixture) {
		id, values := f.startStreamingJob(), dataflow.RuntimeUpdatableParams{MaxNumWorkers: 9}
		f.requireNoError(f.scaleJob(id, "max_num_workers", values))
		f.assertAPIError(f.scaleJob(id, "max_num_workers", values), 400, "in progress")
		f.assertEqual(f.inspectJob(id).MaxWorkers, int64(5))
		time.Sleep(time.Minute)
		f.assertEqual(f.inspectJob(id).MaxWorkers, int64(9))
	})
}

func TestScale_ReportsSpecDefaultsAndResetsLatencyTier(t *testing.T) {
	type values = dataflow.RuntimeUpdatableParams
	runSimulation(t, config{}, func(f fixture) {
		f.PutTemplate(flexTemplate, simulator.Template{Flex: true, Streaming: true, DefaultEnvironment: &flexEnv{MaxWorkers: 7}})
		env := &flexEnv{
			AdditionalExperiments: []string{"enable_portable_runner", "min_num_workers=2", "enable_latency_tier_lightweight_update=high_latency"},
		}
		id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "a", Environment: env}))
		expected := &values{MinNumWorkers: 2, MaxNumWorkers: 7, WorkerUtilizationHint: 0.8, LatencyTier: "high_latency"}
		f.assertEqual(f.getJob(id, "SUMMARY").RuntimeUpdatableParams, expected)
		f.requireNoError(f.scaleJob(id, "latency_tier", values{}))
		expected.LatencyTier = ""
		f.assertEqual(f.getJob(id, "SUMMARY").RuntimeUpdatableParams, expected)
	})
}
