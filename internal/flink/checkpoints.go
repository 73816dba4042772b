package flink

import (
	"context"
	"math"
	"net/http"
	"regexp"
)

// Checkpoint is a completed checkpoint or savepoint.
type Checkpoint struct {
	ID        int64
	Path      string `json:"external_path"`
	Type      string `json:"checkpoint_type"`
	Discarded bool
}

// IsStopSavepoint reports whether the savepoint was taken to stop or drain the job.
func (c *Checkpoint) IsStopSavepoint() bool { return c != nil && c.Type == "SYNC_SAVEPOINT" }

// Checkpoints are a job's checkpoint statistics, which Flink caches for 3 seconds.
type Checkpoints struct {
	Counts struct{ Completed int }
	Latest struct {
		// Completed excludes savepoints. Restored is the state that the job last started from.
		Completed, Savepoint, Restored *Checkpoint
	}
}

// GetCheckpoints reads a job's checkpoint statistics. They are empty if it takes no checkpoints.
func (c *Client) GetCheckpoints(ctx context.Context, jobID string) (Checkpoints, error) {
	checkpoints, err := getJSON[Checkpoints](ctx, c, joinPath("jobs", jobID, "checkpoints"))
	return checkpoints, ignoreException(err, "Checkpointing has not been enabled")
}

// StopRequest stops a job with a savepoint. Flink returns the first result for a repeated TriggerID.
type StopRequest struct {
	TriggerID       string `json:"triggerId"`
	Drain           bool   `json:"drain"`
	TargetDirectory string `json:"targetDirectory,omitempty"`
}

// StopJob requests the stop and does not wait. GetSavepointResult reports its outcome.
func (c *Client) StopJob(ctx context.Context, jobID string, request StopRequest) error {
	return c.sendWithRetry(ctx, http.MethodPost, joinPath("jobs", jobID, "stop"), request, nil)
}

// SavepointResult is the outcome of a StopRequest.
type SavepointResult struct {
	// NotFound is true if the trigger ID was never used, or its result has expired.
	NotFound  bool
	Completed bool
	// Path and FailureCause are both set if the savepoint was written but the job did not stop.
	Path, FailureCause string
}

var writtenSavepointPattern = regexp.MustCompile(`StopWithSavepointStoppingException: A savepoint has been created at: (.+?), but`)

// GetSavepointResult reads the outcome of the StopRequest with triggerID.
func (c *Client) GetSavepointResult(ctx context.Context, jobID, triggerID string) (SavepointResult, error) {
	response, err := getJSON[struct {
		Status    struct{ ID string }
		Operation struct {
			Location string
			Failure  failureCause `json:"failure-cause"`
		}
	}](ctx, c, joinPath("jobs", jobID, "savepoints", triggerID))
	if HasException(err, "There is no savepoint operation") {
		return SavepointResult{NotFound: true}, nil
	}
	stackTrace := response.Operation.Failure.StackTrace
	result := SavepointResult{
		Completed: response.Status.ID == "COMPLETED", Path: response.Operation.Location, FailureCause: ExtractRootCause(stackTrace),
	}
	if match := writtenSavepointPattern.FindStringSubmatch(stackTrace); match != nil {
		result.Path = match[1]
	}
	return result, err
}

// CheckpointConfig is how a job takes checkpoints.
type CheckpointConfig struct {
	IntervalMillis        int64  `json:"interval"`
	TimeoutMillis         int64  `json:"timeout"`
	MinPauseMillis        int64  `json:"min_pause"`
	MaxConcurrentCount    int    `json:"max_concurrent"`
	TolerableFailureCount int    `json:"tolerable_failed_checkpoints"`
	IsUnaligned           bool   `json:"unaligned_checkpoints"`
	StateBackend          string `json:"state_backend"`
	Mode                  string
	Externalization       struct {
		Enabled              bool
		DeleteOnCancellation bool `json:"delete_on_cancellation"`
	}
}

// IsPeriodic reports whether the job takes checkpoints by itself.
func (c CheckpointConfig) IsPeriodic() bool {
	return c.IntervalMillis > 0 && c.IntervalMillis < math.MaxInt64
}

// IsRetainedOnCancellation reports whether the last checkpoint outlives a cancel.
func (c CheckpointConfig) IsRetainedOnCancellation() bool {
	return c.Externalization.Enabled && !c.Externalization.DeleteOnCancellation
}

// GetCheckpointConfig reads how a job takes checkpoints. It is empty if the job cannot take any.
func (c *Client) GetCheckpointConfig(ctx context.Context, jobID string) (CheckpointConfig, error) {
	config, err := getJSON[CheckpointConfig](ctx, c, joinPath("jobs", jobID, "checkpoints", "config"))
	return config, ignoreException(err, "Checkpointing is not enabled")
}
