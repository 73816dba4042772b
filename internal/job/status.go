package job

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// Ref identifies a job to its backend.
type Ref struct {
	ID, Name string
	Location Location
	// Endpoint is the URL of the job's cluster, if the resource sets one.
	Endpoint string
}

// GetRef returns the name and the location of a job that is launched with config.
func GetRef(config *options.Resolved) Ref {
	return Ref{Name: config.Text(options.Name), Location: GetLocation(config), Endpoint: config.Text(options.Endpoint)}
}

// Status is a backend's report of one job.
type Status struct {
	Ref
	// State and Type are empty if the backend did not report them.
	State State
	Type  Type
	// ReplacedJobIDs are the requested job and the later ones that updates replaced before this one.
	ReplacedJobIDs []string
	// NotFound is true if the backend has no job with this ID.
	NotFound bool
	// Scaling holds the job's effective in-flight values, by option name.
	Scaling map[string]string
	// Advisories are warnings about the job's SDK version.
	Advisories []string
	// SavedState is set when a terminated streaming job is first read, on a platform with SavesStateOnStop.
	SavedState *RestorePoint
	// IsCrashLooping is true if the job has never started, and the platform keeps restarting it.
	IsCrashLooping bool
	// Details is set for a job that this provider run did not launch and state does not describe.
	Details *Details
}

// Details is the configuration that a backend reports for a job.
type Details struct {
	// Labels is nil if the backend did not report labels.
	Labels          map[string]string
	Observed        observe.ObservedOptions
	StreamingEngine bool
	// Config holds the options that the job's launch requested, without defaults.
	Config options.Config
	// Hash is the job's launch hash, or "" if it has none or its options no longer match it.
	Hash options.LaunchHash
	// HasSecrets is true if the job is labelled as having write-only values.
	HasSecrets bool
	// SameLaunch is true if the job replaced the requested one with the same token and options, as the service does for maintenance.
	SameLaunch bool
}

// Health is what a backend has observed of a job since the first call for it.
type Health struct {
	// Ready is true once the job's workers process data, or are able to.
	Ready bool
	// ErrorCount is the number of errors since Ready.
	ErrorCount int
	// Errors are the latest error messages, including those before Ready.
	Errors []string
	// LastEvent is the job's latest progress message.
	LastEvent string
	// MetricValue is the value of the requested counter. HasMetric is false if the job does not report it.
	MetricValue float64
	HasMetric   bool
}

// SummarizeOptions returns the options of config that the checks of a replacement need, and those of moreNames.
func SummarizeOptions(config *options.Resolved, moreNames ...string) options.Config {
	summary := options.Config{}
	names := []string{options.Name, options.Project, options.Region, options.Runner, options.CreateFromSnapshot, options.RestoreFrom}
	for _, name := range append(names, moreNames...) {
		if value := config.Text(name); value != "" {
			summary[name] = value
		}
	}
	return summary
}

// State is a job's state. Every backend maps its own states to these names.
type State string

// The job states.
const (
	Unknown    State = "JOB_STATE_UNKNOWN"
	NotStarted State = "JOB_STATE_STOPPED"
	Queued     State = "JOB_STATE_QUEUED"
	Pending    State = "JOB_STATE_PENDING"
	Running    State = "JOB_STATE_RUNNING"
	Pausing    State = "JOB_STATE_PAUSING"
	Paused     State = "JOB_STATE_PAUSED"
	Draining   State = "JOB_STATE_DRAINING"
	Cancelling State = "JOB_STATE_CANCELLING"
	CleaningUp State = "JOB_STATE_RESOURCE_CLEANING_UP"
	Done       State = "JOB_STATE_DONE"
	Failed     State = "JOB_STATE_FAILED"
	Cancelled  State = "JOB_STATE_CANCELLED"
	Drained    State = "JOB_STATE_DRAINED"
	Updated    State = "JOB_STATE_UPDATED"
)

// States lists every state except Unknown.
var States = []State{
	NotStarted, Queued, Pending, Running, Pausing, Paused, Draining, Cancelling, CleaningUp, Done, Failed, Cancelled, Drained, Updated,
}

// IsTerminal reports whether a job never leaves the state.
func (s State) IsTerminal() bool { return s == Done || s == Updated || s.IsStopped() }

// IsStarting reports whether the job is not known to have run. A state that is not in States counts.
func (s State) IsStarting() bool {
	return s == NotStarted || s == Queued || s == Pending || !slices.Contains(States, s)
}

// IsStopping reports whether a drain or a cancel is in progress.
func (s State) IsStopping() bool { return s == Draining || s == Cancelling }

// IsStopped reports whether the job terminated before it completed its work.
func (s State) IsStopped() bool { return s == Failed || s == Cancelled || s == Drained }

// OrElse returns previous if a backend did not report the state.
func (s State) OrElse(previous State) State {
	if s == "" || s == Unknown {
		return previous
	}
	return s
}

// Describe returns the state in lower case, without its prefix.
func (s State) Describe() string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(string(s), "JOB_STATE_"), "_", " "))
}

// Type is a job's type. It is empty while it is unknown.
type Type string

// The job types.
const (
	Batch     Type = "JOB_TYPE_BATCH"
	Streaming Type = "JOB_TYPE_STREAMING"
)

// OrElse returns previous if a backend did not report the type.
func (t Type) OrElse(previous Type) Type {
	if t != Batch && t != Streaming {
		return previous
	}
	return t
}
