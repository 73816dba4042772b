package dataflow

import (
	"context"
	"net/http"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	// maxNotFoundRetries limits the retries of a stop for a job that a read finds. Dataflow also
	// answers a stop with HTTP 404 if permission is missing.
	maxNotFoundRetries = 3
	// stopRetryInterval is the time between two requests for one job. Dataflow allows 60 a minute for all jobs.
	stopRetryInterval = 5 * time.Second
)

// stopProgress is what the calls of StopJob for one job and mode have learned.
type stopProgress struct {
	jobID, mode string
	// isBatch is also true once a drain has been rejected as invalid, which it is only for a batch job.
	isBatch, isAccepted bool
	notFoundCount       int
	nextRequestTime     time.Time
}

func (b *jobBackend) StopJob(ctx context.Context, current job.Record, mode string) (result backend.StopResult, err error) {
	status, err := b.GetJobStatus(ctx, current.Ref(), backend.GetReadOptions(current))
	if err != nil {
		return result, err
	}
	if b.stop.jobID != status.ID || b.stop.mode != mode {
		b.stop = stopProgress{jobID: status.ID, mode: mode}
	}
	state, jobType := status.State.OrElse(current.State), status.Type.OrElse(current.Type)
	requestedState, stoppingState := job.Drained, job.Draining
	if mode == options.Cancel || jobType == job.Batch || b.stop.isBatch {
		requestedState, stoppingState = job.Cancelled, job.Cancelling
	}
	result = backend.StopResult{Status: &status, IsAccepted: b.stop.isAccepted || state == stoppingState || state == job.Cancelling}
	isReady := state != job.Pending && !time.Now().Before(b.stop.nextRequestTime) // a pending job rejects a stop
	if result.IsAccepted || status.NotFound || state.IsTerminal() || !isReady {
		return result, nil
	}
	err = b.requestStop(ctx, status.Ref, requestedState, jobType)
	if result.IsAccepted = b.stop.isAccepted; result.IsAccepted {
		status.State = stoppingState
	}
	return result, classifyError(err)
}

// requestStop returns nil if the request was accepted, or is to be repeated.
func (b *jobBackend) requestStop(ctx context.Context, ref job.Ref, requestedState job.State, jobType job.Type) error {
	switch err := b.client.RequestState(ctx, gcp.Location(ref.Location), ref.ID, string(requestedState)); {
	case err == nil:
		b.stop.isAccepted = true
	case gcp.IsFailedPrecondition(err):
		b.session.Logf(ctx, "%s is not ready to stop", ref.ID)
		b.stop.nextRequestTime = time.Now().Add(stopRetryInterval)
	case gcp.IsNotFound(err) && b.stop.notFoundCount < maxNotFoundRetries:
		b.stop.notFoundCount++
	case gcp.HasCode(err, http.StatusBadRequest) && requestedState == job.Drained && jobType != job.Streaming:
		b.stop.isBatch = true
	default:
		b.stop.nextRequestTime = time.Now().Add(stopRetryInterval)
		return err
	}
	return nil
}

// ForceCancelJob requests the end of a job whose cancel does not complete, and does not wait.
func (d *Driver) ForceCancelJob(ctx context.Context, ref job.Ref) error {
	return classifyError(d.client.ForceCancel(ctx, gcp.Location(ref.Location), ref.ID))
}

// ResumeJob requests that a paused job continues, and does not wait.
func (d *Driver) ResumeJob(ctx context.Context, ref job.Ref) error {
	return classifyError(d.client.RequestState(ctx, gcp.Location(ref.Location), ref.ID, string(job.Running)))
}
