package job

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// This file holds the transitions that a backend's report makes.

const maxReplacedJobIDs = 10

// NewImportedRecord returns the record of a job that the provider did not launch. status has Details.
func NewImportedRecord(platform Platform, config *options.Resolved, status Status, noSecrets bool) *Record {
	record := &Record{Platform: platform, Options: config, ID: status.ID, State: Unknown}
	record.Type = status.Type.OrElse("")
	record.Imported = &observe.ObservedOptions{}
	record.NoSecrets = noSecrets
	record.ApplyStatus(status)
	return record
}

// NewMovedRecord returns the record of a job from another provider's state. The first refresh completes it.
func NewMovedRecord(platform Platform, config *options.Resolved, status Status, labels map[string]string) *Record {
	// Any other state is read again: the job may have been replaced, or stored before it ran.
	if status.State != Done {
		status.State = Unknown
	}
	record := NewImportedRecord(platform, config, status, true)
	record.Labels = labels
	record.Moved = true
	Defaults{}.SetMovedLocation(record, nil)
	return record
}

// RecoverDiscardedState takes what a destroy needs from attributes, after Terraform has discarded the private state.
func (r *Record) RecoverDiscardedState(jobName string, retiringJobIDs []any) {
	r.Discarded = r.Discarded || r.Type != Batch
	r.setName(jobName)
	for _, id := range retiringJobIDs {
		r.RetiringJobs = append(r.RetiringJobs, RetiringJob{ID: fmt.Sprint(id), State: Unknown})
	}
}

// ApplyStatus copies status into the record. An empty or unknown State or Type keeps the previous one.
func (r *Record) ApplyStatus(status Status) {
	if status.Details != nil {
		r.applyDetails(status)
	}
	if r.applySavedState(status); status.NotFound && r.SavedState != nil {
		return // the job's outcome is known
	}
	if len(status.ReplacedJobIDs) > 0 {
		ids := slices.Concat(r.ReplacedJobIDs, status.ReplacedJobIDs)
		r.ReplacedJobIDs = ids[max(0, len(ids)-maxReplacedJobIDs):]
	}
	r.ID = status.ID
	if r.NotFound = status.NotFound; r.NotFound {
		r.State = Unknown
	}
	r.State = status.State.OrElse(r.State)
	r.Type = status.Type.OrElse(r.Type)
	r.acceptBatchSuccessor()
	if len(status.Scaling) > 0 {
		r.StreamingEngine = true
		r.captureScalingBaseline(status.Scaling)
	}
}

func (r *Record) applyDetails(status Status) {
	details, jobType := status.Details, cmp.Or(r.Type, status.Type)
	switch {
	case r.Imported != nil:
		r.applyImportedDetails(status)
	case status.ID != r.ID && !details.SameLaunch || r.Discarded && jobType == Streaming:
		strategy := options.StrategyUpdate
		if r.SavesStateOnStop() {
			strategy = options.StrategySnapshot
		}
		r.adoptSuccessor(status, strategy)
	}
	r.Moved = false
	r.NoSecrets = r.NoSecrets && !details.HasSecrets
	r.Discarded = r.Discarded && jobType != Streaming && jobType != Batch
	r.StreamingEngine = r.StreamingEngine || details.StreamingEngine
	if details.Labels != nil {
		r.Labels = details.Labels
	}
}

func (r *Record) applyImportedDetails(status Status) {
	details := status.Details
	r.Imported = &details.Observed
	r.UnmanagedOptions = details.Config.WithSchedulesOf(r.UnmanagedOptions)
	r.Scaled = len(status.Scaling) > 0
	// The hash of a batch job is ignored, since it is not run again for a difference that may not affect its result.
	if r.Successor = nil; details.Hash != "" && r.IsStreaming() {
		r.Successor = &Successor{Hash: details.Hash}
	}
	if status.ID != r.ID {
		r.Options = details.Observed.ApplyDrift(r.Options)
	}
}

// applySavedState stores status.SavedState. It must run before r.ID changes.
func (r *Record) applySavedState(status Status) {
	if status.ID != r.ID {
		r.RestoredFrom = r.GetSavepointPath()
		r.SavedState = nil
	}
	if saved := status.SavedState; saved != nil {
		r.SavedState = new(cmp.Or(*saved, RestorePoint{ID: r.RestoredFrom}))
	}
}

