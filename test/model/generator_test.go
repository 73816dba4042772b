package model

import (
	"net/http"
	"slices"
	"time"

	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// step is one drawn event. It does nothing if the world does not meet its precondition.
type step func(w *world, r *resource)

// sequence is drawn completely before it runs, so that a real-time run can use the same generator.
type sequence struct {
	setup setup
	steps []func(*world)
}

func (s sequence) run(w *world) {
	for _, runStep := range s.steps {
		runStep(w)
		w.checkStates()
	}
	w.checkConvergence()
}

// drawOne draws each of choices with equal probability, and shrinks towards the first. rapid.SampledFrom favours low indexes.
func drawOne[T any](t *rapid.T, label string, choices ...T) T {
	index := 0
	for range 8 {
		index *= 2
		if rapid.Bool().Draw(t, label) {
			index++
		}
	}
	return choices[index*len(choices)/256]
}

// drawChance is true once in count draws.
func drawChance(t *rapid.T, label string, count int) bool {
	choices := make([]bool, count)
	choices[count-1] = true
	return drawOne(t, label, choices...)
}

func drawSequence(t *rapid.T) sequence {
	start := setup{service: newSimulatedService(), noMetadata: drawChance(t, "no metadata", 2)}
	service, c := &start.service, &start.config
	service.BatchRun, service.ListLag = drawOne(t, "batch run", 20*time.Second, 10*time.Minute), drawOne(t, "lag", 0, 0, 6*time.Second)
	for _, assumption := range []*bool{
		&service.UpdateResetsInFlight, &service.FlexUpdateFailsLate, &service.LinkQueuedReplacement, &service.DrainWhileStarting,
		&service.QueuedHidesUserLabels, &service.QueuedReportsBatch,
	} {
		*assumption = rapid.Bool().Draw(t, "assumption")
	}
	c.name, c.flex, c.streaming = "orders", drawChance(t, "flex", 2), !drawChance(t, "batch", 3)
	c.streamingEngine, c.healthCheck = c.streaming && !drawChance(t, "no engine", 3), drawChance(t, "health check", 3)
	c.strategy, c.secretVersion = drawOne(t, "strategy", "", "", "update", "parallel"), drawOne(t, "secret version", 0, 0, 1)
	c.restartPolicy = drawOne(t, "restart policy", "", "", "", "", "on_failure", "never")
	topology := drawOne(t, "topology", "one", "one", "one", "one", "sibling", "second workspace")
	start.sibling, start.secondWorkspace = topology == "sibling", topology == "second workspace"
	return sequence{start, drawSteps(t, 16, drawStep)}
}

// drawSteps draws up to maxCount steps. Shrinking can remove any of them.
func drawSteps(t *rapid.T, maxCount int, draw func(*rapid.T) step) []func(*world) {
	generator := rapid.Custom(func(t *rapid.T) func(*world) {
		if !rapid.Bool().Draw(t, "is included") && !rapid.Bool().Draw(t, "is included by a second draw") { // one step in four
			return func(*world) {}
		}
		index, runStep := drawOne(t, "resource", 0, 0, 1), draw(t)
		return func(w *world) { runStep(w, w.resources[index%len(w.resources)]) }
	})
	return rapid.SliceOfN(generator, maxCount, maxCount).Draw(t, "steps")
}

func drawStep(t *rapid.T) step {
	return drawOne(t, "step", drawApply, drawEditAndApply, drawEditAndApply, drawEditAndApply, drawEditAndApply, drawEditAndApply,
		drawRemoval, drawExternalChange, drawDelay, drawRareStep)(t)
}

func drawRareStep(t *rapid.T) step {
	return drawOne(t, "rare step", drawImport, drawImport, drawDefaultChange, drawDefaultChange, drawSparseResponses, drawInvalidTemplate)(t)
}

func drawApply(t *rapid.T) step { return drawRun(t, run{}) }

func drawEditAndApply(t *rapid.T) step {
	edits := []func(*config){drawEdit(t)}
	if drawChance(t, "second edit", 3) {
		edits = append(edits, drawEdit(t))
	}
	return editAndApply(edits, drawApply(t))
}

func editAndApply(edits []func(*config), apply step) step {
	return func(w *world, r *resource) {
		for _, edit := range edits {
			if !r.exposure.avoidsChange() {
				edit(&r.config)
			}
		}
		apply(w, r)
	}
}

// drawRun adds a fault, a script, an unknown value, an external change and a signal to conditions.
func drawRun(t *rapid.T, conditions run) step {
	conditions.verifyFastPath = drawChance(t, "verify fast path", 40)
	if drawChance(t, "fault", 4) {
		conditions.fault = drawFault(t)
	}
	if drawChance(t, "script", 4) {
		conditions.script = drawScript(t)
	}
	if drawChance(t, "unknown value", 6) {
		conditions.unknownPath = drawOne(t, "unknown path", "parameters."+versionParameter, "parameters", "labels", "triggers", "name",
			"worker_zone", "max_workers", "source", "on_incompatible_update", "rollout", "rollout.strategy", "health_check", "desired_state",
			"restart_policy", "on_external_update", "on_delete", "deletion_policy", "wait_until", "default_options.machine_type")
	}
	var externalChange step
	if drawChance(t, "external change after the plan", 6) {
		externalChange = drawExternalChange(t)
	}
	conditions.interruptDelay, conditions.kill = drawSignal(t)
	untaint := drawChance(t, "untaint", 3)
	return func(w *world, r *resource) {
		resolved := conditions
		if resolved.unknownPath == "source" {
			resolved.unknownPath = r.config.getSourceAttribute()
		}
		if externalChange != nil {
			resolved.afterPlan = func() { externalChange(w, r) }
		}
		w.apply(r, resolved)
		if untaint && r.state != nil && r.state.Tainted && !r.exposure.needsSameLaunch {
			w.logf("untaint of %s", r.config.name)
			r.state.Tainted = false
		}
	}
}

func drawSignal(t *rapid.T) (interruptDelay time.Duration, selected kill) {
	switch drawOne(t, "signal", "none", "none", "none", "none", "none", "interrupt", "kill", "kill") {
	case "interrupt":
		return time.Duration(rapid.IntRange(1, 120).Draw(t, "ticks")) * drawOne(t, "tick", 60*time.Millisecond, 400*time.Millisecond), kill{}
	case "kill":
		selected.point = drawOne(t, "kill point", atCall, atCall, atWrite, afterWrite, afterWrite, afterLaunch, afterLaunch, afterReturn)
		selected.skipCount = drawOne(t, "skipped events", 0, 0, 0, 1, 1, 2, 3)
		selected.remoteBackend = selected.point == afterReturn || drawChance(t, "remote backend", 2)
	}
	if selected.point == atCall {
		selected.skipCount = rapid.IntRange(0, 40).Draw(t, "skipped calls") * drawOne(t, "scale", 1, 7)
	}
	return 0, selected
}

func drawFault(t *rapid.T) *simulator.Fault {
	fault := &simulator.Fault{
		Op: drawOne(t, "call", simulator.OpLaunch, simulator.OpLaunch, simulator.OpGet, simulator.OpGet, simulator.OpList, simulator.OpStop,
			simulator.OpScale, simulator.OpMessages, simulator.OpStorage, simulator.OpObjectList),
		Skip:  drawOne(t, "skip", 0, 0, 1, 3),
		Times: drawOne(t, "times", 1, 2, 3, 12),
	}
	switch kind := drawOne(t, "fault", "503 after", "503", "drop after", "drop", "429", "404", "403", "401", "stall"); kind {
	case "503 after", "503":
		fault.Status, fault.After = http.StatusServiceUnavailable, kind != "503"
	case "drop after", "drop":
		fault.Drop, fault.After = true, kind != "drop"
	case "429":
		fault.Status = http.StatusTooManyRequests
	case "404":
		fault.Op, fault.Status = simulator.OpGet, http.StatusNotFound
	case "403":
		// A denied journal falls back to the cache directory, which each run here lacks.
		if fault.Status, fault.Times = http.StatusForbidden, 1; limitLocalJournal.exempts(fault.Op == simulator.OpObjectList) {
			fault.Op = simulator.OpList
		}
	case "401":
		fault.Op, fault.Status = simulator.OpGet, http.StatusUnauthorized
	case "stall":
		fault.Delay, fault.After, fault.Times = drawOne(t, "delay", 30*time.Second, 3*time.Minute), true, 1
	}
	return fault
}

func drawScript(t *rapid.T) *simulator.Script {
	script := drawOne(t, "script",
		simulator.Script{Incompatible: true}, simulator.Script{WorkerError: "A DoFn threw."}, simulator.Script{FailStart: "The launcher failed."},
		simulator.Script{FailRun: "A worker failed."}, simulator.Script{SlowStart: 90 * time.Second}, simulator.Script{HoldDrain: true},
		simulator.Script{WorkersNeverStart: true})
	script.Times, script.EchoParameters, script.EchoPreviousParameters = 1, true, script.Incompatible || script.FailStart != ""
	return &script
}

// drawRemoval destroys the resource, or replaces it with -replace or taint.
func drawRemoval(t *rapid.T) step {
	removal := drawOne(t, "removal", "destroy", "destroy", "-replace", "taint")
	apply := drawRun(t, run{destroy: removal == "destroy", forceReplace: removal == "-replace"})
	return func(w *world, r *resource) {
		switch {
		case r.state == nil || r.exposure.avoidsChange():
		case removal == "taint":
			w.taint(r)
		default:
			apply(w, r)
		}
	}
}

func drawExternalChange(t *rapid.T) step {
	change := drawOne(t, "change", "fail", "cancel", "drain", "scale", "unrelated job", "update", "update that drops labels",
		"update that keeps labels", "maintenance update")
	index := drawOne(t, "job index", 0, 1)
	if change == "unrelated job" {
		return (*world).toggleUnrelatedJob
	}
	return func(w *world, r *resource) { w.changeJob(r, change, index) }
}

// drawDelay exceeds the service's job retention only if each state has its newest job's ID.
func drawDelay(t *rapid.T) step {
	duration := drawOne(t, "delay", time.Minute, time.Hour, 31*24*time.Hour)
	return func(w *world, _ *resource) {
		isBehind := slices.ContainsFunc(w.resources, func(r *resource) bool {
			jobs := r.oracle.listOwnJobs()
			return len(jobs) > 0 && (r.state.GetString("job_id") != jobs[len(jobs)-1].ID || r.state.Tainted || r.exposure.needsSameLaunch)
		})
		// An unhealthy job logs an error every few seconds, which takes CPU time.
		hasUnhealthyJob := slices.ContainsFunc(w.sim.Jobs(), func(job simulator.Job) bool { return job.Active() && !job.Healthy })
		delay := duration
		if limitJobRetention.exempts(isBehind) || hasUnhealthyJob {
			delay = min(delay, time.Hour)
		}
		w.logf("delay of %s", delay)
		w.sleep(delay)
	}
}

// drawImport imports the resource's only job again, or another client's job if the resource has none.
func drawImport(t *rapid.T) step {
	byName := drawChance(t, "by name", 2)
	return func(w *world, r *resource) {
		jobs := slices.DeleteFunc(r.oracle.listOwnJobs(), func(job simulator.Job) bool { return !job.Active() })
		switch {
		case !r.config.streaming || r.exposure.needsSameLaunch || w.sparse:
		case len(jobs) == 0 && r.state == nil:
			w.importExternalJob(r)
		case len(jobs) != 1 || !jobs[0].Healthy || !isLive(jobs[0]):
		case limitImportedSecret.exempts(jobs[0].Parameters[secretParameter] != "" && jobs[0].Labels["terraform-beam-launch"] == ""):
		default:
			w.importJob(r, jobs[0], byName && w.service.getOrigin(jobs[0].ID).config.name == r.config.name)
		}
	}
}

func drawDefaultChange(t *rapid.T) step {
	machineType, apply := drawOne(t, "machine type", "n2-standard-4", "e2-standard-2", ""), drawApply(t)
	return func(w *world, r *resource) {
		r.workspace.defaults.machineType = machineType
		apply(w, r)
	}
}

func drawSparseResponses(t *rapid.T) step {
	sparse := drawChance(t, "sparse", 2)
	return func(w *world, _ *resource) {
		w.logf("sparse responses: %t", sparse)
		w.setSparse(sparse)
	}
}

// drawInvalidTemplate tries a template that cannot be launched, and then reverts to the valid one.
func drawInvalidTemplate(t *rapid.T) step {
	forceReplace, isUnknown := drawChance(t, "-replace", 2), drawChance(t, "unknown template", 2)
	return func(w *world, r *resource) {
		if r.exposure.avoidsChange() {
			return
		}
		conditions := run{forceReplace: forceReplace}
		if r.config.invalidTemplate = true; isUnknown {
			conditions.unknownPath = r.config.getSourceAttribute()
		}
		w.apply(r, conditions)
		r.config.invalidTemplate = false
	}
}

// drawEdit changes one setting, possibly back to an earlier value.
func drawEdit(t *rapid.T) func(*config) {
	index := drawOne(t, "value index", 0, 1, 2)
	editVersion := func(c *config) { c.version = (c.version + 1 + index%2) % 3 }
	editMaxWorkers := func(c *config) { c.maxWorkers = 5 * index }
	return drawOne(t, "setting", editVersion, editVersion, editVersion, editVersion, editVersion, editVersion, editMaxWorkers, editMaxWorkers,
		func(c *config) {
			if c.streamingEngine {
				c.minWorkers = []int{0, 2, 3}[index]
			}
		},
		func(c *config) { c.team = []string{"", "data", "ads"}[index] },
		func(c *config) { c.zone = toggleValue(c.zone, otherZone) },
		func(c *config) { c.name = c.name[:len(c.name)-1] + []string{"s", "2", "2"}[index] },
		func(c *config) { c.serviceAccount = toggleValue(c.serviceAccount, importedAccount) },
		func(c *config) { c.trigger = index },
		func(c *config) { c.secretVersion = index },
		func(c *config) {
			if c.waitUntil = []string{"", "submitted", "done"}[index]; c.streaming && c.waitUntil == "done" {
				c.waitUntil = "running"
			}
		},
		func(c *config) { c.onDelete = []string{"", "cancel", "drain_then_cancel"}[index] },
		func(c *config) { c.onIncompatible = toggleValue(c.onIncompatible, "drain_and_relaunch") },
		func(c *config) { c.skipWait = !c.skipWait },
		func(c *config) { c.timeout = []string{"", "2s", "1m"}[index] },
		func(c *config) { c.deletionPolicy = []string{"", "PREVENT", "ABANDON"}[index] },
		func(c *config) { c.stopped = !c.stopped },
		func(c *config) { c.onExternalUpdate = toggleValue(c.onExternalUpdate, "keep") },
		func(c *config) { c.restartPolicy = []string{"", "on_failure", "never"}[index] },
		func(c *config) { c.strategy = []string{"", "update", "parallel"}[index] },
		func(c *config) { c.healthCheck = !c.healthCheck },
		func(c *config) { c.noRollback = !c.noRollback },
	)
}

// toggleValue returns value if current is empty, and otherwise "".
func toggleValue(current, value string) string {
	if current == "" {
		return value
	}
	return ""
}
