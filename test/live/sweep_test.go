package live_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	dataflow "google.golang.org/api/dataflow/v1b3"
	storage "google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

const cancelTimeout = 20 * time.Minute

// sweep cancels the jobs and deletes the objects whose names start with the prefix. It does not
// use the provider, which may be what is broken. A snapshot that is left expires within hours.
func (env testEnvironment) sweep(ctx context.Context, prefix string) error {
	// Workers write until their job has ended, so the objects go second.
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, env.cancelJobs(ctx, prefix) }, backoff.WithMaxElapsedTime(cancelTimeout))
	return errors.Join(err, env.storage.Objects.List(env.bucket).Prefix(prefix).Pages(ctx, func(page *storage.Objects) (err error) {
		for _, object := range page.Items {
			err = errors.Join(err, env.storage.Objects.Delete(env.bucket, object.Name).Context(ctx).Do())
		}
		return err
	}))
}

// cancelJobs returns an error until none of the jobs is active.
func (env testEnvironment) cancelJobs(ctx context.Context, prefix string) (remainingErr error) {
	jobs := env.dataflow.Projects.Locations.Jobs
	err := jobs.List(env.project, env.region).Filter("ACTIVE").Pages(ctx, func(page *dataflow.ListJobsResponse) error {
		if len(page.FailedLocation) > 0 {
			remainingErr = errors.Join(remainingErr, errors.New("the job list is incomplete"))
		}
		for _, job := range page.Jobs {
			if strings.HasPrefix(job.Name, prefix) {
				_, err := jobs.Update(env.project, env.region, job.Id, &dataflow.Job{RequestedState: "JOB_STATE_CANCELLED"}).Context(ctx).Do()
				remainingErr = errors.Join(remainingErr, fmt.Errorf("job %s is in %s", job.Id, job.CurrentState), err)
			}
		}
		return nil
	})
	if err != nil && !gcp.IsTransient(err) && !gcp.IsThrottled(err) {
		return backoff.Permanent(err)
	}
	return errors.Join(remainingErr, err)
}
