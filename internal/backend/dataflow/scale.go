package dataflow

import (
	"context"
	"errors"
	"slices"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	// busyRetryTimeout limits the wait for an earlier in-flight update. Dataflow runs one at a time.
	busyRetryTimeout = time.Minute
	// scheduleVisibilityTimeout limits the wait until a job reports the schedules that it has accepted.
	scheduleVisibilityTimeout = 2 * time.Minute
)

// scaleOperation is one call of ScaleJob.
type scaleOperation struct {
	*jobBackend
	current       job.Record
	mayHaveScaled bool
}

// ScaleJob sets the values, and then the schedules.
func (b *jobBackend) ScaleJob(ctx context.Context, current job.Record, desired *options.Resolved, names []string) (_ bool, err error) {
	scale := scaleOperation{jobBackend: b, current: current}
	valueNames := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == options.AutoscalingSchedules })
	if len(valueNames) > 0 {
		err = scale.sendOptions(ctx, desired, valueNames)
	}
	if err == nil && len(valueNames) < len(names) {
		err = scale.setSchedules(ctx, desired)
	}
	return scale.mayHaveScaled, backend.WithAdvice(err, "Only a running job on Streaming Engine takes these options.")
}

func (s *scaleOperation) sendOptions(ctx context.Context, desired *options.Resolved, names []string) error {
	fields, mask := desired.BuildScalingUpdate(names)
	params, err := convertFromFields[api.RuntimeUpdatableParams](fields)
	if err != nil {
		return err
	}
	ref, start := s.current.Ref(), time.Now()
	return s.poll(ctx, func() (bool, error) {
		err := s.client.UpdateInFlight(ctx, gcp.Location(ref.Location), ref.ID, params, mask)
		s.mayHaveScaled = s.mayHaveScaled || err == nil || gcp.IsTransient(err) || ctx.Err() != nil
		if gcp.IsFailedPrecondition(err) && s.current.HasStreamingEngine() && time.Since(start) < busyRetryTimeout {
			if response, readErr := s.getJob(ctx, ref); readErr != nil || response != nil && getState(response) == job.Running {
				return false, readErr
			}
		}
		return true, err
	})
}

// setSchedules makes the job's schedules those of desired. The service may merge a request by name or replace the whole
// list, so a removal first clears all schedules.
func (s *scaleOperation) setSchedules(ctx context.Context, desired *options.Resolved) error {
	var sentTarget *options.Resolved
	var sendTime time.Time
	return s.poll(ctx, func() (bool, error) {
		actual, err := s.ListSchedules(ctx, s.current.Ref())
		switch {
		case err != nil:
			return false, err
		case sentTarget == nil || sentTarget.WithActualSchedules(actual) == sentTarget:
		case time.Since(sendTime) > scheduleVisibilityTimeout:
			return false, errors.New("the job accepted the request, but reports other schedules")
		default:
			return false, nil
		}
		if desired.WithActualSchedules(actual) == desired {
			return true, nil
		}
		if sentTarget = desired; desired.OmitsSchedule(actual) {
			sentTarget = desired.With(options.Config{options.AutoscalingSchedules: nil})
		}
		err = s.sendOptions(ctx, sentTarget, []string{options.AutoscalingSchedules})
		sendTime = time.Now()
		return false, err
	})
}

func (b *jobBackend) ListSchedules(ctx context.Context, ref job.Ref) ([]any, error) {
	response, err := b.client.GetJobSchedules(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil || response.RuntimeUpdatableParams == nil {
		return nil, classifyError(err)
	}
	return options.ConvertSchedules(convertToFields(response.RuntimeUpdatableParams)), nil
}
