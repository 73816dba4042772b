package flink

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// JobState is a job's state as Flink names it.
type JobState string

// The states that callers distinguish.
const (
	StateInitializing JobState = "INITIALIZING"
	StateRunning      JobState = "RUNNING"
	StateCancelling   JobState = "CANCELLING"
	StateFinished     JobState = "FINISHED"
	StateFailed       JobState = "FAILED"
	StateCanceled     JobState = "CANCELED"
)

// IsTerminal reports whether the job will never run again. SUSPENDED is not terminal, because
// another JobManager resumes such a job.
func (s JobState) IsTerminal() bool {
	return s == StateFinished || s == StateFailed || s == StateCanceled
}

// JobType is a job's execution mode.
type JobType string

// The job types.
const (
	TypeStreaming JobType = "STREAMING"
	TypeBatch     JobType = "BATCH"
)

// JobSummary is one entry of the job list.
type JobSummary struct {
	ID              string `json:"jid"`
	Name            string
	State           JobState
	StartTimeMillis int64 `json:"start-time"`
}

type jobList struct{ Jobs []JobSummary }

func (l *jobList) isValid() bool { return l.Jobs != nil }

// ListJobs lists the active jobs, and the terminated jobs that have not expired.
func (c *Client) ListJobs(ctx context.Context) ([]JobSummary, error) {
	list, err := getJSON[jobList](ctx, c, "/jobs/overview")
	return list.Jobs, err
}

// Job is a job's details, which Flink caches for 3 seconds.
type Job struct {
	JobSummary
	Type     JobType `json:"job-type"`
	Vertices []Vertex
	// EndTimeMillis and NowMillis are from the JobManager's clock. NowMillis is not cached.
	EndTimeMillis int64 `json:"end-time"`
	NowMillis     int64 `json:"now"`
}

// GetTimeSinceEnd returns how long before the response a terminated job ended.
func (j *Job) GetTimeSinceEnd() time.Duration {
	return max(time.UnixMilli(j.NowMillis).Sub(time.UnixMilli(j.EndTimeMillis)), 0)
}

func (j *Job) isValid() bool { return j.ID != "" }

// Vertex is a chain of operators in a submitted job.
type Vertex struct {
	ID, Name, SlotSharingGroupID string
	Parallelism, MaxParallelism  int
	// Tasks counts the subtasks in each state.
	Tasks map[string]int
}

// GetJob reads a job's details.
func (c *Client) GetJob(ctx context.Context, jobID string) (Job, error) {
	return getJSON[Job](ctx, c, joinPath("jobs", jobID))
}

type jobStatus struct{ Status JobState }

func (s *jobStatus) isValid() bool { return s.Status != "" }

// GetJobState reads a job's state, which Flink does not cache.
func (c *Client) GetJobState(ctx context.Context, jobID string) (JobState, error) {
	status, err := getJSON[jobStatus](ctx, c, joinPath("jobs", jobID, "status"))
	return status.Status, err
}

// GetPipelineOptions reads the Beam options of a job, by their Java names. They include defaults.
func (c *Client) GetPipelineOptions(ctx context.Context, jobID string) (map[string]string, error) {
	config, err := getJSON[struct {
		Execution struct {
			User map[string]string `json:"user-config"`
		} `json:"execution-config"`
	}](ctx, c, joinPath("jobs", jobID, "config"))
	return config.Execution.User, err
}

// CancelJob requests a cancellation and does not wait. It does nothing to a terminated job.
func (c *Client) CancelJob(ctx context.Context, jobID string) error {
	err := c.sendWithRetry(ctx, http.MethodPatch, joinPath("jobs", jobID)+"?mode=cancel", nil, nil)
	return ignoreException(err, "already reached another terminal state")
}

// Exception is one failure of a job.
type Exception struct {
	Time            time.Time
	TaskName, Cause string
}

// ListExceptions lists the failures that restarted or ended a job, newest first.
func (c *Client) ListExceptions(ctx context.Context, jobID string) ([]Exception, error) {
	response, err := getJSON[struct {
		ExceptionHistory struct {
			Entries []struct {
				Stacktrace, TaskName string
				Timestamp            int64
			}
		}
	}](ctx, c, joinPath("jobs", jobID, "exceptions"))
	var exceptions []Exception
	for _, entry := range response.ExceptionHistory.Entries {
		exceptions = append(exceptions, Exception{time.UnixMilli(entry.Timestamp), entry.TaskName, ExtractRootCause(entry.Stacktrace)})
	}
	return exceptions, err
}

type failureCause struct {
	StackTrace string `json:"stack-trace"`
}

// GetFailureCause returns the root cause that ended a failed job, or "" for any other job.
func (c *Client) GetFailureCause(ctx context.Context, jobID string) (string, error) {
	response, err := getJSON[struct {
		Result struct {
			Failure failureCause `json:"failure-cause"`
		} `json:"job-execution-result"`
	}](ctx, c, joinPath("jobs", jobID, "execution-result"))
	return ExtractRootCause(response.Result.Failure.StackTrace), err
}

var (
	// metricNameReplacer replaces the characters that Flink's MetricQueryService does.
	metricNameReplacer = strings.NewReplacer(" ", "_", ".", "_", ":", "_", ",", "_")
	// namespacePattern matches a namespace and its separator if its end is certain: it has one segment, or ends with a class name.
	namespacePattern = regexp.MustCompile(`^([^_]+_|.*_[A-Z][^_]*_)?$`)
)

// isCounterID reports whether id, which is OPERATOR.NAMESPACE_NAME, identifies the counter NAME or NAMESPACE.NAME.
// A plain suffix comparison would take failed_records for records.
func isCounterID(id, name string) bool {
	namespace, hasName := strings.CutSuffix(id[strings.LastIndex(id, ".")+1:], metricNameReplacer.Replace(name))
	return hasName && namespacePattern.MatchString(namespace)
}

// GetCounter sums the Beam counter name over a vertex's subtasks. Flink refreshes metrics every 10 seconds.
func (c *Client) GetCounter(ctx context.Context, jobID, vertexID, name string) (sum float64, found bool, err error) {
	path := joinPath("jobs", jobID, "vertices", vertexID, "subtasks", "metrics")
	available, err := getJSON[[]struct{ ID string }](ctx, c, path)
	var metricIDs []string
	for _, metric := range available {
		if isCounterID(metric.ID, name) {
			metricIDs = append(metricIDs, metric.ID)
		}
	}
	if len(metricIDs) == 0 {
		return 0, false, err
	}
	values, err := getJSON[[]struct{ Sum float64 }](ctx, c, path+"?agg=sum&get="+url.QueryEscape(strings.Join(metricIDs, ",")))
	for _, value := range values {
		sum += value.Sum
	}
	return sum, len(values) > 0, err
}
