// Package backend defines what the executor needs from a platform that runs jobs.
package backend

import (
	"context"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// Driver is one platform, as one configured provider reaches it. It is safe for concurrent use.
type Driver interface {
	job.Platform
	// CheckLaunch validates desired at plan time against what it refers to, such as a template.
	CheckLaunch(ctx context.Context, desired *options.Resolved, check LaunchCheck) []diagnostic.Diagnostic
	// Open returns a Backend for one operation on a job with the given options. It does no I/O.
	Open(config *options.Resolved, session Session) Backend
}

// LaunchCheck describes the plan that CheckLaunch validates.
type LaunchCheck struct {
	// StopsJob is true if a job is stopped before the launch, so that a doubtful finding must be an error.
	StopsJob bool
	// MayBeOverwritten is true if triggers suggests that the same apply uploads new code.
	MayBeOverwritten bool
}

// SourceReader is a Driver that can read the code of a launch without launching it.
type SourceReader interface {
	// GetSourceDigest returns the job.Source.Digest that a launch with config would have now.
	GetSourceDigest(ctx context.Context, config *options.Resolved) (string, error)
}

// InputComputer is a Driver whose resource has options.Computed attributes.
type InputComputer interface {
	// ComputeInputs returns their planned values, each of which may be options.Unknown.
	ComputeInputs(configured *options.Resolved) (options.Config, []diagnostic.Diagnostic)
}

// PlanChecker is a Driver that checks the plan of an existing job against its platform.
type PlanChecker interface {
	// CheckPlan validates plan. config holds the options with which the plan reaches and stops the job.
	CheckPlan(ctx context.Context, current *job.Record, config *options.Resolved, plan job.Plan) []diagnostic.Diagnostic
}

// TemplateFinder is a Driver that launches templates.
type TemplateFinder interface {
	// FindTemplate returns the template of config, or nil if it cannot be read. CheckLaunch reports why.
	FindTemplate(ctx context.Context, config *options.Resolved) *options.Template
}

// Session is what one operation gives its Backend.
type Session struct {
	Redactor redact.Redactor
	// Poller retries the errors that IsRetryable selects.
	Poller wait.Poller
	// Logf writes one redacted line, prefixed with the job's name.
	Logf func(ctx context.Context, format string, args ...any)
	// StopTimeout limits each wait for a job to stop.
	StopTimeout job.Timeout
}

// Backend runs jobs on one platform. Its errors are classified with Mark.
type Backend interface {
	// PrepareLaunch validates the request, and completes request.Launch. It changes no job.
	PrepareLaunch(ctx context.Context, request *SubmitRequest) error
	// SubmitJob makes one attempt, and sets request.Launch.JobID if it learns the ID. After any error
	// but ErrNotSubmitted, the caller must call FindLaunchedJob before it retries.
	SubmitJob(ctx context.Context, request *SubmitRequest) error
	// FindLaunchedJob sets launch.JobID if a job has launch.Token. It reads ref.Name and ref.Location.
	FindLaunchedJob(ctx context.Context, ref job.Ref, launch *job.PendingLaunch) error
	// GetJobStatus returns the status of the job, or of the last job that has replaced it.
	GetJobStatus(ctx context.Context, ref job.Ref, read ReadOptions) (job.Status, error)
	// ListJobErrors returns the job's latest error messages, oldest first.
	ListJobErrors(ctx context.Context, ref job.Ref) ([]string, error)
	// StopJob requests options.Drain or options.Cancel, and does not wait.
	StopJob(ctx context.Context, ref job.Ref, mode string) error
	// Close releases what outlives SubmitJob, such as a launcher process.
	Close(ctx context.Context)
}

// SubmitRequest describes one launch.
type SubmitRequest struct {
	// Options include the write-only values.
	Options *options.Resolved
	Launch  *job.PendingLaunch
	// CurrentJobID is the job that state holds. It is empty for a resource's first launch.
	CurrentJobID string
	// Current is that job's record. The backend must not change it.
	Current *job.Record
	// IsUntracked is true if no resource will hold the job.
	IsUntracked bool
	// NameIsGenerated is true if this operation chose the job's name.
	NameIsGenerated bool
	Hash            options.LaunchHash
	// SnapshotID is the snapshot to start from, if any. It can be set after PrepareLaunch.
	SnapshotID string
	// Source is the code to launch in a rollback. If it is nil, the code at the configured path is launched.
	Source *job.Source
	// ExpectedDigest, unless empty, is the job.Source.Digest that the plan was made for.
	ExpectedDigest string
	// NeedsSource is true if a later rollback needs Launch.Source.
	NeedsSource bool
}

// ReadOptions modify GetJobStatus.
type ReadOptions struct {
	// AllowPrefetched permits a response that was read earlier in the same plan.
	AllowPrefetched bool
	// IncludeDetails sets Status.Details even if the job has not been replaced.
	IncludeDetails bool
	// LastState is the state that the record holds. A backend may omit what cannot have changed since.
	LastState job.State
}

// StateSaver is the Backend of a platform with job.Capabilities.SavesStateOnStop.
type StateSaver interface {
	// StopAndSaveState stops the job in mode, a value of on_delete, and returns its final status.
	StopAndSaveState(ctx context.Context, ref job.Ref, mode string) (job.Status, error)
}

// SourceReleaser is a Backend that uploads the code that it launches.
type SourceReleaser interface {
	// ReleaseSources deletes the uploads of the record's resource, except those with keptDigests.
	ReleaseSources(ctx context.Context, record *job.Record, keptDigests []string) error
}

// SuccessorFinder is a Backend that finds the jobs that a killed apply launched.
type SuccessorFinder interface {
	// ListSuccessors returns, oldest first, the jobs that have not stopped and whose tokens come from NewToken
	// with current.ID or with the ID of another such job. It returns ErrUndecided while a job is starting that
	// may be a successor, or may replace current by an update.
	ListSuccessors(ctx context.Context, current *job.Record, search SuccessorSearch) ([]job.Status, error)
}

// SuccessorSearch selects the names under which ListSuccessors searches.
type SuccessorSearch struct {
	// Names are searched as they are.
	Names []string
	// BaseNames are searched with the suffixes of a parallel rollout.
	BaseNames []string
	// EarlierJobIDs are the resource's other jobs, which may have successors of their own.
	EarlierJobIDs []string
	// AllowPrefetched permits an answer from an earlier list of the active jobs. It requires that Names is empty.
	AllowPrefetched bool
}

// Journal is a Backend that records launches outside Terraform state, which is written only when an operation returns.
type Journal interface {
	// ListJournalEntries maps the token of each launch with config to whether its entry is complete.
	ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error)
	// WriteJournalEntry opens or completes the entry of a launch with config.
	WriteJournalEntry(ctx context.Context, config *options.Resolved, token string, complete bool) error
}

