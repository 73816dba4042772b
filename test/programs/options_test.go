//go:build unix

package programs_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func formatPipelineOptions(label string, lines ...string) string {
	return acctest.FormatBlock("data", "beam_pipeline_options", label, lines...)
}

func TestPipelineOptions_RendersFlagsForEachSDK(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{}, `default_labels = { team = "data" }`)
	const shared = `
		runner           = "dataflow"
		name             = "orders"
		update           = true
		worker_zone      = "europe-west1-b"
		staging_location = "gs://example-bucket/staging"
		ip_configuration = "WORKER_IP_PRIVATE"
		additional_experiments = ["one", "two"]
		parameters       = { query = "a, b" }`

	fixture.Apply(t, formatPipelineOptions("local", python)+formatPipelineOptions("python", python, shared)+
		formatPipelineOptions("java", `sdk = "java"`, shared)+formatPipelineOptions("go", `sdk = "go"`, shared))

	const labels = `--labels={"team":"data"}`
	for label, expected := range map[string][]string{
		"local": {"--runner=DirectRunner"},
		"python": {
			"--job_name=orders", "--project=example-project", "--region=europe-west1", "--runner=DataflowRunner", "--worker_zone=europe-west1-b",
			"--staging_location=gs://example-bucket/staging", "--no_use_public_ips", "--streaming", labels,
			"--experiments=one", "--experiments=two", "--update", "--query=a, b",
		},
		"java": {
			"--jobName=orders", "--project=example-project", "--region=europe-west1", "--runner=DataflowRunner", "--workerZone=europe-west1-b",
			"--stagingLocation=gs://example-bucket/staging", "--usePublicIps=false", labels, "--experiments=one,two", "--update=true",
			"--query=a, b",
		},
		"go": {
			"--job_name=orders", "--project=example-project", "--region=europe-west1", "--runner=dataflow", "--worker_zone=europe-west1-b",
			"--staging_location=gs://example-bucket/staging", "--no_use_public_ips", labels, "--experiments=one,two", "--update=true",
			"--query=a, b",
		},
	} {
		acctest.AssertEqual(t, label, toStrings(readAttributes(t, fixture)["data.beam_pipeline_options."+label]["args"]), expected)
	}
	acctest.AssertEqual(t, "calls", len(fixture.Sim.Calls()), 0)
}

func TestPipelineOptions_RejectsInvalidConfig(t *testing.T) {
	t.Parallel()
	fixture := &acctest.CLIFixture{Workspace: acctest.NewWorkspace(t)}

	acctest.AssertContains(t, fixture.ApplyExpectingError(t, formatPipelineOptions("unsupported", `sdk = "go"`, `setup_file = "setup.py"`)+
		formatPipelineOptions("no-name", batch, "update = true")+
		formatPipelineOptions("mapping", batch, `transform_name_mapping = { Old = "New" }`)+
		formatPipelineOptions("both", streaming, `name = "orders"`, "update = true", `create_from_snapshot = "one"`)),
		"The Go SDK has no setup_file option", "update needs the name of the running job",
		"transform_name_mapping needs update = true", "create_from_snapshot cannot be set together with update")

	acctest.AssertContains(t, fixture.ApplyExpectingError(t, formatPipelineOptions("no-project", batch)), "Project is not set")
	acctest.AssertContains(t, fixture.ApplyExpectingError(t, `resource "terraform_data" "late" { input = 9 }`+"\n"+
		formatPipelineOptions("late", python, "max_workers = 2", "num_workers = terraform_data.late.output")),
		"num_workers must be at most max_workers")
}
