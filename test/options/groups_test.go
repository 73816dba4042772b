package options_test

import (
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	typedOptions = `
		service_options = {
			network_tags       = ["web", "etl"]
			secure_tags        = { "tagKeys/1" = "tagValues/2" }
			worker_accelerator = { type = "nvidia-l4", count = 2, driver_version = "latest" }
			enable_lineage     = false
		}`
	rawOptions = `
		additional_experiments   = ["use_network_tags=etl;web", "enable_lineage=false"]
		dataflow_service_options = [
			"use_vm_tags=tagKeys/1:tagValues/2", "worker_accelerator=type:nvidia-l4;count:2;install-nvidia-driver:latest",
		]`
	typedFlags = `
		bigquery    = { use_storage_write_api = true }
		sdk_options = { worker_log_level_overrides = { "a.b" = "DEBUG" } }`
	rawFlags = `
		parameters                  = { useStorageWriteApi = true }
		additional_pipeline_options = ["workerLogLevelOverrides={\"a.b\":\"DEBUG\"}"]`
)

func TestGroups_LaunchMoveAndReplace(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	formatConfig := func(items, flags string) string {
		return acctest.FormatTemplateJob(classic, "classic", acctest.ClassicStreaming, items) +
			acctest.FormatTemplateJob(flex, "flex", acctest.FlexStreaming, items, flags)
	}
	const first = `"enable_lineage=false", "use_network_tags=etl;web"`
	const last = `"use_vm_tags=tagKeys/1:tagValues/2", "worker_accelerator=type:nvidia-l4;count:2;install-nvidia-driver:latest"`

	f.Apply(t, formatConfig(typedOptions, typedFlags))
	f.Apply(t, formatConfig(rawOptions, rawFlags))

	assertLaunches(t, f.Sim, "classic", `{"environment": {"additionalExperiments": [`+first+`, `+last+`]}}`)
	assertLaunches(t, f.Sim, "flex", `{"environment": {"additionalExperiments": [`+first+
		`, "use_network_tags_for_flex_templates=etl;web", `+last+`],
		"additionalPipelineOptions": ["useStorageWriteApi=true", "workerLogLevelOverrides={\"a.b\":\"DEBUG\"}"]}}`)

	// Terraform rejects a replacement whose path is absent from both the state and the plan.
	f.Apply(t, formatConfig(`additional_experiments = ["requires_high_availability"]`, ""))
	f.Apply(t, formatConfig(`service_options = { enable_secure_boot = true }`, ""))

	f.Sim.ExpectJobsNamed(t, "classic", "DRAINED", "DRAINED", "RUNNING")
	f.Sim.ExpectJobsNamed(t, "flex", "DRAINED", "DRAINED", "RUNNING")
}

func TestGroups_ImportReadsThemBack(t *testing.T) {
	t.Parallel()
	original := acctest.NewCLIFixture(t, simulator.Config{})
	imported := original.Sim.NewCLIFixture(t)
	config := acctest.FormatTemplateJob(flex, "orders", acctest.FlexStreaming, typedOptions, typedFlags)
	original.Apply(t, config)

	imported.Write(t, config)
	imported.Run(t, "import", flex+".orders", "orders")

	actual, expected := imported.GetResource(t, flex+".orders").AttributeValues, original.GetResource(t, flex+".orders").AttributeValues
	for _, group := range []string{"service_options", "bigquery", "sdk_options"} {
		acctest.AssertEqual(t, group, actual[group], expected[group])
	}
	imported.Apply(t, config)
	imported.Sim.ExpectJobs(t, "RUNNING")
}

func TestGroups_UnknownAtPlan(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	formatConfig := func(count string) string {
		return `resource "terraform_data" "late" { input = { worker_accelerator = { type = "nvidia-l4", count = ` + count + ` } } }` + "\n" +
			acctest.FormatTemplateJob(flex, "group", acctest.FlexStreaming, "service_options = terraform_data.late.output") +
			acctest.FormatTemplateJob(flex, "field", acctest.FlexStreaming,
				`service_options = { worker_accelerator = { type = "nvidia-l4", count = terraform_data.late.output.worker_accelerator.count } }`)
	}

	f.Apply(t, formatConfig("1"))
	f.Apply(t, formatConfig("2"))

	for _, name := range []string{"group", "field"} {
		acctest.AssertContains(t, string(f.Sim.ExpectJobsNamed(t, name, "UPDATED", "RUNNING").Request), "type:nvidia-l4;count:2;")
	}
}

func TestGroups_ErrorPointsAtMember(t *testing.T) {
	t.Parallel()
	workspace := acctest.NewWorkspace(t)
	acctest.WriteFile(t, filepath.Join(workspace.Dir, "main.tf"), acctest.FormatTemplateJob(flex, "orders", acctest.FlexStreaming,
		"service_options = {", "enable_lineage = true", `max_pause_duration = "30d"`, "}"))

	acctest.AssertContains(t, workspace.RunExpectingError(t, "validate"),
		"service_options.max_pause_duration must be a whole number of hours or days", `max_pause_duration = "30d"`)
}

func TestLaunch_SendsDeclaredParametersByName(t *testing.T) {
	t.Parallel()
	const spec = "gs://example-bucket/trial.json"
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.Sim.PutTemplate(spec, simulator.Template{
		Flex: true, Streaming: true, SDK: "PYTHON", Parameters: []simulator.Parameter{{Name: "experiment"}, {Name: "sdk_container_image"}},
	})

	f.Apply(t, acctest.FormatTemplateJob(flex, "trial", spec,
		`parameters = { experiment = "trial-7" }`, `sdk_container_image = "example.com/worker:1"`))

	assertLaunches(t, f.Sim, "trial", `{"parameters": {"experiment": "trial-7", "sdk_container_image": "example.com/worker:1"}}`)
}

func TestPipelineOptions_RendersGroupsAndReservedFlags(t *testing.T) {
	t.Parallel()
	workspace := acctest.NewWorkspace(t)

	workspace.Apply(t, acctest.FormatBlock("data", "beam_pipeline_options", "flink", `sdk = "python"`, `runner = "flink"`,
		`impersonate_service_account = "etl@example.com"`, `flink = { attached_mode = false, operator_chaining = true, object_reuse = true }`))

	acctest.AssertEqual[any](t, "args", workspace.GetResource(t, "data.beam_pipeline_options.flink").AttributeValues["args"],
		[]any{"--runner=FlinkRunner", "--attached_mode", "--object_reuse", "--impersonate_service_account=etl@example.com"})
}
