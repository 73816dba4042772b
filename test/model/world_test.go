package model

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// world is one resource, the service, and what the checks need to remember.
type world struct {
	sim    *simulator.Simulator
	config config
	state  *instance
	// strangers are other teams' jobs, and outsiders those of ours that were launched from outside.
	strangers, outsiders map[string]bool
	// lastBatch is the batch job launched last, with its configuration, until a destroy excuses a rerun.
	lastBatch, lastLaunch string
	// wasSparse is set once replies may have hidden what an update from outside changed.
	wasSparse bool
}

func newWorld(t *rapid.T) *world {
	w := &world{strangers: map[string]bool{}, outsiders: map[string]bool{}}
	w.config = config{name: "orders", flex: rapid.Bool().Draw(t, "flex"), streaming: pick(t, "streaming", true, true, false)}
	w.config.engine = w.config.streaming && pick(t, "engine", true, true, false)
	w.sim = simulator.New(simulator.Config{
		Latency: 50 * time.Millisecond, StateDuration: 3 * time.Second, BatchRun: pick(t, "batch run", 20*time.Second, 10*time.Minute),
		ListLag:               pick(t, "list lag", 0, 0, 6*time.Second),
		UpdateResetsInFlight:  rapid.Bool().Draw(t, "update resets in-flight values"),
		FlexUpdateFailsLate:   rapid.Bool().Draw(t, "Flex update fails late"),
		LinkQueuedReplacement: rapid.Bool().Draw(t, "queued replacement is linked"),
		DrainWhileStarting:    rapid.Bool().Draw(t, "drain while starting"),
	})
	w.sim.PutTemplate(template, simulator.Template{
		Flex: w.config.flex, Streaming: w.config.streaming, Parameters: []simulator.Parameter{{Name: "version"}},
		NoMetadata: rapid.Bool().Draw(t, "no metadata"),
	})
	return w
}

// ours lists the jobs of the resource's pipeline, whoever launched them.
func (w *world) ours() []simulator.Job {
	return slices.DeleteFunc(w.sim.Jobs(), func(job simulator.Job) bool { return w.strangers[job.ID] })
}

func stopping(job simulator.Job) bool {
	return job.State == "JOB_STATE_DRAINING" || job.State == "JOB_STATE_CANCELLING" || job.Active() && job.StopRequested != ""
}

// live lists our jobs that run or will.
func (w *world) live() []simulator.Job {
	return slices.DeleteFunc(w.ours(), func(job simulator.Job) bool { return !job.Active() || stopping(job) })
}

func (w *world) plan(t *rapid.T, wanted attributes) *plan {
	p := startProcess(t, w.sim.Transport(), w.config.resource())
	p.secondOpinion = pick(t, "second opinion", false, false, false, true)
	saved := p.plan(w.state, wanted)
	if saved == nil {
		t.Logf("the plan failed: %v", p.errors)
		return nil
	}
	t.Logf("plan: %s %s", saved.action, saved.warnings)
	return saved
}

var announcesStop = regexp.MustCompile(`(will|may) be (drained|cancelled)`)

// apply applies a plan, with Ctrl-C after a while, and checks what it did. It returns the errors.
func (w *world) apply(t *rapid.T, saved *plan, patience time.Duration) []string {
	before := map[string]simulator.Job{}
	for _, job := range w.sim.Jobs() {
		before[job.ID] = job
	}
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	defer time.AfterFunc(patience, interrupt).Stop()

	p := startProcess(t, w.sim.Transport(), w.config.resource())
	state, deleted := p.apply(ctx, saved)
	t.Logf("apply: errors %v, warnings %v", p.errors, p.warnings)
	w.state = state
	tainted := saved.prior != nil && saved.prior.tainted
	if deleted && (saved.action == destroy || tainted || w.config.launch() != w.lastLaunch) {
		w.lastBatch = ""
	}
	for _, job := range w.sim.Jobs() {
		was, existed := before[job.ID]
		// The CLI itself says that a tainted resource must be replaced. A replacement's warning speaks
		// of the job as it was at the plan, and its action shows that any job will stop.
		announced := tainted || saved.action == replace || saved.action == destroy || announcesStop.MatchString(saved.warnings)
		if job.StopRequested != was.StopRequested && !announced {
			t.Fatalf("%s was stopped, and the plan did not say so", job.ID)
		}
		if !existed {
			w.checkLaunch(t, job, saved)
		}
	}
	if w.state != nil && w.state.tainted && strings.Contains(strings.Join(p.errors, ""), "untaint") && rapid.Bool().Draw(t, "follow the advice to untaint") {
		w.state.tainted = false
	}
	return p.errors
}

