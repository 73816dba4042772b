package live_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const streamingJob = "beam_flex_template_job.test"

// formatGeneratorJob returns a job from Google's Flex template that generates messages. Its Cloud Storage sink
// needs no topic or table, and a new filePrefix does not change the graph, so an update is compatible.
func (env testEnvironment) formatGeneratorJob(label string, maxWorkers int, filePrefix string) string {
	return fmt.Sprintf(`
resource "beam_flex_template_job" %q {
  name                    = %q
  container_spec_gcs_path = %q
  temp_location           = "%[4]s/temp"
  staging_location        = "%[4]s/staging"
  enable_streaming_engine = true
  max_workers             = %d
  %s

  parameters = {
    qps                  = 1
    schemaTemplate       = "GAME_EVENT"
    sinkType             = "GCS"
    outputDirectory      = "%[4]s/events/"
    outputFilenamePrefix = %[7]q
    numShards            = 1
  }

  timeouts {
    create = "30m"
    update = "30m"
    delete = "30m"
  }
}
`, label, env.name, env.getGoogleTemplatePath("flex/Streaming_Data_Generator"), env.getDirectory(), maxWorkers,
		env.workerAttributes, filePrefix)
}

// One pipeline goes through every step, since each launch takes minutes.
func TestAccFlexJob_StreamingLifecycle(t *testing.T) {
	t.Parallel()
	env := newTestEnvironment(t)
	var first, second string
	inPlace := resource.ConfigPlanChecks{
		PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(streamingJob, plancheck.ResourceActionUpdate)},
	}
	updated := env.provider + env.formatGeneratorJob("test", 3, "second-")
	const (
		removedBlock = `
removed {
  from = beam_flex_template_job.test
  lifecycle { destroy = false }
}`
		snapshot = `
resource "beam_dataflow_snapshot" "test" {
  job_name        = beam_flex_template_job.test.name
  ttl             = "2h"
  deletion_policy = "DELETE"
  timeouts { create = "30m" }
}`
	)
	importBlock := fmt.Sprintf("import {\nto = %s\nid = \"%s/%s/%s\"\n}\n", streamingJob, env.project, env.region, env.name)

	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{
		{ // Launch.
			Config: env.provider + env.formatGeneratorJob("test", 2, "first-"),
			Check: withJobID(streamingJob, func(id string) {
				first = id
				env.expectState(t, first, "JOB_STATE_RUNNING")
			}),
		},
		{ // Scale in flight.
			Config: env.provider + env.formatGeneratorJob("test", 3, "first-"), ConfigPlanChecks: inPlace,
			Check: withJobID(streamingJob, func(id string) {
				if live := env.getJob(t, id).RuntimeUpdatableParams; id != first || live == nil || live.MaxNumWorkers != 3 {
					t.Errorf("expected job %s with at most 3 workers, got job %s with %+v", first, id, live)
				}
			}),
		},
		{ // Update by name.
			Config: updated, ConfigPlanChecks: inPlace,
			Check: withJobID(streamingJob, func(id string) {
				second = id
				env.expectState(t, second, "JOB_STATE_RUNNING")
				if replaced := env.getJob(t, second).ReplaceJobId; replaced != first {
					t.Errorf("job %s replaced %q, expected %s", second, replaced, first)
				}
			}),
		},
		{ // Another resource cannot take the name.
			Config: updated + env.formatGeneratorJob("duplicate", 2, "duplicate-"), ExpectError: regexp.MustCompile(`import\s+{`),
		},
		{Config: env.provider + removedBlock},
		{ // Import leaves the job running.
			Config: updated + importBlock,
			Check:  resource.TestCheckResourceAttrPtr(streamingJob, "job_id", &second),
		},
		{
			Config: updated + snapshot,
			Check: resource.ComposeAggregateTestCheckFunc(
				resource.TestCheckResourceAttr("beam_dataflow_snapshot.test", "state", "READY"),
				resource.TestCheckResourceAttrPtr("beam_dataflow_snapshot.test", "source_job_id", &second),
			),
		},
	}})

	env.expectState(t, first, "JOB_STATE_UPDATED")
	env.expectState(t, second, "JOB_STATE_DRAINED")
}
