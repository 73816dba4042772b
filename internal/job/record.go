// Package job models a resource's job, and plans the steps that make it match a configuration.
// It does no I/O.
package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

const maxReplacedJobIDs = 10

// Record is what Terraform state holds of a resource's job.
type Record struct {
	Platform Platform
	// Options are the job's options, without write-only values.
	Options *options.Resolved
	// ID is empty while the outcome of the first launch is unknown.
	ID      string
	State   State
	Type    Type
	Labels  map[string]string
	Private PrivateState
	// IsLegacyState is true if state has no planned_action. The provider that wrote it did not require the version of a write-only attribute.
	IsLegacyState bool
}

// Name returns the job's name in the service.
func (r *Record) Name() string { return cmp.Or(r.Private.JobName, r.Options.Text(options.Name)) }

func (r *Record) setName(name string) {
	if r.Private.JobName = name; name == r.Options.Text(options.Name) {
		r.Private.JobName = ""
	}
}

// Ref returns the job's identity.
func (r *Record) Ref() Ref {
	return Ref{ID: r.ID, Name: r.Name(), Location: GetLocation(r.Options), Endpoint: r.Options.Text(options.Endpoint)}
}

// ConsoleURL returns the job's page, or "" if it has none.
func (r *Record) ConsoleURL() string {
	if r.ID == "" {
		return ""
	}
	return r.Platform.FormatConsoleURL(r.Ref())
}

// WithJob returns a record of another job with the same name and location, for use in messages.
func (r *Record) WithJob(id string, state State) *Record {
	return &Record{Platform: r.Platform, Options: r.Options, ID: id, State: state, Private: PrivateState{JobName: r.Private.JobName}}
}

// IsStreaming reports whether the job is known to be a streaming job.
func (r *Record) IsStreaming() bool { return r.Type == Streaming }

// IsBatch reports whether the job must be treated as a batch job. A queued Flex job has neither type. One
// that is no longer found and never had a type may have finished, so it must not run again.
func (r *Record) IsBatch() bool {
	return r.Type == Batch || r.Type == "" && (r.IsFinished() || r.Private.NotFound)
}

// HasStreamingEngine reports whether the service or the options show Streaming Engine.
func (r *Record) HasStreamingEngine() bool {
	return r.Private.StreamingEngine || r.Options.UsesStreamingEngine()
}

// IsFinished reports whether the job has completed its work.
func (r *Record) IsFinished() bool { return r.State == Done }

// NeedsRelaunch reports whether the job has stopped, or is stopping, without completing its work.
func (r *Record) NeedsRelaunch() bool {
	return r.ID == "" || r.State.IsStopped() || r.State.IsStopping() || r.Private.NotFound && r.IsStreaming()
}

// IsActive reports whether a stop would end work in progress.
func (r *Record) IsActive() bool { return r.ID != "" && !r.State.IsTerminal() && !r.Private.NotFound }

// HasReachedState reports whether the job satisfies a value of wait_until.
func (r *Record) HasReachedState(waitUntil string) bool {
	switch {
	case r.IsFinished(), waitUntil == options.WaitSubmitted:
		return true
	case waitUntil == options.WaitDone && !r.IsStreaming():
		return false
	}
	return r.Private.NotFound || !r.State.IsStarting()
}

// ApplyStatus copies status into the record. An empty or unknown State or Type keeps the previous one.
func (r *Record) ApplyStatus(status Status) {
	if status.Details != nil {
		r.applyDetails(status)
	}
	if r.applySavedState(status); status.NotFound && r.Private.SavedState != nil {
		return // the job's outcome is known
	}
	if len(status.ReplacedJobIDs) > 0 {
		ids := slices.Concat(r.Private.ReplacedJobIDs, status.ReplacedJobIDs)
		r.Private.ReplacedJobIDs = ids[max(0, len(ids)-maxReplacedJobIDs):]
	}
	r.ID, r.Private.NotFound = status.ID, status.NotFound
	if status.NotFound {
		r.State = Unknown
	}
	if status.State != "" && status.State != Unknown {
		r.State = status.State
	}
	if status.Type == Batch || status.Type == Streaming {
		r.Type = status.Type
	}
	r.acceptBatchSuccessor()
	if len(status.Scaling) > 0 {
		r.Private.StreamingEngine = true
		r.captureScalingBaseline(status.Scaling)
	}
}

