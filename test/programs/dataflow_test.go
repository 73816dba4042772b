//go:build unix

package programs_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func formatMessageParameter(text string) string {
	return fmt.Sprintf("parameters = { message = %q }", text)
}

func TestDataflowProgram_LaunchScaleUpdateDrain(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}, `default_labels = { team = "data" }`),
		newFakeProgram(t, "orders", "submit")
	const mapping = `transform_name_mapping = { Old = "New" }`

	fixture.Apply(t, program.formatResource(streaming, mapping, formatMessageParameter("one"), "max_workers = 3"))
	first, launch := fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING"), program.requireRunCount(t, 1)
	acctest.AssertEqual(t, "job", []any{first.Project, first.Region, first.Labels["team"], first.MaxWorkers, first.Parameters["message"]},
		[]any{"example-project", "us-central1", "data", int64(3), "one"})
	acctest.AssertEqual(t, "flags", []string{launch.Flag("runner"), launch.Flag("update"), launch.Flag("transform_name_mapping")},
		[]string{"DataflowRunner", "", ""})

	fixture.Apply(t, program.formatResource(streaming, mapping, formatMessageParameter("one"), "max_workers = 8"))
	acctest.AssertEqual(t, "max_workers", fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING").MaxWorkers, 8)
	program.requireRunCount(t, 1)

	fixture.Apply(t, program.formatResource(streaming, mapping, formatMessageParameter("two"), "max_workers = 5"))
	second := fixture.Sim.ExpectJobsNamed(t, "orders", "UPDATED", "RUNNING")
	acctest.AssertEqual(t, "replacement", []any{second.Replaces, second.MaxWorkers, second.Parameters["message"]},
		[]any{first.ID, int64(5), "two"})
	acctest.AssertEqual(t, "mapping", program.requireRunCount(t, 2).Flag("transform_name_mapping"), `{"Old":"New"}`)
	acctest.AssertEqual[any](t, "job_id", readAttributes(t, fixture)[program.address()]["job_id"], second.ID)

	fixture.Run(t, "destroy", "-auto-approve")
	fixture.Sim.ExpectJobsNamed(t, "orders", "UPDATED", "DRAINED")
}

func TestDataflowProgram_StopsProgramAfterWaitUntil(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.AddScript(simulator.Script{JobName: "submitted", HoldStart: true})
	fixture.Sim.AddScript(simulator.Script{JobName: "running", HoldRun: true})
	submitted, started, done := newFakeProgram(t, "submitted", "submit hang"), newFakeProgram(t, "running", "fork submit hang"),
		newFakeProgram(t, "done", "submit hang")
	withCleanup := newFakeProgram(t, "cleanup", "submit delay-exit")

	fixture.Apply(t, submitted.formatResource(batch, `wait_until = "submitted"`)+started.formatResource(batch)+
		done.formatResource(batch, `wait_until = "done"`)+
		withCleanup.formatResource(streaming, `timeouts { create = "1h" }`))

	fixture.Sim.ExpectJobsNamed(t, "submitted", "PENDING")
	fixture.Sim.ExpectJobsNamed(t, "running", "RUNNING")
	acctest.AssertEqual(t, "state", readAttributes(t, fixture)[done.address()]["state"], "JOB_STATE_DONE")
	acctest.AssertEqual(t, "stop requests", fixture.Sim.CountCalls(simulator.OpStop), 0)
	acctest.AssertEqual(t, "asynchronous", []string{
		submitted.requireRunCount(t, 1).Flag("no_wait_until_finish"), done.requireRunCount(t, 1).Flag("no_wait_until_finish"),
	}, []string{"true", ""})
	acctest.AssertEqual(t, "the program ran its cleanup", fileExists(filepath.Join(withCleanup.directory, "exit-marker")), true)
}

