//go:build unix

package rollout_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const noRollbackWarning = `Job "orders" cannot be rolled back`

func TestRollback_LaunchesPreviousImageOfOverwrittenFlexSpec(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		publish := func(image string) config {
			f.Sim.PutTemplate(acctest.FlexStreaming, simulator.Template{
				Flex: true, Streaming: true, Image: image, Parameters: []simulator.Parameter{{Name: "message"}},
			})
			return f.buildRelease(1, config{"triggers": config{"image": image}})
		}
		f.setStrategy("update")
		f.Apply(publish("example.test/orders:1"))

		// The second rollback repeats a launch that was itself a rollback.
		for _, image := range []string{"example.test/orders:2", "example.test/orders:3"} {
			f.Sim.AddScript(simulator.Script{Image: image, WorkerError: workerError})
			f.applyExpectingError(publish(image), "The release was rolled back")

			current := f.GetJob()
			acctest.AssertEqual(f, "image", current.Image, "example.test/orders:1")
			acctest.AssertEqual(f, "warns of no rollback", strings.Contains(f.Warnings, noRollbackWarning), false)
		}
	})
}

func TestRollback_WarnsIfPreviousLaunchCannotBeRepeated(t *testing.T) {
	t.Parallel()
	overwriteTemplate := func(f *fixture) {
		f.Sim.PutTemplate(acctest.ClassicStreaming, simulator.Template{Streaming: true, NoMetadata: true, Revision: "2"})
	}
	script := filepath.Join(t.TempDir(), "orders.py")
	acctest.WriteFile(t, script, "version 1")
	command := config{"command": []any{os.Args[0], fakeProgramArgument, script}}
	buildSecret := func(version int) config {
		return config{
			"secret_parameters_wo": config{"password": fmt.Sprint("example-password-", version)}, "secret_parameters_wo_version": version,
		}
	}
	for name, c := range map[string]struct {
		resourceType   string
		first, second  config
		overwriteCode  func(*fixture)
		expectedReason string
	}{
		"overwritten template": {classicJob, nil, nil, overwriteTemplate, "has been overwritten or removed"},
		"changed triggers":     {classicJob, nil, config{"triggers": config{"build": "2"}}, overwriteTemplate, "triggers changes"},
		"rotated secret":       {classicJob, buildSecret(1), buildSecret(2), func(*fixture) {}, "write-only attribute has a new version"},
		"overwritten program": {
			programJob, command, command, func(f *fixture) { acctest.WriteFile(f, script, "version 2") }, "has been overwritten or removed",
		},
	} {
		runSubtest(t, name, c.resourceType, func(f *fixture) {
			f.setStrategy("update")
			f.Apply(f.buildRelease(1, c.first))
			c.overwriteCode(f)
			f.scriptVersion(2, simulator.Script{WorkerError: workerError})

			f.applyExpectingError(f.buildRelease(2, c.second), "is not healthy", "which is running")

			acctest.AssertContains(f, f.Warnings, noRollbackWarning, c.expectedReason, `"parallel" has no such limit`)
			f.ExpectJobs("1:updated *2:running")
			f.RequirePlan(f.buildRelease(2, c.second))
			acctest.AssertContains(f, f.Warnings, "has not passed its health check", noRollbackWarning)
			acctest.AssertEqual(f, "promises a rollback", strings.Contains(f.Warnings, "returns to the previous launch"), false)
			acctest.AssertEqual(f, "launch count", f.Sim.CountCalls(simulator.OpLaunch), 2)
		})
	}
}

func TestRollback_Disabled(t *testing.T) {
	t.Parallel()
	for strategy, expectedJobs := range map[string]string{"update": "1:updated *2:running", "parallel": "1:running *2:running"} {
		runSubtest(t, strategy, flexJob, func(f *fixture) {
			f.setStrategy(strategy)
			f.attributes["rollout"] = config{"strategy": strategy, "rollback": false}
			f.Apply(f.buildRelease(1))
			f.scriptVersion(2, simulator.Script{WorkerError: workerError})

			// The unhealthy job stays in every plan, and no apply stops the previous job for it.
			for range 2 {
				f.applyExpectingError(f.buildRelease(2), workerError)
				f.ExpectJobs(expectedJobs)
			}

			f.Apply(f.buildRelease(1))
			current := f.GetJob()
			acctest.AssertEqual(f, "version 1 is healthy", current.Healthy && current.Labels["version"] == "1", true)
			f.destroy()
		})
	}
}

func TestRollback_ReturnsToLastHealthyRelease(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("update")
		f.Apply(f.buildRelease(1))
		f.scriptVersion(2, simulator.Script{WorkerError: workerError})
		f.scriptVersion(3, simulator.Script{WorkerError: workerError})
		f.applyExpectingError(f.buildRelease(2, config{"rollout": config{"rollback": false}}))

		f.applyExpectingError(f.buildRelease(3), "The release was rolled back")

		f.ExpectJobs("1:updated 2:updated 3:updated *1:running")
	})
}

func TestRollback_RestoresInFlightValues(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("update")
		f.attributes["enable_streaming_engine"] = true
		first := f.buildRelease(1, config{"max_workers": 5})
		f.Apply(f.buildRelease(1, config{"max_workers": 4}))
		f.Apply(first)
		f.scriptVersion(2, simulator.Script{WorkerError: workerError})

		f.applyExpectingError(f.buildRelease(2, config{"max_workers": 50, "min_workers": 10}), "The release was rolled back")

		acctest.AssertEqual(f, "max_workers", f.Sim.Jobs()[2].MaxWorkers, 5)
		acctest.AssertEqual(f, "min_workers is reset", f.Sim.Jobs()[2].MinWorkers <= 1, true)
		f.expectAction(first, noChanges)
	})
}

func TestRelease_WithoutReleaseAttributesChecksNothing(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildRelease(1))
		f.scriptVersion(2, simulator.Script{WorkerError: workerError})

		f.Apply(f.buildRelease(2))

		f.ExpectJobs("1:updated *2:running")
		acctest.AssertEqual(f, "warnings", f.Warnings, "")
		acctest.AssertEqual(f, "message and metric reads", f.Sim.CountCalls(simulator.OpMessages)+f.Sim.CountCalls(simulator.OpMetrics), 0)
	})
}
