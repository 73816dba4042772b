package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// BuildDiagnostics returns the errors that forbid the plan, or else warnings that say what its steps stop,
// launch again or wait for.
func (p Plan) BuildDiagnostics() []diagnostic.Diagnostic {
	if p.current == nil {
		return nil
	}
	var violations []diagnostic.Diagnostic
	if p.desired == nil {
		violations = p.checkNotProtected()
	} else {
		violations = slices.Concat(p.checkKnownPolicy(), p.CheckDeletionPolicy(), p.checkRestorable())
	}
	if violations != nil {
		return violations
	}
	var warnings []diagnostic.Diagnostic
	warn := func(predicate string, paragraphs ...string) {
		warnings = append(warnings, p.current.NewWarning(predicate, paragraphs...))
	}
	p.describeRetiringJobs(warn)
	p.current = cmp.Or(p.restored, p.current) // the remaining steps act on that job
	switch {
	case p.desired == nil:
		p.describeDestroy(warn)
	case HasStep[RemoveStep](p.Steps):
		p.describeReplacement(warn)
	case p.SubmitsJob() && p.usesSavepoints():
		p.describeSavepointLaunch(warn)
	case p.SubmitsJob():
		p.describeLaunch(warn)
		p.describeFallbacks(warn)
	default:
		p.describeKeptJob(warn)
		if name := p.changes.firstSecretVersion; name != "" {
			warn("will not run again", "The first "+name+" only changes state, since the job was launched before the version was required. "+
				"If the write-only values have changed since then, apply this plan and then change the version.")
		}
	}
	if p.NoRollbackReason != "" {
		p.describeMissingRollback(warn)
	}
	return warnings
}

func (p Plan) describeMissingRollback(warn warnFunc) {
	advice := `rollout.strategy = "parallel" has no such limit, since the previous job runs until the new one is healthy.`
	if p.current.SavesStateOnStop() {
		advice = "The savepoint is kept, and the next apply continues from it."
	}
	warn("cannot be rolled back", p.NoRollbackReason+" If the new job fails or is unhealthy, the apply fails and leaves it.", advice)
}

type warnFunc func(predicate string, paragraphs ...string)

func (p Plan) describeLaunch(warn warnFunc) {
	current := p.current
	submit, _ := FindStep[SubmitStep](p.Steps)
	_, stops := findStop(p.Steps, CurrentJob)
	const parallelEffect = "The new job does not take over the pipeline's state. While both jobs run, they can process the same input twice."
	switch {
	case HasStep[ResumeStep](p.Steps):
		warn("has a launch in progress", "An earlier apply ended before its launch had a result. "+
			"This apply reads the result, and launches only if necessary.")
	case submit.Mode == SubmitNew && stops:
		warn("will be cancelled and will run again", p.formatCause()+" needs a new job, as a batch job cannot be updated.")
	case submit.Mode == SubmitNew && current.ID != "":
		warn("will be launched again", current.describeTerminalState(), current.FormatMessages(current.Errors), p.describeInitialState())
	case submit.Mode == SubmitFromRestorePoint && !stops:
		warn("will be restored from a snapshot", current.describeTerminalState(),
			fmt.Sprintf("The new job starts from snapshot %s, which an earlier rollout took. "+
				"To start without state, apply with -replace on this resource.", current.Rollout.RestorePointID))
	case submit.Mode == SubmitUpdate && p.changes.launchDiffers:
		warn("will be updated to its configuration", "The job was not launched from this configuration: "+
			"it was updated outside Terraform, or by an apply that was killed. "+
			`To leave such a job as it is, set on_external_update = "keep".`)
	}
	switch {
	case submit.Mode == SubmitFromRestorePoint && stops:
		warn("will be cancelled and restored from a snapshot", p.formatCause()+" cannot be made by an update. "+
			"The apply takes a snapshot, cancels the job and starts a new one from the snapshot. Input after the snapshot is processed again.")
	case submit.Mode == SubmitParallel:
		warn("will be "+p.formatStopMode(buildStopStep(p.desired))+" after a new job has started",
			p.formatCause()+` is made with rollout.strategy = "parallel". `+parallelEffect)
	case submit.Mode == SubmitServiceParallel:
		warn("will be drained by "+current.Platform.GetCapabilities().Name+" after a new job has started",
			"The parallel_replace_job_* options replace the update. "+parallelEffect,
			`No health check or rollback can prevent that drain. rollout.strategy = "parallel" drains the job only after the check.`)
	}
}

