package model

import (
	"fmt"
	"slices"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// property is one statement that the oracle checks.
type property string

const (
	noLostJob        property = "state tracks every job"
	noDuplicate      property = "no pipeline runs twice"
	noTakeover       property = "another owner's job is not adopted or changed"
	plannedEffects   property = "an apply does nothing more disruptive than its plan shows"
	deletionPolicy   property = "deletion_policy is honoured"
	restartPolicy    property = "restart_policy is honoured"
	checkedFirst     property = "a launch is checked before a job is stopped"
	noStaleSnapshot  property = "an abandoned snapshot is not restored"
	rollsBack        property = "a failed release is rolled back"
	matchesConfig    property = "an empty plan means that the configuration runs"
	matchesState     property = "state describes its job"
	noNeedlessLaunch property = "an unchanged configuration launches nothing"
	converges        property = "an apply without faults gives an empty plan"
	noSecretLeak     property = "no write-only value is stored or shown"
	validProtocol    property = "the provider follows Terraform's protocol"
)

// violation is the panic value with which the oracle ends a sequence.
type violation struct {
	property property
	message  string
	// job is the job that violates the property, if there is one.
	job simulator.Job
}

func reportViolation(violated property, job simulator.Job, format string, args ...any) {
	panic(&violation{violated, fmt.Sprintf(format, args...), job})
}

// unknown is the value of an attribute that is not known until apply.
const unknown = "(known after apply)"

// attributes are the public attributes of a state or a plan. Nil is the null object.
type attributes map[string]any

func (a attributes) getString(name string) string {
	value, _ := a[name].(string)
	return value
}

func (a attributes) listsJob(id string) bool {
	retiringIDs, _ := a["retiring_job_ids"].([]any)
	return a.getString("job_id") == id || slices.Contains(retiringIDs, any(id))
}

// observedPlan is what `terraform show -json` prints for one resource, and the inputs from which it was planned.
type observedPlan struct {
	// action is no-op, create, update, replace or destroy.
	action          string
	forced, tainted bool
	prior, planned  attributes

	config   config
	defaults defaults
	// unknownPath names the input that was unknown at plan, or is "".
	unknownPath string
	// hadFaults is true if the service may have failed a call or omitted fields. Liveness properties assume that it did not.
	hadFaults bool
}

func (p observedPlan) removesResource() bool { return p.action == "replace" || p.action == "destroy" }

// observedApply is the result of one resource's apply.
type observedApply struct {
	observedPlan
	// jobsBefore and jobsAfter are the service's jobs when the resource's operations started and ended.
	jobsBefore, jobsAfter []simulator.Job
	// state is what Terraform has stored.
	state attributes
	// deleted is true if a destroy returned without an error. A kill may have lost that result.
	deleted                     bool
	failed, interrupted, killed bool
}

// ranToEnd reports whether nothing but the provider and the jobs decided the result.
func (a observedApply) ranToEnd() bool {
	return !a.interrupted && !a.killed && !a.hadFaults && a.config.timeout == ""
}

// jobOrigin is what the oracle has observed about a job's launch. An unrelated job has the zero value.
type jobOrigin struct {
	owner *resourceOracle
	// config is the configuration of the apply that launched the job.
	config config
	// stored is true if Terraform stored the result of that apply. accepted is true once an apply has succeeded with the job.
	stored, accepted bool
	// external is true if another client launched the job, and modified if its launch differs from the one that it updated.
	external, modified, imported bool
	// abandonedBy is the resource that left the job running. Its creation may continue with the job if continuable is true.
	abandonedBy *resourceOracle
	continuable bool
}

// service is the oracle's view of Dataflow.
type service struct {
	listJobs      func() []simulator.Job
	listSnapshots func() []simulator.Snapshot
	origins       map[string]*jobOrigin
}

func (s *service) getOrigin(id string) *jobOrigin {
	if s.origins[id] == nil {
		s.origins[id] = &jobOrigin{}
	}
	return s.origins[id]
}

// recordExternalUpdate gives job id to the owner of the job that it replaces.
func (s *service) recordExternalUpdate(id, replacedID string, modified bool) {
	origin := *s.getOrigin(replacedID)
	origin.external, origin.stored, origin.modified = true, false, origin.modified || modified
	s.origins[id] = &origin
}

func findJob(jobs []simulator.Job, id string) (simulator.Job, bool) {
	if index := slices.IndexFunc(jobs, func(job simulator.Job) bool { return job.ID == id }); index >= 0 {
		return jobs[index], true
	}
	return simulator.Job{}, false
}

func isStopping(job simulator.Job) bool {
	return job.State == "JOB_STATE_DRAINING" || job.State == "JOB_STATE_CANCELLING" || job.Active() && job.StopRequested != ""
}

// isLive reports whether job is starting or running, with no stop requested.
func isLive(job simulator.Job) bool { return job.Active() && !isStopping(job) }

func isFailed(job simulator.Job) bool { return job.State == "JOB_STATE_FAILED" }

func formatJobs(jobs []simulator.Job) (lines []string) {
	for _, job := range jobs {
		lines = append(lines, fmt.Sprint(job.ID, " ", job.Name, " ", job.Parameters[versionParameter], " ", job.State))
	}
	return lines
}

// resourceOracle checks one resource address.
type resourceOracle struct {
	*service
	// lastRunID is the latest batch job. mayRunAgain is true once a plan or an operator has asked for another run.
	lastRunID   string
	mayRunAgain bool
	// goodReleaseID is the job to whose launch a rollback must return, or "".
	goodReleaseID string
	// requiredAccount is the service account of an imported job, until the configuration sets one.
	requiredAccount string
	// abandonedSnapshotCount is the number of snapshots that existed when the job last matched its configuration.
	abandonedSnapshotCount int
	usedParallel           bool
}

func (o *resourceOracle) listOwnJobs() []simulator.Job {
	return slices.DeleteFunc(o.listJobs(), func(job simulator.Job) bool { return o.getOrigin(job.ID).owner != o })
}

func (o *resourceOracle) listLiveJobs() []simulator.Job {
	return slices.DeleteFunc(o.listOwnJobs(), func(job simulator.Job) bool { return !isLive(job) })
}

// listPipelines returns the live jobs, without the updates that have yet to take over or fail.
func (o *resourceOracle) listPipelines() []simulator.Job {
	return slices.DeleteFunc(o.listLiveJobs(), func(job simulator.Job) bool { return job.Replaces != "" && !job.Ran })
}

func (o *resourceOracle) recordImport(job simulator.Job, imported config) {
	origin := o.getOrigin(job.ID)
	if origin.owner == nil {
		*origin = jobOrigin{owner: o, config: imported, external: true}
		o.requiredAccount = job.Environment.ServiceAccountEmail
	}
	origin.imported, o.goodReleaseID = true, ""
}

// checkState checks the properties that hold for every stored state.
func (o *resourceOracle) checkState(state attributes) {
	jobs := o.listJobs()
	for _, job := range jobs {
		origin := o.getOrigin(job.ID)
		if state.listsJob(job.ID) && limitContinuedCreation.exempts(origin.abandonedBy == o && origin.continuable) {
			origin.owner = o
		}
		if state.listsJob(job.ID) && origin.owner != o {
			reportViolation(noTakeover, job, "state holds %s, which is not the resource's job", job.ID)
		}
	}
	o.checkPipelineCount()
	job, exists := findJob(jobs, state.getString("job_id"))
	if !exists || !isLive(job) {
		return
	}
	if job.Replaces != "" && !job.Ran {
		reportViolation(matchesState, job, "state holds %s, an update that has not run", job.ID)
	}
	parameters, _ := state["parameters"].(map[string]any)
	if origin := o.getOrigin(job.ID); origin.stored && !origin.imported && parameters[versionParameter] != job.Parameters[versionParameter] {
		reportViolation(matchesState, job, "%s has parameters %v in state, but %v in the service", job.ID, parameters, job.Parameters)
	}
}

func (o *resourceOracle) checkPipelineCount() {
	pipelines := slices.DeleteFunc(o.listPipelines(), func(job simulator.Job) bool {
		return limitAbandonedJob.exempts(o.getOrigin(job.ID).abandonedBy != nil)
	})
	if len(pipelines) > 1 && !limitParallelRollout.exempts(o.usedParallel && len(pipelines) == 2) {
		reportViolation(noDuplicate, pipelines[1], "%d pipelines run for one resource: %v", len(pipelines), formatJobs(pipelines))
	}
}

// checkTracked requires state to list each pipeline, or a job that it has updated.
func (o *resourceOracle) checkTracked(state attributes) {
	jobs := o.listJobs()
	for _, job := range o.listPipelines() {
		ancestor, exists := job, true
		for exists && !state.listsJob(ancestor.ID) {
			ancestor, exists = findJob(jobs, ancestor.Replaces)
		}
		if !exists {
			reportViolation(noLostJob, job, "%s is %s, but state has no reference to it", job.ID, job.State)
		}
	}
}

// checkPlan checks a plan that has succeeded.
func (o *resourceOracle) checkPlan(plan observedPlan) {
	if plan.action != "no-op" || plan.hadFaults {
		return
	}
	o.checkTracked(plan.prior)
	switch live := o.listPipelines(); {
	case plan.prior == nil:
	case plan.config.stopped && len(live) > 0:
		reportViolation(matchesConfig, live[0], "desired_state is stopped and the plan is empty, but these run: %v", formatJobs(live))
	case plan.config.stopped:
	case !plan.config.streaming:
		o.checkLastRun(plan)
	case len(live) == 0 && o.mayStayStopped(plan):
	case len(live) != 1 || live[0].ID != plan.prior.getString("job_id") || live[0].Name != plan.prior.getString("job_name"):
		reportViolation(matchesConfig, simulator.Job{}, "the plan is empty, state holds %v, and these run: %v",
			plan.prior["job_id"], formatJobs(live))
	default:
		o.checkJobOptions(live[0], plan.config)
		o.abandonedSnapshotCount = len(o.listSnapshots())
	}
}

func (o *resourceOracle) checkLastRun(plan observedPlan) {
	if actual := o.getOrigin(o.lastRunID).config.getResultKey(); actual != plan.config.getResultKey() {
		reportViolation(matchesConfig, simulator.Job{}, "the plan is empty, but the last run was of %q, not %q",
			actual, plan.config.getResultKey())
	}
}

func (o *resourceOracle) mayStayStopped(plan observedPlan) bool {
	job, _ := findJob(o.listJobs(), plan.prior.getString("job_id"))
	// A job whose type was never reported may have been a batch job.
	return limitRestartPolicy.exempts(forbidsRestart(plan.config.restartPolicy, job)) ||
		limitUnseenBatchResult.exempts(job.Purged && plan.prior.getString("type") == "") ||
		limitJobRetention.exempts(job.Purged && plan.config.restartPolicy == "on_failure")
}

func forbidsRestart(policy string, job simulator.Job) bool {
	return policy == "never" || policy == "on_failure" && !isFailed(job)
}

// checkJobOptions compares a streaming job with the configuration for which the plan is empty.
func (o *resourceOracle) checkJobOptions(job simulator.Job, expected config) {
	origin := o.getOrigin(job.ID)
	// The provider cannot tell an external update from the job of a killed apply.
	if limitKeptUpdate.exempts(expected.onExternalUpdate == "keep" && !origin.stored) {
		return
	}
	if origin.modified && !origin.imported {
		reportViolation(matchesConfig, job, "the plan is empty, but %s comes from an external update", job.ID)
	}
	matches := hasLaunchSettings(job, expected) && (hasWorkerLimits(job, expected) || !job.Ran)
	if !matches && !limitImportedOptions.exempts(origin.imported && job.Parameters[versionParameter] == expected.formatVersion()) {
		reportViolation(matchesConfig, job, "the plan is empty for %+v, but the job is %s %v %v with %d to %d workers",
			expected, job.Name, job.Parameters, job.Labels, job.MinWorkers, job.MaxWorkers)
	}
}

// mayContinueWithExternalUpdate reports whether the next creation may continue with a job that another client has updated.
// A creation never updates its job, so reverting that update takes a second apply.
func (o *resourceOracle) mayContinueWithExternalUpdate(state attributes, tainted bool) bool {
	return slices.ContainsFunc(o.listLiveJobs(), func(job simulator.Job) bool {
		origin := o.getOrigin(job.ID)
		return limitContinuedCreation.exempts(origin.modified && (state == nil || tainted || !origin.accepted))
	})
}

// mayFailWithoutFaults reports whether an apply needs an operator's decision, although no job is active.
func (o *resourceOracle) mayFailWithoutFaults(state attributes) bool {
	job, exists := findJob(o.listJobs(), state.getString("job_id"))
	// A launch with an unknown outcome may have a job.
	return limitProtectedJob.exempts(state.getString("deletion_policy") == "PREVENT" && !exists) ||
		limitUnseenBatchResult.exempts(job.Purged && !job.Streaming)
}
