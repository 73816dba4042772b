package job

import (
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// This file holds the transitions that a plan's steps make.

// NewRecord returns the record of a resource that has no job yet.
func NewRecord(platform Platform, desired *options.Resolved) *Record {
	record := &Record{Platform: platform, State: Unknown}
	if GetPolicy(desired).Stopped {
		record.State = NotStarted
	}
	record.NoSecrets = true
	record.SetAppliedOptions(desired, RecordStep{})
	return record
}

// SetPendingLaunch stores a launch that may have a job.
func (r *Record) SetPendingLaunch(launch PendingLaunch) { r.PendingLaunch = &launch }

// DropPendingLaunch removes a launch that has left no job.
func (r *Record) DropPendingLaunch() { r.PendingLaunch = nil }

// PromotePendingLaunch makes the pending launch's job the record's job.
func (r *Record) PromotePendingLaunch() {
	launch, previous := r.PendingLaunch, *r
	*r = Record{
		Platform: previous.Platform, Options: options.Resolve(previous.Options.Kind, launch.Config),
		ID: launch.JobID, State: Unknown, Type: launch.Type, Labels: launch.Labels,
		PrivateState: PrivateState{Launch: launch.Launch, Scaling: launch.Scaling},
	}
	r.Transition = Transition{Rollout: launch.Rollout, RetiringJobs: previous.RetiringJobs, OpenLaunchToken: previous.OpenLaunchToken}
	isUpdate := launch.ReplacedJobID != ""
	if isUpdate {
		r.State, r.Type = Running, Streaming
	} else if previous.State.IsStopped() {
		r.OpenLaunchToken = "" // the entry belongs to the stopped job
	}
	switch {
	case launch.Parallel && previous.IsActive():
		r.RetiringJobs = append(r.RetiringJobs, previous.toRetiringJob(isUpdate))
	case isUpdate:
		r.Scaled = previous.Scaled
		r.StreamingEngine = previous.HasStreamingEngine()
	}
}

// SetAppliedOptions records that the job matches desired.
func (r *Record) SetAppliedOptions(desired *options.Resolved, step RecordStep) {
	if !step.DefersRun {
		r.LastRunConfig = nil
	} else if r.LastRunConfig == nil {
		r.LastRunConfig = r.Options.Config()
	}
	r.InheritedScaling = r.getInheritedScaling(desired)
	r.NoSecrets = r.NoSecrets && len(desired.Secrets()) == 0
	r.UnmanagedOptions = desired.FilterUnmanaged(r.UnmanagedOptions)
	if r.Successor != nil && r.Successor.Hash.Matches(desired.ComputeLaunchHash(), true) {
		r.Successor = nil
	}
	jobName := desired.Text(options.Name)
	if r.ID != "" {
		jobName = r.Name()
		if path := r.getNewRestoreFrom(desired); path != "" && !r.IsActive() && !r.IsBatch() {
			r.SavedState = &RestorePoint{ID: path} // for the next launch
		}
	}
	r.Options = options.Resolve(desired.Kind, desired.PublicConfig())
	r.Imported = nil
	r.setName(jobName)
	switch {
	case step.StartsVerification:
		r.Rollout.State = Verifying
	case r.Rollout.State == "" && r.Successor == nil || r.IsFinished():
		r.EndRollout()
	}
}

func (r *Record) setName(name string) {
	if r.JobName = name; name == r.Options.Text(options.Name) {
		r.JobName = ""
	}
}

// SetRestorePoint starts a rollout that stops the job, and restores it from the saved state id.
func (r *Record) SetRestorePoint(id string) {
	r.Rollout = Rollout{State: Upgrading, Strategy: options.StrategySnapshot, Previous: r.toRelease(), RestorePointID: id}
}

// EndRollout removes the rollout, after which no rollback returns to its previous release.
func (r *Record) EndRollout() { r.Rollout = Rollout{} }

// RestorePrevious makes the previous job of a parallel rollout current again, and the current one a RetiringJob.
func (r *Record) RestorePrevious() {
	previous := r.Rollout.Previous
	retiringJobs := r.listRetiringJobsExcept(previous.JobID)
	if r.IsActive() {
		retiringJobs = append(retiringJobs, r.toRetiringJob(false))
	}
	*r = Record{
		Platform: r.Platform, Options: options.Resolve(r.Options.Kind, previous.Config),
		ID: previous.JobID, State: Running, Type: previous.Type, Labels: previous.Labels, PrivateState: previous.PrivateState,
	}
	r.RetiringJobs = retiringJobs
}

func (r *Record) listRetiringJobsExcept(id string) []RetiringJob {
	return slices.DeleteFunc(slices.Clone(r.RetiringJobs), func(retiring RetiringJob) bool { return retiring.ID == id })
}

// SetOpenLaunchToken stores the journal entry that a later operation must complete. "" is none.
func (r *Record) SetOpenLaunchToken(token string) { r.OpenLaunchToken = token }

// SetStopOptions copies from config the attributes that select how a destroy stops the job.
func (r *Record) SetStopOptions(config *options.Resolved) {
	for _, name := range []string{options.DeletionPolicy, options.OnDelete, options.SkipWaitOnTermination} {
		r.Options = r.Options.With(options.Config{name: config.Config()[name]})
	}
}

// BuildLaunch returns the launch of step, without a token unless it repeats the PendingLaunch. The request of that
// launch could still take effect, and with the same token its job is found.
func (r *Record) BuildLaunch(step SubmitStep, desired *options.Resolved, defaults Defaults) PendingLaunch {
	launch := PendingLaunch{
		Config: desired.PublicConfig(), Labels: defaults.GetEffectiveLabels(desired, r.Platform), Rollout: step.Rollout,
		Scaling: r.getScalingAfterLaunch(desired, step.Mode == SubmitUpdate), Launch: Launch{NoSecrets: len(desired.Secrets()) == 0},
		Parallel: step.Mode == SubmitParallel || step.Mode == SubmitServiceParallel,
	}
	if step.Mode == SubmitUpdate || step.Mode == SubmitServiceParallel {
		launch.ReplacedJobID, launch.JobName = r.ID, r.JobName
	}
	if step.Release != nil {
		launch.Labels = step.Release.Labels
	}
	earlier := r.PendingLaunch
	if earlier != nil && earlier.Matches(desired) && earlier.ReplacedJobID == launch.ReplacedJobID && earlier.Parallel == launch.Parallel {
		launch.Token, launch.ExcludedJobIDs, launch.JobName = earlier.Token, earlier.ExcludedJobIDs, earlier.JobName
		launch.Submitted = true
	}
	return launch
}
