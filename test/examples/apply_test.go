//go:build unix

package examples_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// appliedExamples are the examples that are applied and destroyed, by directory.
var appliedExamples = map[string]struct {
	// needsOrders starts a job named orders first.
	needsOrders bool
	// check runs between the apply and the destroy. jobsAfterDestroy is the expected result of formatJobs.
	check            func(*testing.T, example)
	jobsAfterDestroy []string
}{
	"getting-started": {check: expectOutputs(`state = "JOB_STATE_DONE"`), jobsAfterDestroy: []string{"word-count DONE"}},
	"private-streaming": {jobsAfterDestroy: []string{"clicks DRAINED"}, check: func(t *testing.T, e example) {
		job := e.Sim.Jobs()[0]
		acctest.AssertContains(t, string(job.Request), `"ipConfiguration":"WORKER_IP_PRIVATE"`, `"kmsKeyName":"projects/example-project/`,
			"/projects/example-host/")
		acctest.AssertEqual(t, "worker limits", []int64{job.MinWorkers, job.MaxWorkers}, []int64{2, 20})
	}},
	"gpu": {jobsAfterDestroy: []string{"inference DRAINED"}, check: func(t *testing.T, e example) {
		acctest.AssertContains(t, string(e.Sim.Jobs()[0].Request), `"worker_accelerator=type:nvidia-l4;count:1;install-nvidia-driver"`,
			`"no_use_multiple_sdk_containers"`)
	}},
	"autoscaling-schedules": {jobsAfterDestroy: []string{"clicks DRAINED"}, check: func(t *testing.T, e example) {
		schedules := e.Sim.Jobs()[0].Schedules
		acctest.AssertEqual(t, "schedule count", len(schedules), 2)
		acctest.AssertEqual(t, "schedule", []any{schedules[1].Name, schedules[1].Duration, schedules[1].Parameters.MinWorkerCount},
			[]any{"working-hours", "36000s", int64(5)})
	}},
	"batch-then-streaming": {jobsAfterDestroy: []string{"backfill DONE", "orders DRAINED"}, check: func(t *testing.T, e example) {
		acctest.AssertEqual(t, "jobs", e.formatJobs(), []string{"backfill DONE", "orders RUNNING"})
	}},
	"snapshot-and-restore": {jobsAfterDestroy: []string{"ticks-blue DRAINED", "ticks-green DRAINED"}, check: func(t *testing.T, e example) {
		jobs, snapshot := e.Sim.Jobs(), e.Sim.Snapshots()[0]
		acctest.AssertEqual(t, "snapshotted job", snapshot.JobID, jobs[0].ID)
		acctest.AssertEqual(t, "restored snapshot", jobs[1].FromSnapshot, snapshot.ID)
	}},

	"resources/beam_dataflow_job": {jobsAfterDestroy: []string{"orders DRAINED"}, check: func(t *testing.T, e example) {
		acctest.AssertEqual(t, "the provider example's label", e.Sim.Jobs()[0].Labels["team"], "data")
		assertReimport(t, e, "beam_dataflow_job.orders")
	}},
	"resources/beam_flex_template_job": {jobsAfterDestroy: []string{"clicks DRAINED"}, check: func(t *testing.T, e example) {
		assertReimport(t, e, "beam_flex_template_job.clicks")
	}},
	"resources/beam_yaml_job": {jobsAfterDestroy: []string{"errors DRAINED"}, check: func(t *testing.T, e example) {
		acctest.AssertContains(t, e.Sim.Jobs()[0].Parameters["yaml_pipeline"], "ReadFromPubSub")
		assertReimport(t, e, "beam_yaml_job.errors")
	}},
	"resources/beam_pipeline_job": {jobsAfterDestroy: []string{"ticks DRAINED"}, check: func(t *testing.T, e example) {
		acctest.AssertEqual(t, "the local run's output", acctest.ReadFile(t, e.Dir, "counts.txt"),
			acctest.ReadFile(t, examplesDirectory, "pipelines", "input.txt"))
		assertReimport(t, e, "beam_pipeline_job.ticks")
	}},
	"resources/beam_dataflow_snapshot": {needsOrders: true, jobsAfterDestroy: []string{"orders RUNNING"},
		check: func(t *testing.T, e example) {
			assertReimport(t, e, "beam_dataflow_snapshot.orders")
			acctest.AssertEqual(t, "snapshots", len(e.Sim.Snapshots()), 1)
		}},

	"data-sources/beam_dataflow_job": {
		needsOrders: true, check: expectOutputs(`orders_state = "JOB_STATE_RUNNING"`), jobsAfterDestroy: []string{"orders RUNNING"},
	},
	"data-sources/beam_dataflow_jobs": {
		needsOrders: true, check: expectOutputs(`([ "orders", ])`), jobsAfterDestroy: []string{"orders RUNNING"},
	},
	"data-sources/beam_template": {
		check: expectOutputs(`required_parameters = [ "inputTopic", ]`), jobsAfterDestroy: []string{"orders DRAINED"},
	},
	"data-sources/beam_flex_template_spec": {check: expectOutputs(`"language": "PYTHON"`, `"streaming": true`, `"maxWorkers": 10`)},
	"data-sources/beam_template_launch": {check: func(t *testing.T, e example) {
		expectOutputs(`/locations/us-central1/templates:launch?gcsPath=gs%3A%2F%2F`, "body = <sensitive>")(t, e)
		acctest.AssertContains(t, e.Run(t, "output", "-raw", "body"), `"jobName":"word-count"`)
	}},
	"data-sources/beam_pipeline_options": {
		check: expectOutputs(`"--project=example-project"`, `"--maxNumWorkers=20"`, `"--usePublicIps=false"`),
	},
}

func expectOutputs(substrings ...string) func(*testing.T, example) {
	return func(t *testing.T, e example) { acctest.AssertContains(t, e.Run(t, "output"), substrings...) }
}

func TestExamples_ApplyAndDestroy(t *testing.T) {
	t.Parallel()
	for directory, c := range appliedExamples {
		t.Run(directory, func(t *testing.T) {
			t.Parallel()
			e := copyExample(t, directory)
			e.Env = append(e.Env, "TF_VAR_project="+acctest.Project, "TF_VAR_bucket=example-bucket")
			if c.needsOrders {
				e.launchExternalJob(t, simulator.ExternalLaunch{Name: "orders"})
			}

			e.apply(t)
			c.check(t, e)
			e.Run(t, "destroy", "-auto-approve")

			acctest.AssertEqual(t, "jobs after the destroy", e.formatJobs(), c.jobsAfterDestroy)
		})
	}
}

func TestBatchThenStreaming_FailedBatchJobBlocksStreamingJob(t *testing.T) {
	t.Parallel()
	e := copyExample(t, "batch-then-streaming")
	e.Sim.AddScript(simulator.Script{JobName: "backfill", FailRun: "No files matched."})

	acctest.AssertContains(t, e.RunExpectingError(t, "apply", "-auto-approve"), "No files matched.")

	acctest.AssertEqual(t, "jobs", e.formatJobs(), []string{"backfill FAILED"})
}