func (r *Record) applyDetails(status Status) {
	details, jobType := status.Details, cmp.Or(r.Type, status.Type)
	if r.Private.Imported != nil {
		r.Private.Imported, r.Private.UnmanagedOptions = &details.Observed, details.Config.WithSchedulesOf(r.Private.UnmanagedOptions)
		r.Private.Scaled = len(status.Scaling) > 0
		r.SetImportedHash(details.Hash)
	} else if status.ID != r.ID && !details.SameLaunch || r.Private.Discarded && jobType == Streaming {
		strategy := options.StrategyUpdate
		if r.SavesStateOnStop() {
			strategy = options.StrategySnapshot
		}
		r.adoptSuccessor(status, strategy)
	}
	if r.Private.Imported != nil && status.ID != r.ID {
		r.Options = details.Observed.ApplyDrift(r.Options)
	}
	r.Private.Moved, r.Private.Discarded = false, r.Private.Discarded && jobType != Streaming && jobType != Batch
	r.Private.StreamingEngine = r.Private.StreamingEngine || details.StreamingEngine
	if details.Labels != nil {
		r.Labels = details.Labels
	}
}

// SetImportedHash records the launch hash of an imported job, which may be empty. It ignores that of a batch job,
// which is not run again for a difference that may not affect its result.
func (r *Record) SetImportedHash(hash options.LaunchHash) {
	r.Private.Successor = nil
	if hash != "" && r.IsStreaming() {
		r.Private.Successor = &Successor{Hash: hash}
	}
}

// SetAppliedOptions records that the job matches desired.
func (r *Record) SetAppliedOptions(desired *options.Resolved) {
	r.Private.InheritedScaling = r.getInheritedScaling(desired)
	r.Private.NoSecrets = r.Private.NoSecrets && len(desired.Secrets()) == 0
	r.Private.UnmanagedOptions = desired.FilterUnmanaged(r.Private.UnmanagedOptions)
	if successor := r.Private.Successor; successor != nil && successor.Hash.Matches(desired.ComputeLaunchHash(), true) {
		r.Private.Successor = nil
	}
	if r.ID != "" && !r.IsActive() && !r.IsBatch() && r.GetNewRestoreFrom(desired) != "" {
		r.Private.SavedState = &SavedState{Path: r.GetNewRestoreFrom(desired)} // for the next launch
	}
	jobName := desired.Text(options.Name)
	if r.ID != "" {
		jobName = r.Name()
	}
	r.Options, r.Private.Imported = options.Resolve(desired.Kind, desired.PublicConfig()), nil
	r.setName(jobName)
}

// RepeatsRestore reports whether a launch with config would start from the snapshot or savepoint that the record's job started from.
func (r *Record) RepeatsRestore(config *options.Resolved) bool {
	source := config.GetRestoreSource()
	return r.ID != "" && source != "" && source == r.Options.GetRestoreSource()
}

// GetPinnedDigest returns the digest of the job's template if triggers holds it, or "".
func (r *Record) GetPinnedDigest() string {
	for _, value := range r.Options.Entries(options.Triggers) {
		if source := r.Private.Source; source != nil && value == source.Digest && r.Options.Kind.IsTemplate() {
			return value
		}
	}
	return ""
}

// NewWarning returns a warning whose summary starts with the job's name, and whose detail ends with its ID and URL.
func (r *Record) NewWarning(predicate string, paragraphs ...string) diagnostic.Diagnostic {
	return diagnostic.NewWarning(fmt.Sprintf("Job %q %s", r.Name(), predicate), append(paragraphs, r.FormatReference())...)
}

// NewError is NewWarning for an error.
func (r *Record) NewError(predicate string, paragraphs ...string) diagnostic.Diagnostic {
	return r.NewWarning(predicate, paragraphs...).AsError()
}

// FormatReference returns the job's ID, state and URL, indented so that the CLI does not wrap the lines.
func (r *Record) FormatReference() string {
	if r.ConsoleURL() == "" {
		return ""
	}
	return fmt.Sprintf("  Job:     %s (%s)\n  Console: %s", r.ID, FormatState(r.State), r.ConsoleURL())
}

// FormatMessages returns a job's error messages as a list, or "" if there are none.
func (r *Record) FormatMessages(messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	return r.Platform.GetName() + " reports:\n- " + strings.Join(messages, "\n- ")
}
