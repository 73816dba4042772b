// Package backend defines what the executor needs from a platform that runs jobs.
package backend

import (
	"context"
	"time"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// Driver is one platform, as one configured provider reaches it. It is safe for concurrent use.
type Driver interface {
	job.Platform
	// CheckPlan validates a plan against what it refers to, such as a template, a snapshot or a cluster.
	CheckPlan(ctx context.Context, check PlanCheck) []diagnostic.Diagnostic
	// ReadSource reads the code that a launch with config would have now.
	ReadSource(ctx context.Context, config *options.Resolved) (Source, error)
	// Open returns a Backend for one operation on a job with the given options. It does no I/O.
	Open(config *options.Resolved, session Session) (Backend, error)
}

// PlanCheck describes a plan.
type PlanCheck struct {
	// Desired is nil for a destroy.
	Desired *options.Resolved
	// Current is the job that the plan keeps, stops or replaces. It is the zero value if none is known.
	Current job.Record
	// IsNewResource is true for a creation and for a replacement.
	IsNewResource bool
	SubmitsJob    bool
	// StopsJob is true if a job is stopped before the launch, so that a doubtful finding must be an error.
	StopsJob bool
	// StopMode is the mode of the plan's first stop, or "".
	StopMode string
}

// Source is the code of a launch.
type Source struct {
	// Digest is the value of job.Source.Digest.
	Digest string
	// Template is nil unless the code is a template of the launch's kind.
	Template *options.Template
}

// Session is what one operation gives its Backend.
type Session struct {
	Redactor redact.Redactor
	// Poller retries the errors that IsRetryable selects.
	Poller wait.Poller
	// Logf writes one redacted line, prefixed with the job's name.
	Logf func(ctx context.Context, format string, args ...any)
	// Claim reserves key until the operation ends. It is false if another operation of this process holds key.
	Claim func(key any) bool
	// StopTimeout limits each wait for a job to stop.
	StopTimeout job.Timeout
}

// Backend runs jobs on one platform. Its errors are classified with Mark. It changes no argument.
type Backend interface {
	// PrepareLaunch validates the request, and returns its Launch with what the platform adds. It changes no job.
	PrepareLaunch(ctx context.Context, request SubmitRequest) (job.PendingLaunch, error)
	// SubmitJob makes one attempt at the launch that was prepared last. The result is valid after an error too.
	// After any error but ErrNotSubmitted, the caller must call FindLaunchedJob before it retries.
	SubmitJob(ctx context.Context, request SubmitRequest) (SubmitResult, error)
	// FindLaunchedJob returns launch, with JobID set if a job named ref.Name has its token. The result is valid after an error too.
	FindLaunchedJob(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error)
	// GetJobStatus returns the status of the job, or of the last job that has replaced it.
	GetJobStatus(ctx context.Context, ref job.Ref, read ReadOptions) (job.Status, error)
	// ListJobErrors returns the job's latest error messages, oldest first.
	ListJobErrors(ctx context.Context, ref job.Ref) ([]string, error)
	// StopJob advances the stop of a job in mode: options.Drain, options.Cancel or options.Savepoint. The caller repeats
	// it until the job is no longer active.
	StopJob(ctx context.Context, current job.Record, mode string) (StopResult, error)
	// Close ends the operation. It releases what outlives SubmitJob, such as a launcher process or an uploaded jar.
	Close(ctx context.Context, outcome Outcome)
}

// SubmitRequest describes one launch.
type SubmitRequest struct {
	// Options include the write-only values.
	Options *options.Resolved
	Launch  job.PendingLaunch
	// Current is the job that state holds. Its ID is empty for a resource's first launch.
	Current job.Record
	// IsUntracked is true if no resource will hold the job.
	IsUntracked bool
	// NameIsGenerated is true if this operation chose the job's name.
	NameIsGenerated bool
	Hash            options.LaunchHash
	// RestorePointID is the saved state to start from, if any. PrepareLaunch does not get it.
	RestorePointID string
	// Source is the code to launch in a rollback. If it is nil, the code at the configured path is launched.
	Source *job.Source
	// ExpectedDigest, unless empty, is the job.Source.Digest that the plan was made for.
	ExpectedDigest string
}

// SubmitResult is the outcome of SubmitJob.
type SubmitResult struct {
	// Launch is the request's, with a JobID if the job is known.
	Launch job.PendingLaunch
	// IsUnsent is true if the attempt ended before its request: it found the launch's job, or another job with its name.
	IsUnsent bool
}

// StopResult is the outcome of StopJob.
type StopResult struct {
	// Status is nil if the call read none.
	Status *job.Status
	// IsAccepted is true if the job will terminate without a further call.
	IsAccepted bool
}

// Outcome is what an operation leaves of a resource.
type Outcome struct {
	Record job.Record
	// ReleasesUploads is true if the uploads that the resource no longer needs can be deleted. With IsRemoved it needs none.
	ReleasesUploads, IsRemoved bool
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

// GetReadOptions returns the options with which the status of current is read.
func GetReadOptions(current job.Record) ReadOptions {
	return ReadOptions{IncludeDetails: current.Moved || current.Discarded, LastState: current.State}
}

// ReadJobErrors returns the error messages of a failed job. They can appear shortly after its state changes.
func ReadJobErrors(ctx context.Context, reader Backend, ref job.Ref) []string {
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	messages, err := reader.ListJobErrors(ctx, ref)
	if len(messages) == 0 && err == nil && wait.Sleep(ctx, time.Second) == nil {
		messages, _ = reader.ListJobErrors(ctx, ref) // the caller reports the job's failure without them
	}
	return messages
}
