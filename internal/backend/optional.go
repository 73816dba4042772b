package backend

import (
	"context"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Updater is a Backend on which a new job can replace a running one, or run beside it.
type Updater interface {
	// GetUpdateProgress reports whether the job launch.JobID has replaced launch.ReplacedJobID.
	GetUpdateProgress(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (UpdateProgress, error)
	// IsIncompatible reports whether the messages of a failed update job show a failed compatibility check.
	IsIncompatible(messages []string) bool
	// ListSuccessors returns, oldest first, the jobs that have not stopped and whose tokens come from NewToken
	// with current.ID or with the ID of another such job. It returns ErrUndecided while a job is starting that
	// may be a successor, or may replace current by an update.
	ListSuccessors(ctx context.Context, current job.Record, search SuccessorSearch) ([]job.Ref, error)
}

// UpdateProgress is the progress of an update. Neither flag is set while it is in progress.
type UpdateProgress struct {
	Succeeded, Failed bool
	// State is the state of the new job.
	State job.State
}

// SuccessorSearch selects the names under which ListSuccessors searches.
type SuccessorSearch struct {
	// Names are searched as they are. Without any, an earlier list of the active jobs may answer the search.
	Names []string
	// BaseNames are searched with the suffixes of a parallel rollout.
	BaseNames []string
	// EarlierJobIDs are the resource's other jobs, which may have successors of their own.
	EarlierJobIDs []string
}

// Scaler is a Backend that changes the options of a running job.
type Scaler interface {
	// ScaleJob sets the named in-flight options to their values in desired. mayHaveScaled is valid after an error too.
	ScaleJob(ctx context.Context, current job.Record, desired *options.Resolved, names []string) (mayHaveScaled bool, err error)
	// ListSchedules returns a running job's schedules, as values of options.AutoscalingSchedules.
	ListSchedules(ctx context.Context, ref job.Ref) ([]any, error)
}

// StateSaver is a Backend that saves a job's pipeline state while the job runs. On a platform with
// job.Capabilities.SavesStateOnStop, StopJob returns the restore point instead.
type StateSaver interface {
	// SaveState returns the ID of a new restore point, once that is ready.
	SaveState(ctx context.Context, current job.Record) (string, error)
	// FindSavedState returns the ID of the job's latest restore point from SaveState, or "".
	FindSavedState(ctx context.Context, ref job.Ref) (string, error)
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
