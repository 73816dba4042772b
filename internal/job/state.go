package job

import (
	"slices"
	"strings"
)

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

// orElse returns previous if a backend did not report the state.
func (s State) orElse(previous State) State {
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

// orElse returns previous if a backend did not report the type.
func (t Type) orElse(previous Type) Type {
	if t != Batch && t != Streaming {
		return previous
	}
	return t
}
