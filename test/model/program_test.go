package model

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"google.golang.org/api/option"
	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	fakeProgramArgument = "fake-program"
	executableVariable  = "MODEL_TEST_EXECUTABLE"
)

var programSequenceCount = flag.Int("model.programs", 6, "the number of real-time sequences with a program")

// getProgramCommand runs the test binary through a shell. The provider would otherwise hash that large file at each launch.
func getProgramCommand() []any {
	return []any{"sh", "-c", `exec "$` + executableVariable + `" ` + fakeProgramArgument + ` "$@"`, "sh"}
}

func runFakeProgram(args []string) (exitCode int) {
	credentials := option.WithAuthCredentialsFile("external_account_authorized_user", os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	if err := (acctest.FakeProgram{Args: args}).Submit(context.Background(), credentials); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// drawProgramSequence omits the faults, timeouts and health checks that would take minutes of real time.
func drawProgramSequence(t *rapid.T) sequence {
	c := config{program: true, streaming: !drawChance(t, "batch", 6), launchSettings: launchSettings{name: "orders"}}
	if c.streaming {
		c.strategy = drawOne(t, "strategy", "snapshot", "snapshot", "snapshot", "update", "parallel")
	}
	create := func(w *world) { w.apply(w.resources[0], run{}) }
	return sequence{setup{config: c}, append([]func(*world){create}, drawSteps(t, 6, drawProgramStep)...)}
}

func drawProgramStep(t *rapid.T) step {
	if drawChance(t, "external change", 5) {
		return drawOne(t, "change", drawExternalChange, drawImport)(t)
	}
	editZone := func(c *config) { c.zone = toggleValue(c.zone, otherZone) }
	edit := drawOne(t, "setting", editZone, editZone, func(c *config) { c.version = (c.version + 1) % 3 },
		func(c *config) { c.maxWorkers = (c.maxWorkers + 5) % 15 }, func(c *config) { c.stopped = !c.stopped })
	conditions := run{
		kill: drawOne(t, "kill", kill{}, kill{}, kill{point: afterLaunch}, kill{point: afterSnapshot}, kill{point: afterWrite, skipCount: 1},
			kill{point: afterReturn, remoteBackend: true}),
		script: drawOne(t, "script", nil, nil, nil, &simulator.Script{IncompatibleRestore: true, Times: 1},
			&simulator.Script{Incompatible: true, Times: 1}),
	}
	return editAndApply([]func(*config){edit}, func(w *world, r *resource) { w.apply(r, conditions) })
}

func TestProgramSequences_PreserveProperties(t *testing.T) {
	var group errgroup.Group
	group.SetLimit(6) // a sequence mostly waits, so the limit exceeds that of t.Parallel
	var restoreCount atomic.Int64
	for seed := range *programSequenceCount {
		drawn := rapid.Custom(drawProgramSequence).Example(seed)
		drawn.steps = append(drawn.steps, func(w *world) {
			restoreCount.Add(int64(len(slices.DeleteFunc(w.sim.Jobs(), func(job simulator.Job) bool { return job.FromSnapshot == "" }))))
		})
		group.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkSequence(t, drawn) })
			return nil
		})
	}
	_ = group.Wait() // no function returns an error
	t.Logf("%d jobs were restored from a snapshot", restoreCount.Load())
}
