package simulator_test

import (
	"strings"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestLaunch_RejectsInvalidFlexRequests(t *testing.T) {
	type launch = dataflow.LaunchFlexTemplateParameter
	runSimulation(t, config{}, func(f fixture) {
		f.PutTemplate("gs://b/python", simulator.Template{Flex: true, SDK: "PYTHON"})
		for expected, request := range map[string]launch{
			"JobName invalid":                       {JobName: "Orders"},
			"topic: Parameter didn't match regex":   {Parameters: stringMap{"topic": "abc1"}},
			"streaming: Unrecognized parameter":     {Parameters: stringMap{"streaming": "true"}},
			"numWorkers: Unrecognized parameter":    {Parameters: stringMap{"numWorkers": "1"}, ContainerSpecGcsPath: "gs://b/python"},
			"maxNumWorkers should not be specified": {Parameters: stringMap{"maxNumWorkers": "4"}, Environment: &flexEnv{MaxWorkers: 4}},
			"take the form name=value":              {Environment: &flexEnv{AdditionalPipelineOptions: []string{"--a=b"}}},
			"invalid user label":                    {JobName: "a", Environment: &flexEnv{AdditionalUserLabels: stringMap{"team": "Data"}}},
			"environment.autoscalingAlgorithm":      {Environment: &flexEnv{AutoscalingAlgorithm: "THROUGHPUT_BASED"}},
			"Invalid template file":                 {ContainerSpecGcsPath: batchTemplate},
			"beginning with gs://":                  {ContainerSpecGcsPath: "orders.json"},
			"exceeds the limit":                     {Parameters: stringMap{"shards": strings.Repeat("9", 1<<20)}},
		} {
			f.assertAPIError(getError(f.launchFlex(request)), 400, expected)
		}
		f.assertAPIError(getError(f.launchFlex(launch{ContainerSpecGcsPath: "gs://b/absent"})), 404, "Unable to open template file")
		f.assertEqual(len(f.Jobs()), 0)
	})
}

func TestLaunch_RejectsSchemaViolations(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		for expected, call := range map[string][3]string{
			`Unknown name "flexrsGoal"`: {"POST", "templates", `{"environment": {"flexrsGoal": "FLEXRS_COST_OPTIMIZED"}}`},
			`Unknown name "jobname"`:    {"POST", "templates", `{"jobname": "a"}`},
			`Unknown name "update"`:     {"POST", "templates", `{"update": true}`},
			"Invalid JSON payload":      {"POST", "templates", `{"parameters": {"shards": 3}}`},
			"environment.workerPools":   {"POST", "jobs", `{"environment": {"workerPools": [null]}}`},
			"exactly one of":            {"POST", "flexTemplates:launch", `null`},
			"Invalid value at 'filter'": {"GET", "jobs?filter=NONSENSE"},
			"Cannot bind query":         {"GET", "jobs?state=ACTIVE"},
			"Invalid field selection":   {"GET", "jobs?fields=jobs(colour)"},
			"both state and mask":       {"PUT", "jobs/a?updateMask=b", `{"requestedState": 5}`},
		} {
			f.assertAPIError(getError(f.sendRequest(call[0], regionalPath+call[1], call[2])), 400, expected)
		}
	})
}

func TestLaunch_ClassicParameters(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.PutObject("gs://b/old", []byte(`{"steps": []}`))
		f.PutObject("gs://b/old_metadata", []byte(`{"extra": 1, "parameters": [
			{"name": "input", "is_optional": false, "regexes": "^gs://.+$"}, {"name": "suffix", "is_optional": true}]}`))
		launch := func(template string, parameters stringMap) error {
			return getError(f.launchClassic(template, dataflow.LaunchTemplateParameters{JobName: "a", Parameters: parameters}))
		}
		f.assertAPIError(launch("gs://b/old", nil), 400, "input: Missing required parameter")
		f.assertEqual(strings.Contains(launch("gs://b/old", stringMap{"input": "secret"}).Error(), "secret"), false)
		f.AddScript(simulator.Script{EchoParameters: true})
		f.assertAPIError(launch("gs://b/old", stringMap{"input": "secret"}), 400, "regex '^gs://.+$': secret")
		f.requireNoError(launch("gs://b/old", stringMap{"input": "gs://b/in"}))
		f.assertAPIError(launch(streamingTemplate, stringMap{"other": "x"}), 400, "Found unexpected parameters: ['other']")
		f.assertAPIError(launch(flexTemplate, nil), 400, "Invalid template file")
		f.requireNoError(launch(batchTemplate, stringMap{"other": "x"}))
		f.requireNoError(launch("gs://example-templates-us-central1/orders", stringMap{"hidden": "x"}))
	})
}

func TestLaunch_ValidateOnlyCreatesNoJob(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.assertEqual(f.requireResponse("POST", regionalPath+"templates:launch?validateOnly=true&gcsPath="+batchTemplate, `{"jobName": "a"}`),
			"{}")
		f.assertEqual(len(f.Jobs()), 0)
	})
}

