package live_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const (
	batchJob = "beam_dataflow_job.test"
	kingLear = "gs://dataflow-samples/shakespeare/kinglear.txt"
)

// formatWordCountJob returns a job from Google's classic batch template, whose input parameter is inputFile.
func (env testEnvironment) formatWordCountJob(inputParameter, input string) string {
	return env.provider + fmt.Sprintf(`
resource "beam_dataflow_job" "test" {
  name              = %q
  template_gcs_path = %q
  temp_location     = "%[3]s/temp"
  max_workers       = 1
  parameters        = { %s = %q, output = "%[3]s/counts" }
  wait_until        = "done"
  %[6]s

  timeouts {
    create = "30m"
  }
}
`, env.name, env.getGoogleTemplatePath("Word_Count"), env.getDirectory(), inputParameter, input, env.workerAttributes)
}

func TestAccClassicJob_BatchRunsOnce(t *testing.T) {
	t.Parallel()
	env := newTestEnvironment(t)
	const dataSources = `
data "beam_dataflow_jobs" "test" { name = beam_dataflow_job.test.name }
data "beam_template" "test" { gcs_path = beam_dataflow_job.test.template_gcs_path }
`
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{
		{
			Config:      env.formatWordCountJob("inputFiles", kingLear),
			PlanOnly:    true,
			ExpectError: regexp.MustCompile(`Did\s+you\s+mean\s+"inputFile"`),
		},
		{
			Config: env.formatWordCountJob("inputFile", kingLear),
			Check: resource.ComposeAggregateTestCheckFunc(
				resource.TestCheckResourceAttr(batchJob, "type", "JOB_TYPE_BATCH"),
				withJobID(batchJob, func(id string) { env.expectState(t, id, "JOB_STATE_DONE") }),
			),
		},
		{
			Config: env.formatWordCountJob("inputFile", kingLear) + dataSources,
			Check: resource.ComposeAggregateTestCheckFunc(
				resource.TestCheckResourceAttr("data.beam_dataflow_jobs.test", "jobs.#", "1"),
				resource.TestCheckResourceAttrPair("data.beam_dataflow_jobs.test", "jobs.0.job_id", batchJob, "job_id"),
				resource.TestCheckResourceAttr("data.beam_template.test", "kind", "classic"),
				resource.TestCheckResourceAttr("data.beam_template.test", "sdk", "java"),
			),
		},
	}})
}

func TestAccClassicJob_FailureIncludesJobError(t *testing.T) {
	t.Parallel()
	env := newTestEnvironment(t)
	absent := env.getDirectory() + "/absent.txt"
	env.scriptFailure("java.io.FileNotFoundException: No files matched spec: " + absent)

	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{{
		Config: env.formatWordCountJob("inputFile", absent), ExpectError: regexp.MustCompile(`No\s+files\s+matched\s+spec`),
	}}})
}

func withJobID(address string, use func(id string)) resource.TestCheckFunc {
	return resource.TestCheckResourceAttrWith(address, "job_id", func(id string) error {
		use(id)
		return nil
	})
}
