//go:build unix

package promise_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// cliJob is a resource whose label is also its job's name.
type cliJob struct {
	resourceType, name string
	isBatch            bool
	// sourceLines name the template or the program.
	sourceLines []string
}

// newCLIJobs returns a classic job, a Flex job and a program's job, in that order.
func newCLIJobs(prefix string, isBatch bool) (jobs []cliJob) {
	for _, kind := range templateKinds {
		path := map[bool]string{false: kind.streaming, true: kind.batch}[isBatch]
		jobs = append(jobs, cliJob{
			kind.resourceType, prefix + "-" + kind.name, isBatch,
			[]string{fmt.Sprintf("%s = %q", acctest.TemplateAttribute[kind.resourceType], path)},
		})
	}
	return append(jobs, newProgramJob(prefix+"-program", submitArgument, isBatch))
}

func newProgramJob(name, argument string, isBatch bool) cliJob {
	executable, _ := os.Executable()
	return cliJob{"beam_pipeline_job", name, isBatch, []string{
		fmt.Sprintf("command = [%q, %q]", executable, argument), `sdk = "python"`, `runner = "dataflow"`, fmt.Sprintf("streaming = %t", !isBatch),
	}}
}

func (j cliJob) address() string { return j.resourceType + "." + j.name }

func (j cliJob) formatBlock(lines ...string) string {
	return acctest.FormatBlock("resource", j.resourceType, j.name,
		slices.Concat(j.sourceLines, lines, []string{fmt.Sprintf("name = %q", j.name)})...)
}

func formatBlocks(jobs []cliJob, lines ...string) (blocks string) {
	for _, job := range jobs {
		blocks += job.formatBlock(lines...)
	}
	return blocks
}

// setUpCLITest calls t.Parallel, and returns a fixture that applies all resources concurrently.
func setUpCLITest(t *testing.T) *acctest.CLIFixture {
	t.Helper()
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.Env = append(f.Env, "TF_CLI_ARGS_apply=-parallelism=100")
	return f
}

// expectJobs checks the states of each resource's jobs, oldest first. "*" marks the job in state.
func expectJobs(t *testing.T, f *acctest.CLIFixture, jobs []cliJob, expected string) {
	t.Helper()
	state := f.ReadState(t)
	for _, job := range jobs {
		actual := acctest.FormatJobs(f.Sim.ListJobsNamed(job.name), state[job.address()].Attributes["job_id"], acctest.SummarizeState)
		acctest.AssertEqual(t, "the jobs named "+job.name, actual, expected)
	}
}

// formatErrors returns the errors that have the job's address or name it in their summary.
func formatErrors(result acctest.Result, job cliJob) string {
	result.Diagnostics = slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d acctest.Diagnostic) bool {
		return d.Address != job.address() && !strings.Contains(d.Summary, `"`+job.name+`"`)
	})
	return result.FormatErrors()
}