func TestLaunch_FlexMergesParametersAndDefaultEnvironment(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{
			JobName: "a", Parameters: stringMap{"maxNumWorkers": "4", "usePublicIps": "false"},
			ContainerSpec: &dataflow.ContainerSpec{Image: "stream", DefaultEnvironment: &flexEnv{MaxWorkers: 9, MachineType: "n2"}},
		}))
		job := f.getJob(id, "DESCRIPTION")
		pool := job.Environment.WorkerPools[0]
		f.assertEqual([]any{job.Type, pool.AutoscalingSettings.MaxNumWorkers, pool.IpConfiguration, pool.MachineType},
			[]any{"JOB_TYPE_STREAMING", int64(4), "WORKER_IP_PRIVATE", "n2"})
	})
}

func TestCreate_ReturnsExistingJobOrReplacesIt(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		create := func(extra string) string {
			return f.requireResponse("POST", regionalPath+"jobs?$alt=json%3Benum-encoding=int", `{"name": "a", "type": 2, `+extra+`, "environment": {
				"workerPools": [{"teardownPolicy": 1, "autoscalingSettings": {"maxNumWorkers": "3"}}],
				"sdkPipelineOptions": {"options": {"topic": "sales", "shards": 2, "unset": null}}}}`)
		}
		create(`"clientRequestId": "first"`)
		f.assertContains(create(`"clientRequestId": "second"`), `"clientRequestId":"first"`)
		first := f.Jobs()[0]
		f.assertEqual([]any{first.Streaming, first.MaxWorkers, first.Parameters},
			[]any{true, int64(3), stringMap{"topic": "sales", "shards": "2"}})
		for range 2 {
			create(`"clientRequestId": "third", "replaceJobId": "` + first.ID + `"`)
		}
		f.assertEqual(len(f.Jobs()), 2)
		f.assertState(first.ID, "UPDATED")
	})
}

func TestTemplateGet_ReportsErrorsInStatus(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.PutTemplate("gs://b/python", simulator.Template{SDK: "PYTHON", Parameters: []simulator.Parameter{{Name: "input"}}})
		found, err := f.api.Templates.Get(project, region).GcsPath("gs://b/python").Do()
		f.requireNoError(err)
		f.assertEqual([]string{found.TemplateType, found.RuntimeMetadata.SdkInfo.Language, found.Metadata.Parameters[0].Name},
			[]string{"LEGACY", "PYTHON", "input"})
		absent, err := f.api.Templates.Get(project, region).GcsPath("gs://b/absent").Do()
		f.requireNoError(err)
		f.assertEqual(absent.Status.Code, int64(5))
	})
}

func TestQuota_LimitsRateAndJobs(t *testing.T) {
	runSimulation(t, config{RateQuota: 2, JobQuota: 1}, func(f fixture) {
		id := f.startStreamingJob()
		f.assertAPIError(getError(f.launchBatchJob("a")), 400, "jobs-per-project quota")
		f.requireNoError(f.requestState(id, "CANCELLED"))
		f.assertAPIError(getError(f.launchBatchJob("a")), 429, "Quota exceeded")
		time.Sleep(time.Minute)
		f.requireNoError(getError(f.launchBatchJob("a")))
	})
}

func TestQuota_LimitsUpdatesAndReadsSeparately(t *testing.T) {
	runSimulation(t, config{UpdateQuota: 2, MonitoringQuota: 1}, func(f fixture) {
		id := f.startStreamingJob()
		f.requireNoError(f.scaleJob(id, "max_num_workers", dataflow.RuntimeUpdatableParams{MaxNumWorkers: 9}))
		f.assertAPIError(f.requestState(id, "PAUSING"), 400, "not pausable")
		f.assertAPIError(f.requestState(id, "DRAINED"), 429, "Job update requests")
		f.assertState(id, "RUNNING")
		f.assertAPIError(getError(f.api.Jobs.GetMetrics(project, region, id).Do()), 429, "Monitoring requests")
	})
}

func TestLaunch_ReportsImageOfStoredAndInlineSpec(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.PutTemplate(flexTemplate, simulator.Template{Flex: true, Image: "stream:2"})
		stored := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "a"}))
		inline := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{
			JobName: "a", Update: true, ContainerSpec: &dataflow.ContainerSpec{Image: "stream:1"},
		}))
		f.assertEqual([]string{f.inspectJob(stored).Image, f.inspectJob(inline).Image}, []string{"stream:2", "stream:1"})
	})
}

func TestLaunch_FlexRSExperimentsQueueTheJob(t *testing.T) {
	runSimulation(t, minuteStates, func(f fixture) {
		env := &dataflow.RuntimeEnvironment{
			AdditionalExperiments: []string{"flexible_resource_scheduling", "shuffle_mode=service", "delayed_launch"},
		}
		f.assertState(f.requireJobID(f.launchClassic(batchTemplate, dataflow.LaunchTemplateParameters{JobName: "a", Environment: env})), "QUEUED")
	})
}