func (w *world) checkLaunch(t *rapid.T, job simulator.Job, saved *plan) {
	if saved.planned["job_id"].IsKnown() {
		t.Fatalf("%s was launched, and the plan did not say so", job.ID)
	}
	// An update is tried on a job whose type is hidden, and runs nothing if that is a batch job.
	if w.config.streaming || bytes.Contains(job.Request, []byte(`"update":true`)) {
		return
	}
	if last, ok := w.sim.Job(w.lastBatch); ok && w.lastLaunch == w.config.launch() && (last.State == "JOB_STATE_DONE" || last.Active() && !stopping(last)) {
		t.Fatalf("the batch job ran twice for one change: %s, then %s", last.ID, job.ID)
	}
	w.lastBatch, w.lastLaunch = job.ID, w.config.launch()
}

// known reports whether state leads to a job: by its ID, by the links between replacements, or by its token.
func (w *world) known(job simulator.Job) bool {
	if w.state == nil {
		return false
	}
	if token := job.Labels["terraform-beam-launch"]; job.ID == w.state.text("job_id") || token != "" && w.remembers(token) {
		return true
	}
	replaced, ok := w.sim.Job(job.Replaces)
	return ok && w.known(replaced)
}

// remembers looks inside the private state, which the framework holds as JSON of base64.
func (w *world) remembers(text string) bool {
	return bytes.Contains(decodePrivate(w.state.private), []byte(text))
}

// check holds after every step.
func (w *world) check(t *rapid.T) {
	pipelines := 0
	for _, job := range w.live() {
		if replaced, ok := w.sim.Job(job.Replaces); job.Ran || !ok || replaced.Active() && stopping(replaced) {
			pipelines++
		}
		// A replacement whose target is stopping may yet fail with it, and one from outside is not ours to know.
		if !w.known(job) && !w.outsiders[job.ID] && (job.Ran || job.Replaces == "" || w.canTakeOver(job)) {
			t.Fatalf("%s is %s, and unknown to state", job.ID, job.State)
		}
	}
	if pipelines > 1 {
		t.Fatalf("%d pipelines run for one resource: %v", pipelines, describe(w.live()))
	}
	for id := range w.strangers {
		if job, _ := w.sim.Job(id); job.StopRequested != "" || job.ReplacedBy != "" || w.state.text("job_id") == id {
			t.Fatalf("another team's job %s was taken over or stopped", id)
		}
	}
	if job, ok := w.sim.Job(w.state.text("job_id")); ok && !w.outsiders[job.ID] {
		if stated := fmt.Sprint(w.state.value("parameters")); stated != fmt.Sprint(job.Parameters) {
			t.Fatalf("state says that %s has %s, but it has %v", job.ID, stated, job.Parameters)
		}
		if job.Replaces != "" && !job.Ran {
			t.Fatalf("state holds %s, a replacement that has not run", job.ID)
		}
	}
}

func (w *world) canTakeOver(job simulator.Job) bool {
	replaced, _ := w.sim.Job(job.Replaces)
	return replaced.Active()
}

// checkMatches holds when the plan is empty and no fault hides anything.
func (w *world) checkMatches(t *rapid.T) {
	if !w.config.streaming {
		if w.lastLaunch != w.config.launch() {
			t.Fatalf("the plan is empty, but the last run was of %q, not %q", w.lastLaunch, w.config.launch())
		}
		return
	}
	live := w.live()
	if len(live) != 1 || live[0].ID != w.state.text("job_id") {
		t.Fatalf("the plan is empty, state holds %s, and these run: %v", w.state.text("job_id"), describe(live))
	}
	job := live[0]
	limitsMatch := (w.config.maxWorkers == 0 || job.MaxWorkers == int64(w.config.maxWorkers)) &&
		(job.MinWorkers == int64(w.config.minWorkers) || w.config.minWorkers == 0 && job.MinWorkers == 1)
	versionMatches := job.Parameters["version"] == fmt.Sprint("v", w.config.version) || w.outsiders[job.ID] && w.wasSparse
	if job.Name != w.config.name || !versionMatches || !limitsMatch && job.Ran && !w.outsiders[job.ID] {
		t.Fatalf("the plan is empty for %+v, but the job is %s %v with %d to %d workers", w.config, job.Name, job.Parameters, job.MinWorkers, job.MaxWorkers)
	}
}

func describe(jobs []simulator.Job) (lines []string) {
	for _, job := range jobs {
		lines = append(lines, job.ID+" "+job.State)
	}
	return lines
}