func TestDataflowProgram_UsesProviderCredentials(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{}, `billing_project = "payer"`, `user_project_override = true`)
	// Go sends no request for loopback to a proxy, so this one is never called.
	fixture.Env = append(fixture.Env, "http_proxy="+fixture.Sim.URL, "no_proxy=example.test")
	program := newFakeProgram(t, "orders", "submit")

	fixture.Apply(t, program.formatResource(streaming))

	calls := fixture.Sim.Calls()
	header := calls[slices.IndexFunc(calls, func(call simulator.Call) bool { return call.Op == simulator.OpLaunch })].Header
	acctest.AssertEqual(t, "identity", []string{header.Get("Authorization"), header.Get("X-Goog-User-Project")},
		[]string{"Bearer simulated", "payer"})
	actual := program.requireRunCount(t, 1)
	acctest.AssertEqual(t, "the file's mode", actual.CredentialsMode, 0o600)
	acctest.AssertEqual(t, "credentials directory exists", fileExists(filepath.Dir(actual.Env["GOOGLE_APPLICATION_CREDENTIALS"])), false)
	acctest.AssertEqual(t, "no_proxy", actual.Env["no_proxy"], "example.test,127.0.0.1,localhost")
}

func TestDataflowProgram_FindsOwnJobWithoutOutput(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{ListLag: 5 * time.Second}), newFakeProgram(t, "nightly", "submit")
	fixture.Sim.SetState(launchExternalJob(t, fixture, "nightly"), "CANCELLED")

	for night, states := range [][]string{{"CANCELLED", "DONE"}, {"CANCELLED", "DONE", "DONE"}} {
		fixture.Apply(t, program.formatResource(batch, `wait_until = "done"`, fmt.Sprintf("triggers = { night = %d }", night)))
		acctest.AssertEqual[any](t, "job_id", readAttributes(t, fixture)[program.address()]["job_id"],
			fixture.Sim.ExpectJobsNamed(t, "nightly", states...).ID)
	}
}

func TestDataflowProgram_WithNoJobLeavesNoStateOrProcess(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, Status: http.StatusForbidden, Message: "No permission to launch."})
	jobless, failing, refused := newFakeProgram(t, "jobless", "fork"), newFakeProgram(t, "failing", "fail"),
		newFakeProgram(t, "refused", "submit")
	hanging, missing := newFakeProgram(t, "hanging", "fork hang"), newFakeProgram(t, "missing", "")

	output := fixture.ApplyExpectingError(t, jobless.formatResource(batch)+failing.formatResource(batch)+refused.formatResource(batch)+
		hanging.formatResource(batch, `timeouts { create = "3s" }`)+missing.formatResource(batch, `working_directory = "absent"`))

	acctest.AssertContains(t, output,
		"The program exited without launching a job. It printed nothing. It must pass its arguments to Beam",
		"The program failed without launching a job: exit status 1. It printed: the pipeline has no sink",
		"No permission to launch.",
		`timeouts.create = "3s" expired before the program launched a job, so the program was terminated.`,
		`The working directory "absent" does not exist.`)
	acctest.AssertEqual(t, "resources in state", len(readAttributes(t, fixture)), 0)
	for _, program := range []fakeProgram{failing, refused} {
		acctest.AssertEqual(t, "credentials file exists", fileExists(program.requireRunCount(t, 1).Env["GOOGLE_APPLICATION_CREDENTIALS"]), false)
	}
}

func TestDataflowProgram_LaunchesOnceDespiteFaults(t *testing.T) {
	t.Parallel()
	fixture, config := acctest.NewCLIFixture(t, simulator.Config{}), ""
	cases := map[string]struct {
		fault simulator.Fault
		runs  int
	}{
		"lost-response": {simulator.Fault{After: true, Drop: true}, 1},
		"late-error":    {simulator.Fault{After: true, Status: http.StatusInternalServerError}, 1},
		"unavailable":   {simulator.Fault{Status: http.StatusServiceUnavailable}, 2},
		"throttled":     {simulator.Fault{Status: http.StatusTooManyRequests}, 2},
	}
	programs := map[string]fakeProgram{}
	for name, c := range cases {
		c.fault.Op, c.fault.JobName, c.fault.Times = simulator.OpLaunch, name, 1
		fixture.Sim.InjectFault(c.fault)
		programs[name] = newFakeProgram(t, name, "submit")
		config += programs[name].formatResource(streaming)
	}

	fixture.Apply(t, config)

	for name, c := range cases {
		programs[name].requireRunCount(t, c.runs)
		acctest.AssertEqual[any](t, name, readAttributes(t, fixture)[programs[name].address()]["job_id"],
			fixture.Sim.ExpectJobsNamed(t, name, "RUNNING").ID)
	}
}