// HealthReporter is a Backend that supports health_check.
type HealthReporter interface {
	// GetJobHealth reads what is new since the previous call. metric may be empty.
	GetJobHealth(ctx context.Context, ref job.Ref, metric string) (job.Health, error)
}

// NameChecker is a Backend on which two active jobs cannot have the same name.
type NameChecker interface {
	// WaitUntilNameAvailable returns once no other job has the name, or request.Launch.JobID is set.
	WaitUntilNameAvailable(ctx context.Context, request *SubmitRequest) error
}

// Updater is a Backend that supports job.SubmitUpdate.
type Updater interface {
	// GetUpdateProgress reports whether the job launch.JobID has replaced launch.ReplacedJobID.
	GetUpdateProgress(ctx context.Context, ref job.Ref, launch *job.PendingLaunch) (UpdateProgress, error)
	// IsIncompatible reports whether the messages of a failed update job show a failed compatibility check.
	IsIncompatible(messages []string) bool
}

// UpdateProgress is the progress of an update. Neither flag is set while it is in progress.
type UpdateProgress struct {
	Succeeded, Failed bool
	// State is the state of the new job.
	State job.State
}

// Scaler is a Backend that changes the options of a running job.
type Scaler interface {
	// ScaleJob sets the named in-flight options to their values in desired.
	ScaleJob(ctx context.Context, ref job.Ref, desired *options.Resolved, optionNames []string) error
}

// ScheduleReader is a Scaler that also takes options.AutoscalingSchedules.
type ScheduleReader interface {
	// ListSchedules returns a running job's schedules, as values of that attribute.
	ListSchedules(ctx context.Context, ref job.Ref) ([]any, error)
}

// Snapshotter is a Backend that saves a job's pipeline state.
type Snapshotter interface {
	// CreateSnapshot starts one snapshot of a running job, and does not wait until it is ready.
	CreateSnapshot(ctx context.Context, ref job.Ref, request job.SnapshotRequest) (job.Snapshot, error)
	// GetSnapshot reads the snapshot again. One that has expired has the state job.SnapshotDeleted.
	GetSnapshot(ctx context.Context, location job.Location, snapshot job.Snapshot) (job.Snapshot, error)
	// ListSnapshots returns the job's snapshots, oldest first.
	ListSnapshots(ctx context.Context, ref job.Ref) ([]job.Snapshot, error)
}

// NameResolver is a Backend that finds a job by name.
type NameResolver interface {
	// FindJobByName returns the active job named ref.Name, or else the last one launched.
	FindJobByName(ctx context.Context, ref job.Ref) (job.Status, error)
}

// ForceCanceller is a Backend that ends a job whose cancel does not complete.
type ForceCanceller interface {
	// ForceCancelJob requests the force cancel, and does not wait.
	ForceCancelJob(ctx context.Context, ref job.Ref) error
}

// Resumer is a Backend whose jobs can be paused.
type Resumer interface {
	// ResumeJob requests that a paused job continues, and does not wait.
	ResumeJob(ctx context.Context, ref job.Ref) error
}
