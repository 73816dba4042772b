package job

import (
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// These functions plan the launches of a streaming job on a platform with SavesStateOnStop. Each continues from the
// state of the job before it.

// usesSavepoints reports whether the current job's pipeline state passes to its successor through a savepoint.
func (p Plan) usesSavepoints() bool {
	return p.current != nil && p.current.SavesStateOnStop() && p.current.ID != "" && !p.current.IsBatch()
}

// hasNewRestoreFrom reports whether restore_from names, or may name, state that has not been restored.
func (p Plan) hasNewRestoreFrom() bool {
	return p.usesSavepoints() && (p.desired.IsUnknown(options.RestoreFrom) || p.current.getNewRestoreFrom(p.desired) != "")
}

// addSavepointSteps plans a job that continues from the current one, which is first stopped if it is active.
func (p *Plan) addSavepointSteps() {
	current := p.current
	rollout := Rollout{Strategy: options.StrategySnapshot, Previous: current.toRelease()}
	if earlier := current.Rollout; earlier.Previous != nil && (earlier.State != "" || current.State != Running) {
		rollout.Previous = earlier.Previous // the current job has not passed its checks
	}
	p.Steps = append(p.Steps, PrepareStep{})
	switch {
	case current.KeepsRunning():
		p.Steps = append(p.Steps, StopStep{Mode: options.Savepoint, KeepsState: true})
	case p.hasNewRestoreFrom():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePath, Rollout{Strategy: rollout.Strategy})...)
		return
	case current.State == Drained && current.GetSavepointPath() != current.Options.Text(options.RestoreFrom), current.IsFinished():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitNew, Rollout{})...)
		return
	case GetPolicy(current.Options).Stopped || current.State == Failed && current.Rollout.Previous == nil:
		rollout.Previous = nil // no release was running
	}
	p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePoint, rollout)...)
	p.addRollback(rollout)
}

// checkRestorable fails if the plan continues from a terminated job whose state is not known.
func (p Plan) checkRestorable() []diagnostic.Diagnostic {
	submit, _ := FindStep[SubmitStep](p.Steps)
	if !p.usesSavepoints() || submit.Mode != SubmitFromRestorePoint || p.current.IsActive() {
		return nil
	}
	if reason := p.current.getRestorePoint().LossReason; reason != "" {
		return p.current.NewErrors("has no state to continue from", reason,
			p.current.FormatMessages(p.current.Errors), p.current.FormatAdvice(AdviceRestore))
	}
	return nil
}

func (p Plan) describeSavepointLaunch(warn warnFunc) {
	current := p.current
	submit, _ := FindStep[SubmitStep](p.Steps)
	terminalState, messages := current.describeTerminalState(), current.FormatMessages(current.Errors)
	switch path := current.GetSavepointPath(); {
	case HasStep[StopStep](p.Steps):
		warn("will be stopped and restored from a savepoint", p.formatCause()+" needs a new job. "+
			"The apply checks the new pipeline, stops the job with a savepoint, and starts the new job from it.")
	case submit.Mode == SubmitFromRestorePath:
		warn("will be restored from restore_from", "Input since that savepoint or checkpoint is processed again.")
	case submit.Mode == SubmitNew || path == "":
		warn("will be launched again", terminalState, messages, "The new job starts without pipeline state.")
	default:
		warn("will be restored", "The job is not running. The new job starts from "+path+".", messages)
	}
}

// SavesStateOnStop reports whether the job's platform has that capability.
func (r *Record) SavesStateOnStop() bool { return r.Platform.GetCapabilities().SavesStateOnStop }

// getRestorePoint returns the state from which the successor of a terminated job can start.
func (r *Record) getRestorePoint() RestorePoint {
	switch {
	case !r.SavesStateOnStop():
		return RestorePoint{ID: r.Rollout.RestorePointID}
	case r.SavedState == nil:
		return RestorePoint{LossReason: r.Platform.GetCapabilities().Name + " no longer has the job, and does not report its last checkpoint."}
	}
	return *r.SavedState
}

// SelectRestorePoint returns the state from which the job of step starts.
func (r *Record) SelectRestorePoint(step SubmitStep, desired *options.Resolved) RestorePoint {
	switch {
	case step.Mode == SubmitFromRestorePath:
		return RestorePoint{ID: desired.Text(options.RestoreFrom)}
	case step.Release != nil && r.Rollout.RestorePointID != "":
		return RestorePoint{ID: r.Rollout.RestorePointID}
	}
	return r.getRestorePoint()
}

// GetSavepointPath returns the state that a terminated job left, or that an active job started from.
func (r *Record) GetSavepointPath() string {
	if r.SavedState != nil {
		return r.SavedState.ID
	}
	return r.RestoredFrom
}

// getNewRestoreFrom returns the restore_from of desired if the record does not yet have that value. Each value is
// restored at most once, since a later restore would repeat all the work since then.
func (r *Record) getNewRestoreFrom(desired *options.Resolved) string {
	if path := desired.Text(options.RestoreFrom); path != r.Options.Text(options.RestoreFrom) {
		return path
	}
	return ""
}

// RepeatsRestore reports whether a launch with config would start from the restore point that the record's job started from.
func (r *Record) RepeatsRestore(config *options.Resolved) bool {
	source := config.GetRestoreSource()
	return r.ID != "" && source != "" && source == r.Options.GetRestoreSource()
}
