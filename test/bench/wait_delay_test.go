//go:build bench && linux

package bench_test

import (
	"cmp"
	"strconv"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// The delay depends on when the job starts relative to the polls, so the longest gap between polls is reported
// too.
func TestWide_ApplyReturnDelay(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 1)
	results := newTable(t, formatTitle("How long after its job starts running an apply returns", repeats),
		"CLI", "Start duration", "Delay", "Polls", "Longest gap between calls")
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		for _, start := range []time.Duration{3 * time.Second, 15 * time.Second} {
			t.Run(start.String(), func(t *testing.T) {
				waits := make([]waitSample, repeats)
				for i := range waits {
					waits[i] = measureWait(t, createWorkspace(t), start)
				}
				results.add(cli, formatSeconds(start),
					formatSeconds(median(waits, func(w waitSample) time.Duration { return w.delay })),
					strconv.Itoa(median(waits, func(w waitSample) int { return w.polls })),
					formatSeconds(median(waits, func(w waitSample) time.Duration { return w.longestGap })))
			})
		}
	})
}

type waitSample struct {
	delay, longestGap time.Duration
	polls             int
}

func measureWait(t *testing.T, w workspace, start time.Duration) waitSample {
	t.Helper()
	f := fleet{kind: classic, jobs: 1, parameters: 1, maxWorkers: maxWorkers, revision: "first"}
	f.publishTemplate(w.service)
	w.Write(t, f.formatConfig(w.service))
	w.service.AddScript(simulator.Script{SlowStart: start})
	running := make(chan time.Time, 1)
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			if jobs := w.service.Jobs(); len(jobs) > 0 && jobs[0].Ran {
				running <- time.Now()
				return
			}
		}
	}()
	run := w.measureApply(t, "Resources: 1 added")
	f.expectRunning(t, w.service, 1)
	measured := waitSample{delay: run.ended.Sub(<-running), longestGap: run.longestGap, polls: w.service.CountCalls(simulator.OpGet)}
	keepIfRequested(t, w)
	return measured
}
