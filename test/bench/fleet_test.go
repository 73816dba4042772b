//go:build bench && linux

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// kind is one of the three job resources.
type kind struct {
	name, resource string
	// templateAttribute and template are empty for a program.
	templateAttribute, template string
}

var (
	classic = kind{"classic", "beam_dataflow_job", "template_gcs_path", acctest.ClassicStreaming}
	flex    = kind{"flex", "beam_flex_template_job", "container_spec_gcs_path", acctest.FlexStreaming}
	program = kind{name: "program", resource: "beam_pipeline_job"}
)

// fleet is a configuration of streaming jobs that differ only in name. Each has a block of its own,
// as validate would look at a block with count only once.
type fleet struct {
	kind
	jobs, parameters, maxWorkers int
	// revision is the value of every parameter.
	revision string
}

func parameterName(i int) string { return fmt.Sprintf("parameter%d", i) }

// publishTemplate declares every parameter, with a pattern, so that a plan has them to check.
func (f fleet) publishTemplate(s *service) {
	if f.kind == program {
		return
	}
	declared := make([]simulator.Parameter, f.parameters)
	for i := range declared {
		declared[i] = simulator.Parameter{Name: parameterName(i), Regexes: []string{"^[a-z]+$"}}
	}
	s.PutTemplate(f.template, simulator.Template{Flex: f.kind == flex, Streaming: true, Parameters: declared})
}

func (f fleet) formatConfig(s *service) string {
	source := fmt.Sprintf("%s = %q\n  enable_streaming_engine = true", f.templateAttribute, f.template)
	if f.kind == program {
		source = formatProgramAttributes("go") + "\n  runner = \"dataflow\"\n  staging_location = \"gs://example-bucket/staging\""
	}
	parameters := joinLines(f.parameters, func(i int) string { return fmt.Sprintf("    %s = %q", parameterName(i), f.revision) })
	return s.Provider() + joinLines(f.jobs, func(i int) string {
		return fmt.Sprintf(`
resource %q "job-%d" {
  name          = "job-%[2]d"
  temp_location = "gs://example-bucket/tmp"
  max_workers   = %d
  %s
  parameters = {
%s  }
}`, f.resource, i, f.maxWorkers, source, parameters)
	})
}

// expectRunning fails the test unless every job of the fleet runs as configured and was launched launches
// times.
func (f fleet) expectRunning(t *testing.T, s *service, launches int) {
	t.Helper()
	s.expectJobs(t, f.jobs*launches, "launched", func(simulator.Job) bool { return true })
	s.expectJobs(t, f.jobs, "running as configured", func(job simulator.Job) bool {
		return hasState("RUNNING")(job) && job.MaxWorkers == int64(f.maxWorkers) && job.Parameters[parameterName(f.parameters-1)] == f.revision
	})
}

func joinLines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}