// adoptSuccessor makes the job of status, which has Details, the record's job.
func (r *Record) adoptSuccessor(status Status, strategy string) {
	details, config, keepsUpdates := status.Details, r.Options.Config(), GetPolicy(r.Options).KeepsExternalUpdates
	if r.CanRestorePrevious() {
		strategy = options.StrategyParallel // the previous job still runs, whatever has replaced the new one
	}
	if r.Successor != nil && r.Successor.Config != nil && !keepsUpdates {
		config = r.Successor.Config
	}
	previous := r.Rollout.Previous
	if strategy == "" {
		previous = nil
	} else if previous == nil || strategy != options.StrategyUpdate && r.Rollout.Strategy != strategy {
		previous = r.toRelease()
	}
	r.Rollout = Rollout{Strategy: strategy, Previous: previous, RestorePointID: r.Rollout.RestorePointID}
	r.Successor = &Successor{Hash: details.Hash, Config: config}
	r.Source, r.ScalingBaseline, r.Errors, r.LastRunConfig = nil, nil, nil, nil
	r.Scaled = r.Scaled || len(status.Scaling) > 0
	if details.Hash != "" {
		r.UnmanagedOptions = nil
	}
	if !keepsUpdates {
		r.Options = details.Observed.ApplyDrift(r.Options)
	}
}

// acceptBatchSuccessor makes a successor that is a batch run of the stored or the observed options an ordinary run,
// which only a change that affects its result repeats.
func (r *Record) acceptBatchSuccessor() {
	if r.Successor == nil || !r.IsBatch() {
		return
	}
	matches := func(config *options.Resolved) bool {
		return r.Successor.Hash.Matches(config.ComputeLaunchHash(), false)
	}
	if matches(r.Options) || matches(options.Resolve(r.Options.Kind, r.Successor.Config)) {
		r.Successor = nil
	}
}

// AdoptLaunchedJob takes a job that a killed apply launched without an in-place update. It reports whether that job
// is now the record's job. The previous job then becomes a RetiringJob if it is active.
func (r *Record) AdoptLaunchedJob(status Status) bool {
	isTracked := status.ID == r.ID || len(r.listRetiringJobsExcept(status.ID)) < len(r.RetiringJobs)
	strategy, sameName := "", status.Name == r.Name()
	switch {
	case isTracked, status.NotFound, status.State.IsStopped(), r.KeepsRunning() && status.State.IsTerminal():
		return false
	case r.KeepsRunning() && status.State.IsStopping():
		r.RetiringJobs = append(r.RetiringJobs, RetiringJob{ID: status.ID, Name: status.Name, State: status.State, Type: status.Type})
		return false
	case r.IsActive() && !sameName:
		strategy = options.StrategyParallel
	case r.Rollout.RestorePointID != "":
		strategy = options.StrategySnapshot
	}
	r.adoptSuccessor(status, strategy)
	if r.IsActive() {
		r.RetiringJobs = append(r.RetiringJobs, r.toRetiringJob(sameName))
	}
	r.ID, r.State = status.ID, Unknown
	r.PendingLaunch, r.PendingScalingOptions, r.Imported = nil, nil, nil
	r.setName(status.Name)
	r.ApplyStatus(status)
	return true
}

// ApplyRetiringStatus copies status into the RetiringJob jobID, or removes that job if it is no longer active. If a job
// has replaced the rollout's previous job, the rollout follows it.
func (r *Record) ApplyRetiringStatus(jobID string, status Status) {
	if previous := r.Rollout.Previous; status.ID != jobID && status.Details != nil && previous != nil && previous.JobID == jobID {
		followed := *previous
		if followed.JobID = status.ID; !status.Details.SameLaunch {
			followed.Successor = &Successor{Hash: status.Details.Hash}
			followed.Source = nil
		}
		r.Rollout.Previous = &followed
	}
	var active []RetiringJob
	for _, retiring := range r.RetiringJobs {
		if retiring.ID == jobID {
			retiring.ID, retiring.Name, retiring.State = status.ID, status.Name, status.State.OrElse(retiring.State)
			if status.NotFound || retiring.State.IsTerminal() || retiring.ID == r.ID {
				continue
			}
		}
		active = append(active, retiring)
	}
	r.RetiringJobs = active
}

// SetErrors stores the messages of a failed job. They must hold no secrets.
func (r *Record) SetErrors(messages []string) { r.Errors = messages }