func TestDataflowProgram_RejectsNameConflict(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	late, quick, blocked := newFakeProgram(t, "late", "submit"), newFakeProgram(t, "quick", "wait-for-file submit"),
		newFakeProgram(t, "blocked", "wait-for-file submit hang")
	conflictingJobIDs := []string{launchExternalJob(t, fixture, "late")}
	finish := fixture.StartApply(t, late.formatResource(streaming)+quick.formatResource(streaming)+blocked.formatResource(streaming))
	quick.waitForRuns(t, 1)
	blocked.waitForRuns(t, 1)
	// One jobs.list call is delayed, so that the quick program exits successfully before the provider sees the
	// conflicting job.
	fixture.Sim.InjectFault(simulator.Fault{Op: simulator.OpList, JobName: "quick", Times: 1, Delay: 20 * time.Second, After: true})
	acctest.WaitUntil(t, "a list to stall", func() bool {
		return slices.ContainsFunc(fixture.Sim.Calls(), func(call simulator.Call) bool { return call.JobName == "quick" && call.Status == 0 })
	})
	for _, program := range []fakeProgram{quick, blocked} {
		conflictingJobIDs = append(conflictingJobIDs, launchExternalJob(t, fixture, program.name))
		program.resume(t)
	}

	output, err := finish()

	acctest.AssertEqual(t, "failed", err != nil, true)
	acctest.AssertContains(t, output, "Another active job, "+conflictingJobIDs[0])
	for _, id := range conflictingJobIDs[1:] {
		acctest.AssertContains(t, output, "Job "+id+" appeared with the name")
	}
	for _, id := range conflictingJobIDs {
		acctest.AssertContains(t, output, `id = "example-project/us-central1/`+id+`"`)
	}
	acctest.AssertEqual(t, "runs despite a name conflict", len(late.listRuns(t)), 0)
	acctest.AssertEqual(t, "resources in state", len(readAttributes(t, fixture)), 0)
	acctest.AssertEqual(t, "jobs, all and active", []int{len(fixture.Sim.Jobs()), len(fixture.Sim.ListActiveJobs())}, []int{3, 3})
}

func TestDataflowProgram_FailedUpdateKeepsOldJob(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	refused, broken, relaunched := newFakeProgram(t, "refused", "submit"), newFakeProgram(t, "broken", "submit"),
		newFakeProgram(t, "relaunched", "submit")
	config := func(text string) string {
		return refused.formatResource(streaming, formatMessageParameter(text)) + broken.formatResource(streaming, formatMessageParameter(text)) +
			relaunched.formatResource(streaming, formatMessageParameter(text), `on_incompatible_update = "drain_and_relaunch"`)
	}
	fixture.Apply(t, config("one"))
	before := readAttributes(t, fixture)
	fixture.Sim.AddScript(simulator.Script{Incompatible: true})
	broken.steps = "fail"

	output := fixture.ApplyExpectingError(t, config("two"))

	acctest.AssertContains(t, output, `Unable to update job "refused"`, "not compatible with", `Unable to update job "broken"`,
		"the pipeline has no sink")
	fixture.Sim.ExpectJobsNamed(t, "refused", "RUNNING", "FAILED")
	fixture.Sim.ExpectJobsNamed(t, "broken", "RUNNING")
	fixture.Sim.ExpectJobsNamed(t, "relaunched", "DRAINED", "FAILED", "RUNNING")
	for _, program := range []fakeProgram{refused, broken} {
		acctest.AssertEqual(t, program.name, readAttributes(t, fixture)[program.address()], before[program.address()])
	}
}

func TestDataflowProgram_IsStoppedWhenUpdateTargetEnds(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "submit")
	fixture.Apply(t, program.formatResource(streaming))
	program.steps = "wait-for-file submit"
	finish := fixture.StartApply(t, program.formatResource(streaming))
	program.waitForRuns(t, 2)
	fixture.Sim.SetState(fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING").ID, "CANCELLED")
	program.resume(t)

	output, _ := finish()

	acctest.AssertContains(t, output, "The job ended, as cancelled, before the program could update it.")
	fixture.Apply(t, program.formatResource(streaming))
	fixture.Sim.ExpectJobsNamed(t, "orders", "CANCELLED", "RUNNING")
}

