//go:build unix

package programs_test

import (
	"os/signal"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestSIGTERM_ToProcessGroupKeepsJob(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.AddScript(simulator.Script{HoldStart: true})
	config := acctest.FormatTemplateJob("beam_dataflow_job", "orders", acctest.ClassicStreaming)
	// The program fails only if SIGTERM has its default action.
	withChild := config + acctest.FormatBlock("resource", "beam_pipeline_job", "child", python, `command = ["sh", "-c", "kill -TERM $$"]`)

	result := fixture.ApplyUntil(t, withChild, acctest.NewGroupSignal(syscall.SIGTERM), func() bool {
		return fixture.Sim.CountCalls(simulator.OpGet) > 8
	})

	acctest.AssertContains(t, result.Output, "The next apply continues with it", "signal: terminated")
	acctest.AssertEqual[any](t, "job_id", readAttributes(t, fixture)["beam_dataflow_job.orders"]["job_id"], fixture.Sim.Jobs()[0].ID)
	fixture.Sim.ReleaseJob("")
	fixture.Apply(t, config)
	fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING")
}

func TestCLIExit_KillsProviderAndPrograms(t *testing.T) {
	t.Parallel()
	for number, newSignal := range map[syscall.Signal]func(syscall.Signal) *acctest.Signal{
		syscall.SIGHUP: acctest.NewGroupSignal, syscall.SIGKILL: acctest.NewProcessSignal,
	} {
		if number == syscall.SIGHUP && signal.Ignored(number) {
			continue // nohup
		}
		fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "fork hang")

		fixture.ApplyUntil(t, program.formatResource(python), newSignal(number), func() bool { return len(program.listRuns(t)) == 2 })

		runs := program.listRuns(t)
		for _, pid := range []int{runs[0].ParentPID, runs[0].PID, runs[1].PID} {
			acctest.WaitUntil(t, "the provider and the programs to exit after "+number.String(), func() bool { return !isRunning(pid) })
		}
	}
}

func TestCLIKill_NextApplyContinuesWithJob(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.AddScript(simulator.Script{HoldRun: true, Times: 1})
	config := acctest.FormatTemplateJob("beam_dataflow_job", "orders", acctest.ClassicBatch, `wait_until = "done"`,
		`temp_location = "gs://example-bucket/tmp"`)

	// The provider outlives the CLI, and sees its context cancelled as after Ctrl-C.
	fixture.ApplyUntil(t, config, acctest.NewProcessSignal(syscall.SIGKILL), func() bool {
		return fixture.Sim.CountCalls(simulator.OpGet) > 1
	})
	fixture.Sim.ReleaseJob("")

	acctest.AssertContains(t, fixture.Apply(t, config), "continues from an earlier apply")
	fixture.Sim.ExpectJobsNamed(t, "orders", "DONE")
}
