package model

import (
	"flag"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// counterexample is a scripted sequence that violates property while its fault is in knownFaults.
type counterexample struct {
	faultID, name string
	property      property
	setup         setup
	// script gets the first resource. The sequence then ends as a random one does, with checkConvergence.
	script step
}

// newSetup returns a streaming classic template job named orders, changed by edit.
func newSetup(edit func(*setup)) setup {
	start := setup{service: newSimulatedService(), config: config{streaming: true, launchSettings: launchSettings{name: "orders"}}}
	edit(&start)
	return start
}

// release applies the next version of r.
func (w *world) release(r *resource, conditions run) {
	r.config.version++
	w.apply(r, conditions)
}

var (
	killAfterLaunch    = run{kill: kill{point: afterLaunch}}
	incompatibleUpdate = &simulator.Script{Incompatible: true, Times: 1}
	throwingWorkers    = &simulator.Script{WorkerError: "A DoFn threw.", Times: 1}

	defaultSetup     = newSetup(func(*setup) {})
	healthCheckSetup = newSetup(func(s *setup) { s.config.flex, s.config.healthCheck = true, true })
	parallelSetup    = newSetup(func(s *setup) { s.config.strategy = "parallel" })
)

var counterexamples = []counterexample{
	{"1", "drain_and_relaunch", plannedEffects, defaultSetup, func(w *world, r *resource) {
		r.config.onIncompatible = "drain_and_relaunch"
		w.apply(r, run{})
		w.release(r, run{script: incompatibleUpdate})
	}},
	{"1", "unknown on_incompatible_update", plannedEffects, defaultSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		r.config.onIncompatible = "drain_and_relaunch"
		w.release(r, run{script: incompatibleUpdate, unknownPath: "on_incompatible_update"})
	}},
	{"1", "update after an incomplete parallel rollout", plannedEffects, parallelSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		w.release(r, run{interruptDelay: 2 * time.Second})
		r.config.strategy = "update"
		w.release(r, run{})
	}},
	{"4", "label change after a cancel", restartPolicy, defaultSetup, func(w *world, r *resource) {
		r.config.restartPolicy = "never"
		w.apply(r, run{})
		w.changeJob(r, "cancel", 0)
		r.config.team = "data"
		w.apply(r, run{})
	}},
	{"8", "tainted imported job", checkedFirst, defaultSetup, func(w *world, r *resource) {
		w.importExternalJob(r)
		w.apply(r, run{})
		w.taint(r)
		w.apply(r, run{})
	}},
	{"8", "unknown template in a replacement", checkedFirst, defaultSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		r.config.zone, r.config.invalidTemplate = otherZone, true
		w.apply(r, run{unknownPath: r.config.getSourceAttribute()})
		r.config.invalidTemplate = false
	}},
	{"12", "bad release after a killed update", rollsBack, healthCheckSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		w.release(r, killAfterLaunch)
		w.apply(r, run{})
		w.release(r, run{script: throwingWorkers})
	}},
	{"12", "kill during the rollback of a failed job", rollsBack, healthCheckSetup, func(w *world, r *resource) {
		badRelease := &simulator.Script{Parameters: map[string]string{versionParameter: "v1"}, FailRun: "A worker failed."}
		w.apply(r, run{})
		w.release(r, run{script: badRelease, kill: kill{point: atWrite, skipCount: 1}})
		w.apply(r, run{script: badRelease})
	}},
	{"12", "spec overwritten before a creation is resumed", rollsBack, healthCheckSetup, func(w *world, r *resource) {
		w.apply(r, killAfterLaunch)
		w.sim.PutTemplate(templatePath, simulator.Template{Flex: true, Streaming: true, NoMetadata: true, Revision: "2"})
		w.apply(r, run{})
		w.release(r, run{script: throwingWorkers})
	}},
	{
		"17", "completed batch job", noDuplicate,
		newSetup(func(s *setup) { s.sibling, s.config.streaming, s.config.waitUntil = true, false, "done" }),
		func(w *world, r *resource) {
			w.apply(r, run{kill: kill{point: afterLaunch, skipCount: 1, remoteBackend: true}})
		},
	},
	{"17", "running streaming job", converges, defaultSetup, func(w *world, r *resource) {
		w.apply(r, run{kill: kill{point: afterReturn, remoteBackend: true}})
	}},
	{"18", "second workspace", noTakeover, newSetup(func(s *setup) { s.secondWorkspace = true }), func(w *world, r *resource) {
		w.apply(r, killAfterLaunch)
		w.apply(w.resources[1], run{})
	}},
	{"18", "entry older than the last run", matchesConfig, newSetup(func(s *setup) { s.config.streaming = false }),
		func(w *world, r *resource) {
			w.apply(r, killAfterLaunch)
			w.sleep(time.Hour)
			w.release(r, run{})
			w.sleep(time.Hour)
			r.config.version--
		},
	},
	{"20", "first parallel rollout is killed and reverted", noLostJob, defaultSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		original := r.config
		r.config.strategy = "parallel"
		w.release(r, killAfterLaunch)
		r.config = original
	}},
	{"20", "killed creation is changed", converges, defaultSetup, func(w *world, r *resource) {
		w.apply(r, killAfterLaunch)
		r.config.version++
	}},
	{
		"21", "second workspace", noDuplicate, newSetup(func(s *setup) { s.secondWorkspace, s.config.strategy = true, "parallel" }),
		func(w *world, r *resource) {
			w.apply(r, run{})
			w.release(r, run{})
			w.apply(w.resources[1], run{})
		},
	},
	{"21", "import", noNeedlessLaunch, parallelSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		w.release(r, run{})
		w.importJob(r, r.oracle.listLiveJobs()[0], false)
	}},
	{
		"22", "cancel after a reverted snapshot rollout", noStaleSnapshot,
		newSetup(func(s *setup) { s.service, s.config.program, s.config.strategy = simulator.Config{}, true, "snapshot" }),
		func(w *world, r *resource) {
			r.config.restartPolicy = "never"
			w.apply(r, run{})
			r.config.zone = otherZone
			w.apply(r, run{kill: kill{point: afterSnapshot}})
			r.config.zone = ""
			w.apply(r, run{})
			w.changeJob(r, "cancel", 0)
		},
	},
	{"24", "killed update adds a write-only value", noSecretLeak, defaultSetup, func(w *world, r *resource) {
		w.apply(r, run{})
		r.config.secretVersion = 1
		w.apply(r, run{kill: kill{point: afterLaunch}, script: &simulator.Script{FailRun: "A worker failed.", EchoParameters: true}})
	}},
	{"sparse-import", "release after an external update", checkedFirst, defaultSetup, func(w *world, r *resource) {
		w.importExternalJob(r)
		w.changeJob(r, "update that keeps labels", 0)
		w.setSparse(true)
		w.release(r, run{})
	}},
	{"lost-destroy", "-replace with restart_policy never", noLostJob, defaultSetup, func(w *world, r *resource) {
		r.config.restartPolicy = "never"
		w.apply(r, run{})
		w.apply(r, run{forceReplace: true, kill: kill{point: afterLaunch, remoteBackend: true}})
	}},
}

