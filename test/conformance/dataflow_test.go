//go:build conformance

package conformance_test

import (
	"cmp"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	specialMessage = `-a=b, "c" 'd' é`
	workers        = "etl@example-project.iam.gserviceaccount.com"
	subnetwork     = "regions/us-central1/subnetworks/workers"
	jobKey         = "projects/example-project/locations/us-central1/keyRings/pipelines/cryptoKeys/orders"
)

// buildDataflowAttributes is what an SDK's program needs to submit a job, with little to upload.
func (r testFixture) buildDataflowAttributes(t *testing.T, s sdk) attributes {
	t.Helper()
	small := acctest.WriteFile(t, filepath.Join(r.Dir, "small.jar"), "no worker runs this")
	return attributes{
		"runner": "dataflow", "temp_location": "gs://example-bucket/temp", "staging_location": "gs://example-bucket/staging",
	}.with(map[options.SDK]attributes{
		options.Go:   {"worker_binary": small},
		options.Java: {"files_to_stage": []string{small}},
	}[s.name])
}

func TestDataflow_StreamingJobIsLaunchedImportedUpdatedAndDrained(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		orders := r.buildDataflowAttributes(t, s).with(attributes{
			"name": "orders", "parameters": attributes{"message": specialMessage, s.intervalSeconds: 5}, "labels": attributes{"team": "data"},
			"num_workers": 3, "max_workers": 10, "min_workers": 2, "autoscaling_algorithm": "THROUGHPUT_BASED",
			"machine_type": "n2-standard-4", "disk_size_gb": 55, "worker_disk_type": "pd-ssd", "worker_zone": "us-central1-b",
			"network": "pipelines", "subnetwork": "workers", "ip_configuration": "WORKER_IP_PRIVATE",
			"service_account_email": workers, "kms_key_name": jobKey, "additional_experiments": []string{"one", "two=2"},
			"transform_name_mapping": attributes{"Old": "Log"},
		})
		if s.name == options.Java {
			orders["enable_streaming_engine"] = true
		}

		r.Apply(t, s.formatJob("orders", s.streaming, orders))
		first := r.Sim.ExpectJobs(t, "RUNNING")
		assertJobConfigured(t, first)
		assertPairs(t, map[string][2]any{"launches as the provider": {r.listLaunchTokens(), []string{"Bearer simulated"}}})

		r.Run(t, "state", "rm", "beam_pipeline_job.orders")
		r.Run(t, "import", "beam_pipeline_job.orders", "orders")
		r.Apply(t, s.formatJob("orders", s.streaming, orders))
		r.Sim.ExpectJobs(t, "RUNNING")

		r.Apply(t, s.formatJob("orders", s.streaming, orders, attributes{"max_workers": 20}))
		assertPairs(t, map[string][2]any{"max_workers in flight": {r.Sim.ExpectJobs(t, "RUNNING").MaxWorkers, 20}})

		r.Apply(t, s.formatJob("orders", s.streaming, orders, attributes{"parameters": attributes{"message": "two"}}))
		second := r.Sim.ExpectJobs(t, "UPDATED", "RUNNING")
		assertPairs(t, map[string][2]any{
			"the job replaced": {second.Replaces, first.ID}, "message": {getParameter(t, second, "message"), "two"},
			"max_workers": {second.MaxWorkers, 10},
			"mapping":     {acctest.Decode[submission](t, second.Request).TransformNameMapping, attributes{"Old": "Log"}},
			"job_id":      {r.GetResource(t, "beam_pipeline_job.orders").AttributeValues["job_id"], second.ID},
		})

		r.Run(t, "destroy", "-auto-approve")
		r.Sim.ExpectJobs(t, "UPDATED", "DRAINED")
	})
}

func (r testFixture) listLaunchTokens() (tokens []string) {
	for _, call := range r.Sim.Calls() {
		if call.Op == simulator.OpLaunch {
			tokens = append(tokens, call.Header.Get("Authorization"))
		}
	}
	return tokens
}