func TestDataflowProgram_InterruptStopsProgramButNotJob(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.AddScript(simulator.Script{HoldStart: true})
	launched, slow := newFakeProgram(t, "launched", "submit hang"), newFakeProgram(t, "slow", "wait-for-file submit")
	config := launched.formatResource(streaming) + slow.formatResource(streaming)
	finish := fixture.StartApply(t, config)
	slow.waitForRuns(t, 1)
	acctest.WaitUntil(t, "the launch", func() bool { return len(fixture.Sim.Jobs()) == 1 })

	output, _ := finish(os.Interrupt)

	acctest.AssertContains(t, output, `Job "launched" is not yet as configured`, "The run was interrupted before the program launched a job")
	acctest.AssertEqual(t, "programs that run", []bool{
		isRunning(launched.requireRunCount(t, 1).PID), isRunning(slow.requireRunCount(t, 1).PID),
	}, []bool{false, false})
	fixture.Sim.ExpectJobsNamed(t, "launched", "PENDING")

	fixture.Sim.ClearFaults()
	fixture.Sim.ReleaseJob("")
	slow.resume(t)
	fixture.Apply(t, config)
	launched.requireRunCount(t, 1)
	fixture.Sim.ExpectJobsNamed(t, "launched", "RUNNING")
	fixture.Sim.ExpectJobsNamed(t, "slow", "RUNNING")
}

func TestDataflowProgram_InterruptDuringLaunchKeepsJob(t *testing.T) {
	t.Parallel()
	// The job appears in jobs.list only after the interrupted run has stopped searching for it.
	fixture := acctest.NewCLIFixture(t, simulator.Config{ListLag: 12 * time.Second})
	proxied, independent := newFakeProgram(t, "proxied", "submit hang"), newFakeProgram(t, "independent", "submit hang")
	credentials := acctest.WriteFile(t, filepath.Join(fixture.Dir, "own.json"), fmt.Sprintf(
		`{"type": "external_account_authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c", "token_url": "%s/token"}`,
		fixture.Sim.URL))
	config := proxied.formatResource(streaming) + independent.formatResource(streaming,
		fmt.Sprintf("environment = { GOOGLE_APPLICATION_CREDENTIALS = %q }", credentials))
	finish := fixture.StartApply(t, config)
	acctest.WaitUntil(t, "the launches", func() bool { return len(fixture.Sim.Jobs()) == 2 })

	_, _ = finish(os.Interrupt)

	fixture.Apply(t, config)
	for _, program := range []fakeProgram{proxied, independent} {
		acctest.AssertEqual[any](t, "job_id", readAttributes(t, fixture)[program.address()]["job_id"],
			fixture.Sim.ExpectJobsNamed(t, program.name, "RUNNING").ID)
	}
}

func TestDataflowProgram_TimeoutStopsProgramButNotJob(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "submit hang")
	fixture.Sim.AddScript(simulator.Script{HoldStart: true})

	output := fixture.ApplyExpectingError(t, program.formatResource(streaming, `timeouts { create = "10s" }`))

	acctest.AssertContains(t, output, `timeouts.create = "10s" expired`, "an apply of the same launch continues with this job")
	acctest.AssertEqual[any](t, "job_id", readAttributes(t, fixture)[program.address()]["job_id"],
		fixture.Sim.ExpectJobsNamed(t, "orders", "PENDING").ID)
}

func TestDataflowProgram_ImportRunsNothing(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "submit")
	config := func(text string) string {
		return program.formatResource(streaming, formatMessageParameter(text), "max_workers = 3")
	}
	fixture.Apply(t, config("one"))
	fixture.Run(t, "state", "rm", program.address())

	output := fixture.Apply(t, config("one")+"import {\nto = beam_pipeline_job.orders\nid = \"orders\"\n}")

	acctest.AssertEqual(t, "imported", strings.Contains(output, "1 imported"), true)
	program.requireRunCount(t, 1)
	fixture.Apply(t, config("two"))
	fixture.Sim.ExpectJobsNamed(t, "orders", "UPDATED", "RUNNING")
}