func (p Plan) describeFallbacks(warn warnFunc) {
	platform := p.current.Platform.GetCapabilities().Name
	if p.Fallbacks[JobIsBatch] != nil {
		warn("may be cancelled and run again", p.formatCause()+" needs a new job, and "+platform+" does not yet report this job's type. "+
			"A streaming job will be updated. A batch job will be cancelled, and will run again.")
	}
	if p.Fallbacks[Incompatible] != nil {
		value := `"drain_and_relaunch"`
		if p.desired.IsUnknown(options.OnIncompatibleUpdate) {
			value = "not known until apply"
		}
		warn("may be drained and launched again", "If "+platform+" finds the update incompatible, "+
			"the job is drained and a new one starts without its state, "+
			"because on_incompatible_update is "+value+".")
	}
}

// describeInitialState names the pipeline state that a relaunched streaming job starts from.
func (p Plan) describeInitialState() string {
	switch {
	case p.current.IsBatch():
		return ""
	case p.desired.Has(options.CreateFromSnapshot):
		return "The new job starts without pipeline state. create_from_snapshot is restored only once. To restore a newer snapshot, set its ID."
	}
	return "The new job starts without pipeline state."
}

func (p Plan) describeKeptJob(warn warnFunc) {
	current, waitUntil := p.current, p.desired.Text(options.WaitUntil)
	switch stop, stops := findStop(p.Steps, CurrentJob); {
	case stops && p.usesSavepoints() && stop.Mode != options.Drain:
		warn("will be "+p.formatStopMode(stop), `desired_state is "stopped". `+
			`The resource stays in state, and the next launch continues from the job's last state.`)
	case stops:
		warn("will be "+p.formatStopMode(stop), `desired_state is "stopped". `+
			`The resource stays in state, and the next launch starts without pipeline state.`)
	case p.policy.Stopped:
	case current.NeedsRelaunch():
		warn("is not running", current.describeTerminalState(), current.FormatMessages(current.Errors),
			fmt.Sprintf("restart_policy is %q, so it is not launched again. To launch it, apply with -replace on this resource.",
				p.policy.RestartPolicy))
	case current.NotFound:
		warn("may not be running", current.Platform.GetCapabilities().Name+" no longer has the job, and never reported that it finished. "+
			"It is not launched again, since it may be a finished batch job. To launch it, apply with -replace on this resource.")
	case HasStep[CheckHealthStep](p.Steps):
		warn("has not passed its health check", "The apply runs health_check on the job.", p.describeRollback())
	case HasStep[WaitStep](p.Steps) && waitUntil != "" && !current.HasReachedState(waitUntil):
		warn("will be waited for", fmt.Sprintf("It is not yet %s. The apply waits for that, and launches nothing.", waitUntil))
	case HasStep[ScaleStep](p.Steps) && len(current.PendingScalingOptions) > 0:
		warn("will be scaled", "The apply sends "+strings.Join(current.PendingScalingOptions, ", ")+" to the job. It keeps running.")
	}
	if len(p.changes.unverified) > 0 {
		warn("is assumed to match its configuration",
			current.Platform.GetCapabilities().Name+" does not report whether the job has "+strings.Join(p.changes.unverified, ", ")+
				" as configured. The job keeps running unchanged. If it lacks them, change triggers after this apply to deploy them.")
	}
}

