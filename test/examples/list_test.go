//go:build unix

package examples_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// listExamples maps each list example's directory to the template whose jobs it must find.
var listExamples = map[string]string{
	"list-resources/beam_dataflow_job":      acctest.ClassicStreaming,
	"list-resources/beam_flex_template_job": acctest.FlexStreaming,
}

func TestListExamples_FindJobsOfTheirKind(t *testing.T) {
	t.Parallel()
	for directory, template := range listExamples {
		t.Run(directory, func(t *testing.T) {
			t.Parallel()
			e := copyExample(t, directory)
			e.SkipBelowVersion(t, "1.14")
			e.launchExternalJob(t, simulator.ExternalLaunch{Name: "classic", Template: acctest.ClassicStreaming})
			e.launchExternalJob(t, simulator.ExternalLaunch{Name: "flex", Template: acctest.FlexStreaming})

			output := e.Run(t, "query")

			for _, job := range e.Sim.Jobs() {
				acctest.AssertEqual(t, job.Name+" is listed", strings.Contains(output, job.ID), job.Template == template)
			}
		})
	}
}
