package model

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// effect is a set of things that an apply does to jobs.
type effect uint8

const (
	updatesJob effect = 1 << iota
	// launchesJob is a launch without pipeline state.
	launchesJob
	// stopsJob is a stop that does not save the pipeline state.
	stopsJob
)

// effectsByPlannedAction is the table in "Review a plan" of the releases guide. A policy must treat an unknown action as the worst.
var effectsByPlannedAction = map[string]effect{
	"none": 0, "wait": 0, "scale": 0, "update": updatesJob, "launch": launchesJob, "stop": stopsJob,
	"relaunch": updatesJob | launchesJob | stopsJob, "rerun": updatesJob | launchesJob | stopsJob,
	unknown: updatesJob | launchesJob | stopsJob,
}

// permits reports whether a reviewer of the saved plan has been shown expected.
func (p observedPlan) permits(expected effect) bool {
	var effects effect
	if p.action != "no-op" {
		effects = effectsByPlannedAction[p.planned.getString("planned_action")]
	}
	if p.removesResource() {
		effects |= stopsJob
	}
	return effects&expected != 0
}

// checkApply checks each stop and launch of an apply, and the state that it leaves.
func (o *resourceOracle) checkApply(apply observedApply) {
	jobs := apply.jobsAfter
	launched := jobs[len(apply.jobsBefore):]
	for _, job := range launched {
		o.origins[job.ID] = &jobOrigin{owner: o, config: apply.config, stored: !apply.killed}
	}
	o.usedParallel = o.usedParallel || apply.config.strategy == "parallel"
	o.recordIntent(apply)
	stoppedPipeline := false
	for _, job := range jobs {
		if before, _ := findJob(apply.jobsBefore, job.ID); job.StopRequested != before.StopRequested {
			o.checkStop(apply, job)
			stoppedPipeline = stoppedPipeline || isLive(before)
		}
	}
	if apply.deleted {
		o.recordDestroy(apply)
	}
	for i, job := range launched {
		o.checkLaunch(apply, job, launched[:i])
	}
	if stoppedPipeline && len(launched) == 0 && apply.failed && apply.config.invalidTemplate && apply.deleted && apply.action == "replace" {
		reportViolation(checkedFirst, simulator.Job{}, "the apply stopped the job, and then rejected the template")
	}
	o.checkState(apply.state)
	if !apply.failed && (apply.ranToEnd() || apply.action == "destroy" && apply.state == nil) {
		o.checkTracked(apply.state)
	}
	o.checkRollback(apply, launched)
	o.recordRelease(apply, launched)
}

// recordIntent notes what the plan and its configuration permit from now on.
func (o *resourceOracle) recordIntent(apply observedApply) {
	if apply.config.serviceAccount != "" || apply.action == "destroy" && apply.deleted {
		o.requiredAccount = ""
	}
	// The replacement of a failed creation continues with its job, unless the options differ.
	lastRun := o.getOrigin(o.lastRunID).config
	mustContinue := apply.tainted && apply.action == "replace" && !apply.forced && !apply.config.stopped &&
		hasSameOptions(lastRun, apply.config) && !limitUnknownValue.exempts(apply.unknownPath != "")
	// A plan that has not seen the last run cannot announce its repetition.
	sawLastRun := apply.prior.getString("job_id") == o.lastRunID
	if !mustContinue && (sawLastRun && apply.permits(stopsJob) || apply.deleted && apply.action == "destroy") {
		o.mayRunAgain = true
	}
}

func hasSameOptions(a, b config) bool {
	return a.launchSettings == b.launchSettings && a.maxWorkers == b.maxWorkers && a.minWorkers == b.minWorkers
}

// recordDestroy releases the jobs that deletion_policy = "ABANDON" leaves running.
func (o *resourceOracle) recordDestroy(apply observedApply) {
	if !limitAbandonedJob.exempts(apply.prior.getString("deletion_policy") == "ABANDON") {
		return
	}
	for _, job := range apply.jobsBefore {
		if origin := o.getOrigin(job.ID); origin.owner == o && job.Active() {
			origin.owner, origin.abandonedBy, origin.continuable = nil, o, !origin.accepted || apply.killed
		}
	}
}

