//go:build unix

package promise_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// phase is the point of an apply at which the signal arrives.
type phase struct {
	name    string
	isBatch bool
	// before and after are the extra attribute in the first and the second configuration, or absent.
	before, after string
	// oldScript holds the existing job, newScript the job that the apply launches, and fault a call.
	oldScript, newScript simulator.Script
	fault                *simulator.Fault
	// signalAt are the job states at the signal, and expected those after the next apply.
	signalAt, expected string
}

const (
	absent         = "absent"
	firstTriggers  = `triggers = { build = "1" }`
	secondTriggers = `triggers = { build = "2" }`
	// otherRegion needs a replacement of every kind of job.
	otherRegion = `region = "europe-west1"`
	untilDone   = `wait_until = "done"`
)

func listPhases() []phase {
	holdStart, holdRun, holdStop := simulator.Script{HoldStart: true}, simulator.Script{HoldRun: true},
		simulator.Script{HoldDrain: true, HoldCancel: true}
	holdResponse := &simulator.Fault{Op: simulator.OpLaunch, After: true, Delay: time.Hour, Times: 1}
	holdRunAndStop := simulator.Script{HoldRun: true, HoldCancel: true}
	return []phase{
		{name: "create-response", before: absent, newScript: holdStart, fault: holdResponse, signalAt: "starting", expected: "*running"},
		{name: "create-start", before: absent, newScript: holdStart, signalAt: "starting", expected: "*running"},
		{name: "create-batch", isBatch: true, before: absent, after: untilDone, newScript: holdRun, signalAt: "running", expected: "*done"},
		{
			name: "update-response", before: firstTriggers, after: secondTriggers, newScript: holdStart, fault: holdResponse,
			signalAt: "running starting", expected: "updated *running",
		},
		{
			name: "update-start", before: firstTriggers, after: secondTriggers, newScript: holdStart, signalAt: "running starting",
			expected: "updated *running",
		},
		{name: "replace-drain", after: otherRegion, oldScript: holdStop, signalAt: "draining", expected: "drained *running"},
		{name: "replace-start", after: otherRegion, newScript: holdStart, signalAt: "drained starting", expected: "drained *running"},
		{
			name: "rerun-batch", isBatch: true, before: untilDone, after: untilDone + "\n" + secondTriggers, newScript: holdRun,
			signalAt: "done running", expected: "done *done",
		},
		{name: "destroy-drain", after: absent, oldScript: holdStop, signalAt: "draining", expected: "drained"},
		{name: "destroy-batch", isBatch: true, after: absent, oldScript: holdRunAndStop, signalAt: "cancelling", expected: "cancelled"},
	}
}

func TestSignal_NextApplyConverges(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		signal syscall.Signal
		// usesBucket sets temp_location, and runs the next apply with an empty cache directory.
		usesBucket bool
	}{
		"SIGKILL": {syscall.SIGKILL, false}, "SIGKILL, then another machine": {syscall.SIGKILL, true}, "SIGTERM": {syscall.SIGTERM, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUpCLITest(t)
			f.Sim.SetStorageAccess(simulator.StorageCreateOnly)
			phases, before, after := listPhases(), "", ""
			formatPhase := func(phase phase, line string) string {
				if line == absent {
					return ""
				}
				if test.usesBucket {
					line += fmt.Sprintf("\ntemp_location = %q", tempLocation)
				}
				return formatBlocks(newCLIJobs(phase.name, phase.isBatch), line)
			}
			for _, phase := range phases {
				before, after = before+formatPhase(phase, phase.before), after+formatPhase(phase, phase.after)
				scriptJobs(f, phase, phase.oldScript, nil)
			}
			f.Apply(t, before)
			f.Sim.ClearFaults()
			for _, phase := range phases {
				scriptJobs(f, phase, phase.newScript, phase.fault)
			}

			f.Write(t, after)
			f.RunJSON(t, &acctest.Watcher{
				ListPending: func() []string { return listJobsBeforeSignal(f, phases) },
				Signal:      acctest.NewGroupSignal(test.signal),
			}, "apply", "-auto-approve")

			f.Sim.ClearFaults()
			f.Sim.ReleaseJob("")
			if test.usesBucket {
				f.UseEmptyCacheDirectory(t)
			}
			f.Apply(t, after)
			for _, phase := range phases {
				expectJobs(t, f, newCLIJobs(phase.name, phase.isBatch), phase.expected)
			}
		})
	}
}

func scriptJobs(f *acctest.CLIFixture, phase phase, script simulator.Script, fault *simulator.Fault) {
	for _, job := range newCLIJobs(phase.name, phase.isBatch) {
		script.JobName = job.name
		f.Sim.AddScript(script)
		if fault != nil {
			scoped := *fault
			scoped.JobName = job.name
			f.Sim.InjectFault(scoped)
		}
	}
}

// listJobsBeforeSignal describes the resources that have not yet reached their phase.
func listJobsBeforeSignal(f *acctest.CLIFixture, phases []phase) (pending []string) {
	allJobs := f.Sim.Jobs()
	for _, phase := range phases {
		for _, job := range newCLIJobs(phase.name, phase.isBatch) {
			named := slices.DeleteFunc(slices.Clone(allJobs), func(candidate simulator.Job) bool { return candidate.Name != job.name })
			if actual := acctest.FormatJobs(named, nil, acctest.SummarizeState); actual != phase.signalAt {
				pending = append(pending, job.name+": "+actual)
			}
		}
	}
	return pending
}
