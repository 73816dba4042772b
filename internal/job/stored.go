package job

import (
	"encoding/json"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// This file defines the stored parts of a Record. The JSON of every type in it is part of the state format.

// PrivateState is what state holds of a job beyond its attributes, grouped by lifetime. The groups are embedded, so their
// keys are flat. Terraform discards it when it replaces a tainted resource, so each zero value is the safe one.
type PrivateState struct {
	Origin
	Launch
	Scaling
	Observation
	Transition
}

// Origin describes a job that was not launched from the configuration in state. It ends with such a launch.
type Origin struct {
	// Imported holds the job's observed options from an import or a move until the first apply.
	Imported *observe.ObservedOptions `json:"adopted,omitempty"`
	// Moved is true until a job from another provider's state has been read.
	Moved     bool       `json:"moved,omitempty"`
	Successor *Successor `json:"successor,omitempty"`
	// Discarded is true from the loss of the private state until the job has been described again and its type is known.
	Discarded bool `json:"discarded,omitempty"`
	// ReplacedJobIDs are the latest jobs that updates outside a completed apply have replaced. A killed apply may
	// have launched a job from one of them.
	ReplacedJobIDs []string `json:"replaced_job_ids,omitempty"`
	// UnmanagedOptions holds the options that an imported job has and its configuration omits.
	UnmanagedOptions options.Config `json:"unmanaged_options,omitempty"`
	// LastRunConfig is the configuration that a batch job ran with, if it has changed while desired_state was "stopped".
	LastRunConfig options.Config `json:"last_run_config,omitempty"`
}

// Launch describes how a job was started. It ends when another job is promoted.
type Launch struct {
	// NoSecrets is true if the job has no write-only values, so the service's messages may be quoted.
	NoSecrets       bool `json:"no_secrets,omitempty"`
	StreamingEngine bool `json:"streaming_engine,omitempty"`
	// JobName is set if the job's name differs from the name attribute.
	JobName string `json:"job_name,omitempty"`
	// Source is nil if the provider did not launch the job, or did not read its template.
	Source *Source `json:"source,omitempty"`
	// RestoredFrom is the restore point that the job started from, on a platform with SavesStateOnStop.
	RestoredFrom string `json:"restored_from,omitempty"`
}

// Scaling describes a job's in-flight options. It ends when another job is promoted, unless by an update.
type Scaling struct {
	// Scaled is true once the job has in-flight values, which carry over to its update jobs.
	Scaled bool `json:"scaled,omitempty"`
	// PendingScalingOptions names the in-flight options that have not yet been sent to the job.
	PendingScalingOptions []string `json:"owed,omitempty"`
	// InheritedScaling holds the values that an imported job has and its configuration omits. They are not drift.
	InheritedScaling map[string]string `json:"inherited,omitempty"`
	// ScalingBaseline holds the value at launch of each in-flight option that the configuration omits.
	ScalingBaseline map[string]string `json:"scaling_baseline,omitempty"`
}

// Observation is what the last read of the job showed.
type Observation struct {
	NotFound bool `json:"gone,omitempty"`
	// Errors are the error messages of a failed job.
	Errors []string `json:"errors,omitempty"`
	// SavedState is nil until the job has terminated, on a platform with SavesStateOnStop.
	SavedState *RestorePoint `json:"saved_state,omitempty"`
}

// Transition is the work that a plan has started. It ends when the plan completes.
type Transition struct {
	PendingLaunch *PendingLaunch `json:"attempt,omitempty"`
	Rollout       Rollout        `json:"rollout,omitzero"`
	// RetiringJobs are tracked until they terminate.
	RetiringJobs []RetiringJob `json:"retiring_jobs,omitempty"`
	// OpenLaunchToken is the journal entry that a failed or interrupted creation left open.
	OpenLaunchToken string `json:"open_launch_token,omitempty"`
}

// PendingLaunch is a launch from before its submission until its job is promoted or fails to replace
// the current job. If the run ends in between, state holds it and the next run resumes it.
type PendingLaunch struct {
	// Token identifies the launch's job, as the value of options.LaunchLabel.
	Token string `json:"token"`
	// ExcludedJobIDs are the jobs of the same name that are known not to come from this launch.
	ExcludedJobIDs []string `json:"others,omitempty"`
	// JobID is empty until the job is found.
	JobID string `json:"job_id,omitempty"`
	// ReplacedJobID is the job that an update replaces.
	ReplacedJobID string `json:"replaces,omitempty"`

	// These fields become the Record's when the job is promoted.
	Config options.Config    `json:"config"`
	Labels map[string]string `json:"labels,omitempty"`
	Type   Type              `json:"type,omitempty"`
	Scaling
	Launch
	Rollout Rollout `json:"rollout,omitzero"`

	// Parallel is true if the current job is still active once this one runs.
	Parallel bool `json:"parallel,omitempty"`
	// Submitted is true once a request with Token may have reached the service.
	Submitted bool `json:"-"`
}

// RolloutState is the progress of a release that has not completed.
type RolloutState string

// The rollout states. The empty state needs no further step: the Rollout only records the previous release.
const (
	// Upgrading means that Terraform is stopping the job, to restore it from Rollout.RestorePointID.
	Upgrading RolloutState = "upgrading"
	// Verifying means that the job is new, and has not yet passed its checks.
	Verifying RolloutState = "verifying"
)

// Rollout is a release in progress. The zero value is none.
type Rollout struct {
	State RolloutState `json:"state,omitempty"`
	// Strategy is how the job came from Previous, as a value of rollout.strategy.
	Strategy string `json:"strategy,omitempty"`
	// Previous is the last release that passed its checks. It is nil if a rollback cannot return to one.
	Previous *Release `json:"previous,omitempty"`
	// RestorePointID is the saved state of Previous's job.
	RestorePointID string `json:"snapshot_id,omitempty"`
}

// Release is a Record that is no longer current.
type Release struct {
	JobID        string            `json:"job_id"`
	Type         Type              `json:"type,omitempty"`
	Config       options.Config    `json:"config"`
	Labels       map[string]string `json:"labels,omitempty"`
	PrivateState `json:"private"`
}

// RestorePoint is saved pipeline state: a snapshot, a savepoint or a retained checkpoint. The zero value means
// that the job never had state of its own.
type RestorePoint struct {
	// ID is a snapshot's ID or a path.
	ID string `json:"path,omitempty"`
	// LossReason is a sentence that says why there is no state that can safely be restored.
	LossReason string `json:"loss_reason,omitempty"`
}

// Source identifies the code that a job was launched from.
type Source struct {
	// Digest is the SHA-256 of the template, or of the files in the command.
	Digest string `json:"digest,omitempty"`
	// SelfContained is true if the launch can be repeated after its path has been overwritten.
	SelfContained bool `json:"self_contained,omitempty"`
	// Data is what the backend needs to repeat the launch.
	Data json.RawMessage `json:"data,omitempty"`
}

// Successor describes a job that took over the pipeline without a completed apply: through an external
// update, a killed apply or an import.
type Successor struct {
	// Hash is empty if the job has no hash label, or if its options differ from those that the label was computed for.
	Hash options.LaunchHash `json:"hash,omitempty"`
	// Config is the configuration in state before the job's own values were written to it.
	Config options.Config `json:"config,omitempty"`
}

// RetiringJob is an active job of the resource other than its current one.
type RetiringJob struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
	Type  Type   `json:"type,omitempty"`
	// ByService is true if the service stops the job.
	ByService bool `json:"by_service,omitempty"`
}