func (o *resourceOracle) checkStop(apply observedApply, job simulator.Job) {
	origin := o.getOrigin(job.ID)
	policy := apply.prior.getString("deletion_policy")
	// A rollback stops a job that no apply has accepted, while the previous release runs or has a snapshot.
	isCandidate := !origin.accepted && (job.FromSnapshot != "" || job.Name != origin.config.name)
	keepsState := o.hasSnapshot(job) && apply.permits(updatesJob)
	switch {
	case origin.owner != o:
		reportViolation(noTakeover, job, "%s was stopped, but is not the resource's job", job.ID)
	case policy == "ABANDON" && apply.removesResource(),
		policy == "PREVENT" && job.ID == apply.prior.getString("job_id") && !isCandidate && !keepsState:
		reportViolation(deletionPolicy, job, "%s was stopped although deletion_policy is %s", job.ID, policy)
	case !apply.permits(stopsJob) && !keepsState && !limitFailedRelease.exempts(isCandidate && !job.Healthy && apply.failed):
		reportViolation(plannedEffects, job, "%s was stopped by a plan with action %s and planned_action %v",
			job.ID, apply.action, apply.planned["planned_action"])
	case apply.config.strategy == "parallel" && !apply.config.stopped && !isCandidate:
		o.checkParallelStop(apply, job)
	}
}

func (o *resourceOracle) checkParallelStop(apply observedApply, job simulator.Job) {
	hasSuccessor := slices.ContainsFunc(o.listOwnJobs(), func(other simulator.Job) bool { return other.Ran && other.Name != job.Name })
	if job.Streaming && apply.action == "update" && job.ID == apply.prior.getString("job_id") && !hasSuccessor {
		reportViolation(plannedEffects, job, "a parallel rollout stopped %s before another job ran", job.ID)
	}
}

func (o *resourceOracle) hasSnapshot(job simulator.Job) bool {
	return slices.ContainsFunc(o.listSnapshots()[o.abandonedSnapshotCount:], func(snapshot simulator.Snapshot) bool {
		return snapshot.JobID == job.ID && snapshot.State == "READY"
	})
}

// isUpdate is also true for an update whose target had ended, which has no Replaces.
func isUpdate(job simulator.Job) bool {
	return job.Replaces != "" || strings.Contains(string(job.Request), `"update":true`)
}

// checkLaunch checks job, which the apply launched after earlierJobs.
func (o *resourceOracle) checkLaunch(apply observedApply, job simulator.Job, earlierJobs []simulator.Job) {
	if job.Replaces != "" && o.getOrigin(job.Replaces).owner != o {
		reportViolation(noTakeover, job, "%s updates %s, which is not the resource's job", job.ID, job.Replaces)
	}
	o.checkLaunchIsPlanned(apply, job, earlierJobs)
	if slices.ContainsFunc(o.listSnapshots()[:o.abandonedSnapshotCount], func(s simulator.Snapshot) bool { return s.ID == job.FromSnapshot }) {
		reportViolation(noStaleSnapshot, job, "%s was restored from %s, after which its job had continued", job.ID, job.FromSnapshot)
	}
	if len(earlierJobs) == 0 {
		o.checkLaunchIsNeeded(apply, job)
		o.checkLaunchOptions(apply, job)
	}
	if isUpdate(job) { // an update of a batch job, whose type was unknown, runs nothing
		return
	}
	o.checkNameIsFree(apply, job)
	if apply.config.streaming {
		return
	}
	last, exists := findJob(o.listJobs(), o.lastRunID)
	isRepeated := exists && o.getOrigin(last.ID).config.getResultKey() == apply.config.getResultKey()
	if isRepeated && !o.mayRunAgain && (last.State == "JOB_STATE_DONE" || isLive(last)) {
		reportViolation(noDuplicate, job, "the batch job ran twice for one change: %s, then %s", last.ID, job.ID)
	}
	o.lastRunID, o.mayRunAgain = job.ID, false
}

