package model

import (
	"net/http/httptest"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// inProcessURL is the provider's endpoint for a simulator that has no listener. killTransport opens no connection.
const inProcessURL = "http://127.0.0.1"

// setup is the start of a sequence.
type setup struct {
	service    simulator.Config
	noMetadata bool
	config     config
	// sibling adds a resource with another name. secondWorkspace adds a workspace that differs only in its default service account.
	sibling, secondWorkspace bool
}

// world is the simulator and the workspaces of one sequence.
type world struct {
	sim     *simulator.Simulator
	service *service
	baseURL string
	// realTime is true for programs, whose processes and sockets would stop the clock of a synctest bubble.
	realTime  bool
	sparse    bool
	resources []*resource
	// current is the resource that is being planned, applied or checked.
	current *resource
	logf    func(format string, args ...any)
}

// newSimulatedService returns a service in which each call and each transient state takes time.
func newSimulatedService() simulator.Config {
	return simulator.Config{
		Latency: 50 * time.Millisecond, StateDuration: 3 * time.Second, BatchRun: 20 * time.Second, DisableCallLog: true,
	}
}

// runSequence calls runSteps in a new world, and returns the first violation or nil. Unless start.config is a program's,
// it must be called in a synctest bubble.
func runSequence(start setup, logf func(string, ...any), runSteps func(*world)) (w *world, violated *violation) {
	w = &world{sim: simulator.New(start.service), baseURL: inProcessURL, realTime: start.config.program, logf: logf}
	w.service = &service{listJobs: w.sim.Jobs, listSnapshots: w.sim.Snapshots, origins: map[string]*jobOrigin{}}
	if w.realTime {
		server := httptest.NewServer(w.sim)
		defer server.Close()
		w.baseURL = server.URL
	}
	template := simulator.Template{
		Flex: start.config.flex, Streaming: start.config.streaming, NoMetadata: start.noMetadata,
		Parameters: []simulator.Parameter{{Name: versionParameter}, {Name: secretParameter, Optional: true}},
	}
	w.sim.PutTemplate(templatePath, template)
	template.NoMetadata, template.Parameters = false, append(template.Parameters, simulator.Parameter{Name: "required"})
	w.sim.PutTemplate(invalidTemplatePath, template)
	w.addResources(start)

	defer func() {
		recovered := recover()
		if violated, _ = recovered.(*violation); violated == nil && recovered != nil {
			panic(recovered)
		}
	}()
	runSteps(w)
	return w, nil
}

func (w *world) addResources(start setup) {
	addResource := func(parent *workspace, c config) {
		r := &resource{workspace: parent, config: c, oracle: &resourceOracle{service: w.service}}
		parent.resources, w.resources = append(parent.resources, r), append(w.resources, r)
	}
	first := &workspace{name: "dev"}
	addResource(first, start.config)
	if start.sibling {
		siblingConfig := start.config
		siblingConfig.name = "payments"
		addResource(first, siblingConfig)
	}
	if start.secondWorkspace {
		first.defaults.serviceAccount = "dev@example-project.iam.gserviceaccount.com"
		addResource(&workspace{name: "prod", defaults: defaults{serviceAccount: "prod@example-project.iam.gserviceaccount.com"}}, start.config)
	}
}

// sleep advances simulated time. A real-time world has no delays to wait for.
func (w *world) sleep(duration time.Duration) {
	if !w.realTime {
		time.Sleep(duration)
	}
}

// checkStates checks the properties that hold after every step.
func (w *world) checkStates() {
	for _, w.current = range w.resources {
		w.current.oracle.checkState(decodeState(w.current.state))
	}
}

func (w *world) endJobs(state string, isSelected func(simulator.Job) bool) {
	for _, job := range w.sim.Jobs() {
		if job.Active() && isSelected(job) {
			w.logf("%s is set to %s", job.ID, state)
			w.sim.SetState(job.ID, state)
			if owner := w.service.getOrigin(job.ID).owner; owner != nil {
				owner.goodReleaseID = ""
			}
		}
	}
}

// checkConvergence removes every obstacle in the service, and requires an empty plan after one apply of the first workspace.
func (w *world) checkConvergence() {
	first := w.resources[0]
	w.setSparse(false)
	w.sim.ReleaseJob("")
	w.endJobs("CANCELLED", func(job simulator.Job) bool {
		owner := w.service.getOrigin(job.ID).owner
		return owner == nil || len(first.workspace.resources) == 1 && owner != first.oracle
	})
	w.sleep(15 * time.Minute) // for jobs that are scripted to fail
	w.endJobs("FAILED", func(job simulator.Job) bool { return !job.Healthy })

	isProtected, mayContinue := false, false
	for _, r := range first.workspace.resources {
		r.config.timeout = ""
		if limitOmittedOptions.exempts(r.oracle.requiredAccount != "") {
			r.config.serviceAccount = importedAccount
		}
		policy := r.state.GetString("deletion_policy")
		isProtected = isProtected || limitProtectedJob.exempts(policy == "PREVENT") || limitAbandonedJob.exempts(policy == "ABANDON")
		mayContinue = mayContinue || r.oracle.mayContinueWithExternalUpdate(decodeState(r.state), r.state != nil && r.state.Tainted)
	}
	succeeded := w.apply(first, run{})
	if !succeeded && isProtected {
		w.endJobs("FAILED", func(simulator.Job) bool { return true }) // a job that has failed is no longer protected
		succeeded = w.apply(first, run{})
	}
	if mayContinue {
		succeeded = w.apply(first, run{})
	}
	if !succeeded {
		for _, r := range first.workspace.resources {
			if r.oracle.mayFailWithoutFaults(decodeState(r.state)) {
				return
			}
		}
		reportViolation(converges, simulator.Job{}, "the run fails without faults")
	}
	w.checkPlanIsEmpty(first)
}

func (w *world) checkPlanIsEmpty(target *resource) {
	changes := w.plan(target, run{})
	if changes == nil {
		reportViolation(converges, simulator.Job{}, "the plan fails after an apply without faults")
	}
	for _, change := range changes {
		if w.current = change.resource; change.plan.Action != protocol.ActionNoOp {
			reportViolation(converges, simulator.Job{}, "the plan is to %s after an apply without faults", change.plan.Action)
		}
	}
}

func (w *world) setSparse(sparse bool) {
	w.sparse = sparse
	w.sim.SetSparse(sparse)
	for _, r := range w.resources {
		r.exposure.hadSparseResponses = r.exposure.hadSparseResponses || sparse
	}
}

// importJob runs `terraform state rm` and `terraform import` for job, by its ID or by the configured name.
func (w *world) importJob(r *resource, job simulator.Job, byName bool) {
	id := job.ID
	if byName {
		id = r.config.name
	}
	w.current = r
	driver := w.startProvider(r, newKillTransport(w.sim, w.baseURL, kill{}, nil), "")
	state := driver.Import(id)
	w.logf("import of %s: %s, errors %v", id, state.GetString("job_id"), driver.Errors)
	checkNoSecret(driver, state)
	if state != nil {
		r.state, r.exposure.importedSuffix = state, r.exposure.importedSuffix || job.Name != r.config.name
		r.oracle.recordImport(job, r.config)
	}
}

// importExternalJob launches r's streaming configuration with another client and a service account, and imports the job.
func (w *world) importExternalJob(r *resource) {
	id, err := w.sim.LaunchExternalJob(simulator.ExternalLaunch{
		Project: protocol.Project, Region: protocol.Region, Name: r.config.name, Template: templatePath,
		Parameters: map[string]string{versionParameter: r.config.formatVersion()}, StreamingEngine: r.config.streamingEngine,
		Environment: simulator.Environment{ServiceAccountEmail: importedAccount},
	})
	if err != nil {
		return // another job has the name
	}
	w.sleep(time.Minute)
	job, _ := w.sim.Job(id)
	w.importJob(r, job, false)
}

// taint runs `terraform taint`.
func (w *world) taint(r *resource) {
	w.logf("taint of %s", r.config.name)
	r.state.Tainted, r.oracle.mayRunAgain = true, true
}

// toggleUnrelatedJob cancels the jobs that no resource owns, or else launches one with r's name.
func (w *world) toggleUnrelatedJob(r *resource) {
	cancelled := false
	w.endJobs("CANCELLED", func(job simulator.Job) bool {
		isUnrelated := w.service.getOrigin(job.ID).owner == nil
		cancelled = cancelled || isUnrelated
		return isUnrelated
	})
	if !cancelled {
		id, err := w.sim.LaunchExternalJob(simulator.ExternalLaunch{Project: protocol.Project, Region: protocol.Region, Name: r.config.name})
		w.logf("unrelated job %s: %v", id, err)
	}
}

// changeJob changes one of r's running jobs without Terraform. index is taken modulo their count.
func (w *world) changeJob(r *resource, change string, index int) {
	live := r.oracle.listLiveJobs()
	for _, job := range live {
		if !job.Ran {
			return
		}
	}
	if len(live) == 0 {
		return
	}
	job := live[index%len(live)]
	w.logf("external change of %s: %s", job.ID, change)
	r.oracle.goodReleaseID = ""
	switch {
	case change == "fail":
		w.sim.SetState(job.ID, "FAILED")
	case change == "cancel":
		w.sim.SetState(job.ID, "CANCELLING")
	case change == "drain" && job.Streaming:
		w.sim.SetState(job.ID, "DRAINING")
	case change == "scale" && job.StreamingEngine:
		w.sim.ScaleJob(job.ID, 42)
	case strings.Contains(change, "update") && job.Streaming:
		w.updateJobExternally(job, change)
	}
}

func (w *world) updateJobExternally(job simulator.Job, change string) {
	id, err := w.sim.UpdateJobExternally(job.ID, func(launch *simulator.ExternalLaunch) {
		switch change {
		case "update":
			launch.Labels, launch.Parameters[versionParameter] = nil, "v9"
		case "update that drops labels":
			launch.Labels = nil
		case "update that keeps labels":
			launch.Parameters[versionParameter] = "external-" + job.ID
		}
	})
	if err != nil {
		w.logf("the service rejected the update: %v", err)
		return
	}
	w.service.recordExternalUpdate(id, job.ID, change != "maintenance update")
	w.sleep(10 * time.Second) // the external client waits until its update has completed
}
