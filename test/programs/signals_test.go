//go:build unix

package programs_test

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// applyAndSignal sends number once isReady returns true, to the CLI's process group or to the CLI alone.
func (fixture testFixture) applyAndSignal(t *testing.T, number syscall.Signal, toGroup bool, isReady func() bool) acctest.Result {
	t.Helper()
	return fixture.RunJSON(t, &acctest.Watcher{
		ListPending: func() []string { return map[bool][]string{false: {"the time to send the signal"}}[isReady()] },
		Signal: &acctest.Signal{ProcessAttributes: &syscall.SysProcAttr{Setpgid: true}, Send: func(cli *os.Process) error {
			if toGroup {
				return syscall.Kill(-cli.Pid, number)
			}
			return cli.Signal(number)
		}},
	}, "apply", "-auto-approve")
}

func TestSIGTERM_ToProcessGroupKeepsJob(t *testing.T) {
	t.Parallel()
	fixture := newTestFixture(t, simulator.Config{})
	fixture.sim.AddScript(simulator.Script{HoldStart: true})
	config := acctest.FormatTemplateJob("beam_dataflow_job", "orders", acctest.ClassicStreaming)
	// The program fails only if SIGTERM has its default action.
	fixture.Write(t, config+acctest.FormatBlock("resource", "beam_pipeline_job", "child", python, `command = ["sh", "-c", "kill -TERM $$"]`))

	result := fixture.applyAndSignal(t, syscall.SIGTERM, true, func() bool { return fixture.sim.CountCalls(simulator.OpGet) > 8 })

	acctest.AssertContains(t, result.Output, "The next apply continues with it", "signal: terminated")
	acctest.AssertEqual[any](t, "job_id", fixture.readAttributes(t)["beam_dataflow_job.orders"]["job_id"], fixture.sim.Jobs()[0].ID)
	fixture.sim.ReleaseJob("")
	fixture.Apply(t, config)
	fixture.sim.ExpectJobsNamed(t, "orders", "RUNNING")
}

func TestCLIExit_KillsProviderAndPrograms(t *testing.T) {
	t.Parallel()
	for number, toGroup := range map[syscall.Signal]bool{syscall.SIGHUP: true, syscall.SIGKILL: false} {
		if number == syscall.SIGHUP && signal.Ignored(number) {
			continue // nohup
		}
		fixture, program := newTestFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "fork hang")
		fixture.Write(t, program.formatResource(python))

		fixture.applyAndSignal(t, number, toGroup, func() bool { return len(program.listRuns(t)) == 2 })

		runs := program.listRuns(t)
		for _, pid := range []int{runs[0].ParentPID, runs[0].PID, runs[1].PID} {
			waitUntil(t, "the provider and the programs to exit after "+number.String(), func() bool { return !isRunning(pid) })
		}
	}
}

func TestCLIKill_NextApplyContinuesWithJob(t *testing.T) {
	t.Parallel()
	fixture := newTestFixture(t, simulator.Config{})
	fixture.sim.AddScript(simulator.Script{HoldRun: true, Times: 1})
	config := acctest.FormatTemplateJob("beam_dataflow_job", "orders", acctest.ClassicBatch, `wait_until = "done"`, `temp_location = "gs://example-bucket/tmp"`)
	fixture.Write(t, config)

	// The provider outlives the CLI, and sees its context cancelled as after Ctrl-C.
	fixture.applyAndSignal(t, syscall.SIGKILL, false, func() bool { return fixture.sim.CountCalls(simulator.OpGet) > 1 })
	fixture.sim.ReleaseJob("")

	acctest.AssertContains(t, fixture.Apply(t, config), "continues from an earlier apply")
	fixture.sim.ExpectJobsNamed(t, "orders", "DONE")
}