func (o *resourceOracle) checkLaunchIsPlanned(apply observedApply, job simulator.Job, earlierJobs []simulator.Job) {
	expected := launchesJob
	if isUpdate(job) {
		expected = updatesJob
	} else if job.FromSnapshot != "" {
		expected |= updatesJob
	}
	current, _ := findJob(o.listJobs(), apply.prior.getString("job_id"))
	releaseFailed := slices.ContainsFunc(earlierJobs, func(earlier simulator.Job) bool { return isFailed(earlier) && earlier.Ran }) ||
		isFailed(current) && !o.getOrigin(current.ID).accepted
	switch {
	case apply.planned["job_id"] != unknown:
		reportViolation(plannedEffects, job, "%s was launched although the plan had a known job_id", job.ID)
	case !apply.permits(expected) && !limitFailedRelease.exempts(apply.permits(updatesJob) && releaseFailed):
		reportViolation(plannedEffects, job, "%s was launched (update: %t) although planned_action is %v",
			job.ID, isUpdate(job), apply.planned["planned_action"])
	}
}

// checkLaunchIsNeeded rejects the replacement of an accepted streaming job that only an operator may ask for.
func (o *resourceOracle) checkLaunchIsNeeded(apply observedApply, job simulator.Job) {
	ownJobs := slices.DeleteFunc(slices.Clone(apply.jobsBefore), func(job simulator.Job) bool { return o.getOrigin(job.ID).owner != o })
	if len(ownJobs) == 0 || apply.action == "create" || apply.forced || apply.tainted || !apply.config.streaming {
		return
	}
	last := ownJobs[len(ownJobs)-1]
	origin := o.getOrigin(last.ID)
	if !origin.accepted || origin.external || limitUnknownValue.exempts(apply.unknownPath != "") {
		return
	}
	if isLive(last) && hasSameOptions(origin.config, apply.config) && last.MaxWorkers == int64(apply.config.maxWorkers) {
		reportViolation(noNeedlessLaunch, job, "%s was launched although %s runs the same configuration", job.ID, last.ID)
	}
	o.checkRestart(apply, job, last)
}

func (o *resourceOracle) checkRestart(apply observedApply, job, last simulator.Job) {
	wasRequested := apply.prior.getString("desired_state") == "stopped" || o.getOrigin(last.ID).config.trigger != apply.config.trigger
	endedByItself := apply.prior.getString("state") != "JOB_STATE_RUNNING" && !isLive(last) && last.StopRequested == ""
	if endedByItself && !wasRequested && forbidsRestart(apply.config.restartPolicy, last) {
		reportViolation(restartPolicy, job, "%s was launched although %s is %s and restart_policy is %s",
			job.ID, last.ID, last.State, apply.config.restartPolicy)
	}
}

// checkLaunchOptions checks that a launch of the configuration has the provider's defaults and an imported job's identity.
func (o *resourceOracle) checkLaunchOptions(apply observedApply, job simulator.Job) {
	account := job.Environment.ServiceAccountEmail
	if o.requiredAccount != "" && account == "" {
		reportViolation(checkedFirst, job, "%s lacks the imported job's service account %s", job.ID, o.requiredAccount)
	}
	mayBeRollback := apply.config.hasRollback() && apply.action == "update" && (apply.failed || apply.killed || apply.interrupted)
	hasDefaults := account == apply.defaults.getServiceAccount(apply.config) && job.Environment.MachineType == apply.defaults.machineType
	if !mayBeRollback && !hasDefaults {
		reportViolation(matchesConfig, job, "%s has account %q and machine type %q, but the defaults are %+v",
			job.ID, account, job.Environment.MachineType, apply.defaults)
	}
}