func assertJobConfigured(t *testing.T, job simulator.Job) {
	t.Helper()
	environment := acctest.Decode[submission](t, job.Request).Environment
	pool := environment.WorkerPools[0]
	// Java sends it only among its options.
	diskType := cmp.Or(pool.DiskType, job.Parameters["workerDiskType"])
	assertPairs(t, map[string][2]any{
		"job":                   {[]any{job.Name, job.Project, job.Region}, []any{"orders", acctest.Project, acctest.Region}},
		"Streaming Engine":      {job.Streaming && job.StreamingEngine, true},
		"message":               {getParameter(t, job, "message"), specialMessage},
		"labels":                {job.Labels["team"], "data"},
		"workers":               {[]int64{job.MinWorkers, pool.NumWorkers, job.MaxWorkers}, []int{2, 3, 10}},
		"autoscaling_algorithm": {isEnum(pool.AutoscalingSettings.Algorithm, "AUTOSCALING_ALGORITHM_BASIC", 2), true},
		"machine_type":          {pool.MachineType, "n2-standard-4"},
		"disk":                  {[]any{pool.DiskSizeGb, path.Base(diskType)}, []any{55, "pd-ssd"}},
		"worker_zone":           {environment.WorkerZone, "us-central1-b"},
		"network":               {[]string{pool.Network, pool.Subnetwork}, []string{"pipelines", subnetwork}},
		"ip_configuration":      {isEnum(pool.IPConfiguration, "WORKER_IP_PRIVATE", 2), true},
		"service_account_email": {environment.ServiceAccountEmail, workers},
		"kms_key_name":          {environment.ServiceKmsKeyName, jobKey},
		"experiments":           {slices.Contains(environment.Experiments, "one") && slices.Contains(environment.Experiments, "two=2"), true},
	})
}

func TestDataflow_BatchJobIsAwaitedUntilDone(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		const input = "gs://example-bucket/input.txt"
		r.Sim.PutObject(input, []byte(acctest.ReadFile(t, getExamplePath("input.txt"))))

		r.Apply(t, s.formatJob("count", s.wordCount, r.buildDataflowAttributes(t, s), attributes{
			"files_to_stage": nil, // so that Java stages its whole class path, as by default
			"wait_until":     "done", "flexrs_goal": "COST_OPTIMIZED", "worker_region": "us-east1",
			"parameters": attributes{"input": input, "output": "gs://example-bucket/counts.txt", s.minWordLength: 5},
		}))

		job, state := r.Sim.ExpectJobs(t, "DONE"), r.GetResource(t, "beam_pipeline_job.count").AttributeValues
		environment := acctest.Decode[submission](t, job.Request).Environment
		assertPairs(t, map[string][2]any{
			"state": {
				[]any{state["job_id"], state["name"], state["type"], state["state"]}, []any{job.ID, job.Name, "JOB_TYPE_BATCH", "JOB_STATE_DONE"},
			},
			"parameters": {
				[]string{getParameter(t, job, "input"), strings.TrimSuffix(getParameter(t, job, s.minWordLength), ".0")}, []string{input, "5"},
			},
			"flexrs_goal":   {isEnum(environment.FlexResourceSchedulingGoal, "FLEXRS_COST_OPTIMIZED", 2), true},
			"worker_region": {environment.WorkerRegion, "us-east1"},
		})
	})
}

func TestDataflow_RetriesTransientErrorAndReportsPermanentError(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		config := ""
		for name, fault := range map[string]simulator.Fault{
			"refused":     {Status: http.StatusForbidden, Message: "No permission to launch."},
			"unavailable": {Status: http.StatusServiceUnavailable, Times: 1},
			"throttled":   {Status: http.StatusTooManyRequests, Times: 1},
			"lost-reply":  {After: true, Drop: true, Times: 1},
		} {
			fault.Op, fault.JobName = simulator.OpLaunch, name
			r.Sim.InjectFault(fault)
			config += s.formatJob(name, s.streaming, r.buildDataflowAttributes(t, s), attributes{"name": name})
		}
		r.Write(t, config)

		output := r.RunExpectingError(t, "apply", "-auto-approve", "-parallelism=2")

		acctest.AssertContains(t, output, `Unable to launch job "refused"`, "No permission to launch.")
		r.Sim.ExpectJobs(t, "RUNNING", "RUNNING", "RUNNING")
		assertPairs(t, map[string][2]any{"state": {strings.Fields(r.Run(t, "state", "list")), []string{
			"beam_pipeline_job.lost-reply", "beam_pipeline_job.throttled", "beam_pipeline_job.unavailable",
		}}})
	})
}

func TestDataflow_JobIsRestoredFromASnapshot(t *testing.T) {
	t.Parallel()
	for _, name := range []options.SDK{options.Java, options.Python} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			r, s := newTestFixture(t), getInstalledSDK(t, name)
			streaming := r.buildDataflowAttributes(t, s).with(attributes{"enable_streaming_engine": true})
			config := s.formatJob("orders", s.streaming, streaming, attributes{"name": "orders"}) +
				attributes{"job_name": expression("beam_pipeline_job.orders.name")}.formatBlock(`resource "beam_dataflow_snapshot"`, "orders") +
				s.formatJob("restored", s.streaming, streaming,
					attributes{"create_from_snapshot": expression("beam_dataflow_snapshot.orders.snapshot_id")})

			r.Apply(t, config)

			snapshot := r.Sim.Snapshots()[0]
			assertPairs(t, map[string][2]any{"restored from": {r.Sim.ExpectJobs(t, "RUNNING", "RUNNING").FromSnapshot, snapshot.ID}})
			r.Sim.ExpireSnapshot(snapshot.ID)
			r.ExpectEmptyPlan(t)
		})
	}
}
