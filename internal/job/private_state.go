package job

import (
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// PrivateState is what state holds of a job beyond its attributes. Its JSON is part of the state
// format. Terraform discards it when it replaces a tainted resource, so each zero value is the safe one.
type PrivateState struct {
	// Imported holds the job's observed options from an import or a move until the first apply.
	Imported *observe.ObservedOptions `json:"adopted,omitempty"`
	// Moved is true until a job from another provider's state has been read.
	Moved bool `json:"moved,omitempty"`
	// NoSecrets is true if the job has no write-only values, so the service's messages may be quoted.
	NoSecrets       bool `json:"no_secrets,omitempty"`
	StreamingEngine bool `json:"streaming_engine,omitempty"`
	// Scaled is true once the job has in-flight values, which carry over to its update jobs.
	Scaled bool `json:"scaled,omitempty"`
	// PendingScalingOptions names the in-flight options that have not yet been sent to the job.
	PendingScalingOptions []string `json:"owed,omitempty"`
	// InheritedScaling holds the in-flight values that an imported job has and its configuration omits.
	// They are not drift, and last until the next launch.
	InheritedScaling map[string]string `json:"inherited,omitempty"`
	// NotFound is true if the last read did not find the job.
	NotFound bool `json:"gone,omitempty"`
	// Errors are the error messages of a failed job.
	Errors        []string       `json:"errors,omitempty"`
	PendingLaunch *PendingLaunch `json:"attempt,omitempty"`

	// JobName is set if the job's name differs from the name attribute.
	JobName string `json:"job_name,omitempty"`
	// Source is nil if the provider did not launch the job, or did not read its template.
	Source    *Source    `json:"source,omitempty"`
	Successor *Successor `json:"successor,omitempty"`
	Rollout   *Rollout   `json:"rollout,omitempty"`
	// Discarded is true from the loss of the private state until the job has been described again and its type is known.
	Discarded bool `json:"discarded,omitempty"`
	// ReplacedJobIDs are the latest jobs that updates outside a completed apply have replaced. A killed apply may
	// have launched a job from one of them.
	ReplacedJobIDs []string `json:"replaced_job_ids,omitempty"`
	// RetiringJobs are tracked until they terminate.
	RetiringJobs []RetiringJob `json:"retiring_jobs,omitempty"`
	// ScalingBaseline holds the value at launch of each in-flight option that the configuration omits.
	ScalingBaseline map[string]string `json:"scaling_baseline,omitempty"`
	// UnmanagedOptions holds the options that an imported job has and its configuration omits.
	UnmanagedOptions options.Config `json:"unmanaged_options,omitempty"`
	// LastRunConfig is the configuration that a batch job ran with, if it has changed while desired_state was "stopped".
	LastRunConfig options.Config `json:"last_run_config,omitempty"`
	// RestoredFrom is the savepoint or checkpoint that the job started from.
	RestoredFrom string `json:"restored_from,omitempty"`
	// SavedState is nil until the job has terminated.
	SavedState *SavedState `json:"saved_state,omitempty"`
	// OpenLaunchToken is the journal entry that a failed or interrupted creation left open.
	OpenLaunchToken string `json:"open_launch_token,omitempty"`
}