// checkNameIsFree rejects a launch beside another resource's job with the same configured name. Dataflow rejects it only if
// neither job's name has a suffix.
func (o *resourceOracle) checkNameIsFree(apply observedApply, job simulator.Job) {
	for _, other := range o.listJobs() {
		origin := o.getOrigin(other.ID)
		if origin.owner != nil && origin.owner != o && origin.config.name == apply.config.name && isLive(other) && isLive(job) {
			reportViolation(noDuplicate, job, "%s was launched although %s (%s) runs the same pipeline", job.ID, other.ID, other.Name)
		}
	}
}

// checkRollback requires the last good release to run after a failed one.
func (o *resourceOracle) checkRollback(apply observedApply, launched []simulator.Job) {
	good, actual := o.getOrigin(o.goodReleaseID), apply.config
	isRelease := apply.action == "update" && len(launched) > 0 && good.config.launchSettings != actual.launchSettings
	if o.goodReleaseID == "" || !isRelease || !apply.failed || !apply.ranToEnd() || !actual.hasRollback() || isRollbackExempt(good, actual) {
		return
	}
	goodJob, _ := findJob(apply.jobsAfter, o.goodReleaseID)
	if before, _ := findJob(apply.jobsBefore, goodJob.ID); isFailed(goodJob) || !isLive(before) && before.ReplacedBy == "" {
		return // the apply has launched a pipeline that was not running
	}
	runsGoodRelease := func(job simulator.Job) bool { return hasLaunchSettings(job, good.config) && job.Image == goodJob.Image }
	if !slices.ContainsFunc(o.listLiveJobs(), runsGoodRelease) {
		reportViolation(rollsBack, launched[0], "the release failed, and no job runs the launch of %s: %v",
			o.goodReleaseID, formatJobs(o.listLiveJobs()))
	}
}

// isRollbackExempt is where a rollback_available attribute would be compared with the documented cases.
func isRollbackExempt(good *jobOrigin, release config) bool {
	return limitNewSecretVersion.exempts(good.config.secretVersion != release.secretVersion) ||
		limitOverwrittenCode.exempts(good.config.trigger != release.trigger && !release.flex) ||
		limitUnidentifiedCode.exempts(good.imported || good.external)
}

// recordRelease updates the job that the apply has accepted, and the release to which a rollback must return.
func (o *resourceOracle) recordRelease(apply observedApply, launched []simulator.Job) {
	job, exists := findJob(o.listJobs(), apply.state.getString("job_id"))
	switch {
	case exists && apply.ranToEnd() && !apply.failed && !apply.config.stopped:
		origin := o.getOrigin(job.ID)
		origin.accepted, o.goodReleaseID = true, ""
		if isLive(job) && job.Streaming && origin.config.launchSettings == apply.config.launchSettings {
			o.goodReleaseID = job.ID
		}
		o.abandonedSnapshotCount = len(o.listSnapshots())
	case apply.killed && apply.action == "update" && apply.config.hasRollback() && !apply.config.stopped:
	case len(launched) > 0 || apply.permits(stopsJob):
		o.goodReleaseID = ""
	}
}

func hasLaunchSettings(job simulator.Job, expected config) bool {
	// acctest.FakeProgram does not submit its zone.
	return job.Parameters[versionParameter] == expected.formatVersion() && job.Parameters[secretParameter] == expected.formatSecret() &&
		job.Labels["team"] == expected.team && (job.Environment.WorkerZone == expected.zone || expected.program) &&
		strings.HasPrefix(job.Name, expected.name) &&
		(expected.serviceAccount == "" || job.Environment.ServiceAccountEmail == expected.serviceAccount)
}

func hasWorkerLimits(job simulator.Job, expected config) bool {
	return (expected.maxWorkers == 0 || job.MaxWorkers == int64(expected.maxWorkers)) &&
		(job.MinWorkers == int64(expected.minWorkers) || expected.minWorkers == 0 && job.MinWorkers == 1)
}