var failsKnownFaults = flag.Bool("model.fail-known", false, "fail the counterexamples of known faults instead of skipping them")

func TestCounterexamples(t *testing.T) {
	for _, c := range counterexamples {
		t.Run("fault "+c.faultID+" "+c.name, func(t *testing.T) {
			var log sequenceLog
			var violated *violation
			runScript := func(*testing.T) {
				_, violated = runSequence(c.setup, log.addf, func(w *world) {
					c.script(w, w.resources[0])
					w.checkStates()
					w.checkConvergence()
				})
			}
			if c.setup.config.program {
				runScript(t)
			} else {
				synctest.Test(t, runScript)
			}
			// A skipped sequence still runs, so that an entry of knownFaults cannot outlast its fault.
			switch fault, isKnown := knownFaults[c.faultID]; {
			case violated == nil && isKnown:
				t.Errorf("the sequence passes; once all of fault %s is fixed, delete it from knownFaults\n%s", c.faultID, &log)
			case violated == nil:
			case isKnown && violated.property == c.property && !*failsKnownFaults:
				t.Skipf("fault %s: %s", c.faultID, fault.description)
			default:
				t.Error(log.describeViolation(violated))
			}
		})
	}
}

func TestKnownFaults_HaveCounterexamples(t *testing.T) {
	counts := map[string]int{}
	for _, c := range counterexamples {
		counts[c.faultID]++
	}
	for id := range knownFaults {
		if counts[id] == 0 {
			t.Errorf("fault %s has no counterexample", id)
		}
	}
}
