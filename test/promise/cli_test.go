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
		jobs = append(jobs, cliJob{kind.resourceType, prefix + "-" + kind.name, isBatch, []string{fmt.Sprintf("%s = %q", acctest.TemplateAttribute[kind.resourceType], path)}})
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
	return acctest.FormatBlock("resource", j.resourceType, j.name, slices.Concat(j.sourceLines, lines, []string{fmt.Sprintf("name = %q", j.name)})...)
}

func formatBlocks(jobs []cliJob, lines ...string) (blocks string) {
	for _, job := range jobs {
		blocks += job.formatBlock(lines...)
	}
	return blocks
}

// cliFixture is a workspace and the simulator that its provider calls.
type cliFixture struct {
	*testing.T
	cli acctest.Workspace
	sim *acctest.Service
}

func newCLIFixture(t *testing.T) *cliFixture {
	t.Helper()
	t.Parallel()
	return &cliFixture{t, acctest.NewWorkspace(t), acctest.NewService(t, simulator.Config{})}
}

func (f *cliFixture) write(blocks string) { f.cli.Write(f, f.sim.Provider()+blocks) }

func (f *cliFixture) run(subcommand string, args ...string) acctest.Result {
	f.Helper()
	return f.cli.RunJSON(f, nil, subcommand, args...)
}

// apply ends the test unless the apply succeeds and the next plan is empty.
func (f *cliFixture) apply(blocks string) {
	f.Helper()
	f.write(blocks)
	if result := f.run("apply", "-auto-approve"); result.Failed {
		f.Fatalf("the apply failed:\n%s", result.FormatErrors())
	}
	f.cli.ExpectEmptyPlan(f)
}

func (f *cliFixture) listJobs(name string) []simulator.Job {
	return slices.DeleteFunc(f.sim.Jobs(), func(job simulator.Job) bool { return job.Name != name })
}

// expectJobs checks the states of each resource's jobs, oldest first. "*" marks the job in state.
func (f *cliFixture) expectJobs(jobs []cliJob, expected string) {
	f.Helper()
	state := f.cli.ReadState(f)
	for _, job := range jobs {
		acctest.AssertEqual(f, "the jobs named "+job.name, formatJobs(f.listJobs(job.name), state[job.address()].Attributes["job_id"]), expected)
	}
}

// formatErrors returns the errors that have the job's address or name it in their summary.
func formatErrors(result acctest.Result, job cliJob) string {
	result.Diagnostics = slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d acctest.Diagnostic) bool {
		return d.Address != job.address() && !strings.Contains(d.Summary, `"`+job.name+`"`)
	})
	return result.FormatErrors()
}