func (p Plan) describeRollback() string {
	if p.Fallbacks[Unhealthy] == nil || p.NoRollbackReason != "" {
		return ""
	}
	return "If the check fails, the apply returns to the previous launch."
}

// describeRetiringJobs reports the resource's other active jobs.
func (p Plan) describeRetiringJobs(warn warnFunc) {
	stop, stops := findStop(p.Steps, RetiringJobs)
	stopAll, stopsAll := findStop(p.Steps, AllRetiringJobs)
	var restoredJobID string
	if HasStep[RestoreStep](p.Steps) {
		restoredJobID = p.current.Rollout.Previous.JobID
		warn("will be "+p.formatStopMode(stop), "An earlier parallel rollout launched it and did not complete. "+
			"Job "+restoredJobID+" is the resource's job again.")
	}
	for _, retiring := range p.current.RetiringJobs {
		subject := fmt.Sprintf("Job %s (%s) is %s.", retiring.ID, retiring.Name, retiring.State.Describe())
		switch {
		case retiring.ID == restoredJobID:
		case stopsAll:
			warn("has another job, which will be "+p.formatStopMode(stopAll), subject)
		case stops && retiring.NeedsStop():
			warn("has another job, which will be "+p.formatStopMode(stop), subject)
		default:
			warn("has another job that is still active", subject+" State tracks it until it terminates. "+
				"To cancel it and drop the data that it holds:",
				"  "+p.current.FromRetiringJob(retiring).FormatAdvice(AdviceCancel))
		}
	}
}

func (p Plan) describeDestroy(warn warnFunc) {
	switch stop, stops := findStop(p.Steps, CurrentJob); {
	case !p.current.IsActive() && p.current.GetSavepointPath() != "" && p.current.SavedState != nil:
		warn("is not running", "Destroying the resource keeps "+p.current.GetSavepointPath()+".")
	case !p.current.IsActive() && p.current.PendingLaunch == nil:
	case stops:
		warn("will be "+p.formatStopMode(stop), "Destroying the resource will stop the pipeline.")
	default:
		warn("will be left running", `deletion_policy is "ABANDON", so the job is only removed from state.`)
	}
}

func (p Plan) describeReplacement(warn warnFunc) {
	current, cause := p.current, p.formatCause()
	switch stop, stops := findStop(p.Steps, CurrentJob); {
	case current.Platform.GetCapabilities().Synchronous:
		warn("will run again", cause+" runs the program again.")
	case current.IsBatch() && !current.IsActive():
		warn("will run again", cause+" runs this batch job again.")
	case !current.IsActive():
		warn("will be launched again", cause+" needs a new job.", current.describeTerminalState())
	case !stops:
		warn("will be left running beside a new job", cause+` needs a new job, and deletion_policy is "ABANDON".`)
	case current.IsBatch():
		warn("will be cancelled and will run again", cause+" needs a new job, as a batch job cannot be updated. The running job will stop.")
	default:
		warn("will be "+p.formatStopMode(stop)+" and replaced", cause+" cannot be made by an update. "+
			"The running job will stop, and the new one does not take over its state.")
	}
}

// formatCause names the changes that need a new job, as the subject of a sentence.
func (p Plan) formatCause() string {
	for _, class := range []options.ChangeClass{options.Replace, options.Update} {
		if p.changes.has(class) {
			return "The change to " + p.desired.FormatOptionNames(p.changes.byClass[class])
		}
	}
	return "The difference between the job's launch and the configuration"
}

func (p Plan) formatStopMode(stop StopStep) string {
	switch {
	case p.current.IsBatch() || stop.Mode == options.Cancel:
		return "cancelled"
	case stop.Mode == options.Savepoint:
		return "stopped with a savepoint"
	case p.current.Type == "":
		return "drained or cancelled"
	case stop.Mode == options.DrainThenCancel:
		return "drained (cancelled at the timeout)"
	}
	return "drained"
}
