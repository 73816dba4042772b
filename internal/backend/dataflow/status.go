package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// newJobVisibilityTimeout is how long a submitted job may be missing from both jobs.get and jobs.list.
const newJobVisibilityTimeout = 30 * time.Second

func getState(response *api.Job) job.State { return job.State(response.CurrentState) }

func (b *jobBackend) GetJobStatus(ctx context.Context, ref job.Ref, read backend.ReadOptions) (job.Status, error) {
	if read.AllowPrefetched {
		status, err := b.readStatus(ctx, ref, read, b.takePrefetchedJob(ctx, ref))
		return status, classifyError(err)
	}
	return retryAccessErrors(ctx, func() (job.Status, error) { return b.readStatus(ctx, ref, read, nil) })
}

func (b *jobBackend) readStatus(ctx context.Context, ref job.Ref, read backend.ReadOptions, prefetched *api.Job) (job.Status, error) {
	chain, response, err := b.followReplacements(ctx, ref, prefetched)
	latest := ref
	latest.ID = chain[len(chain)-1]
	if err != nil || response == nil {
		return job.Status{Ref: latest, NotFound: err == nil}, err
	}
	status := convertStatus(latest, response)
	status.ReplacedJobIDs = chain[:len(chain)-1]
	if latest.ID == ref.ID && !read.IncludeDetails {
		return status, nil
	}
	described, err := b.describeJob(ctx, b.kind, latest)
	if err == nil {
		err = b.verifyHash(ctx, ref.Location, described, chain)
	}
	status.Details = described.details
	return status, err
}

// getJob returns nil if Dataflow no longer has the job. HTTP 404 alone does not prove that: it has been
// returned for active jobs, and for objects that a starting job has not yet written.
func (b *jobBackend) getJob(ctx context.Context, ref job.Ref) (*api.Job, error) {
	for start := time.Now(); ; {
		response, err := b.client.GetJobState(ctx, gcp.Location(ref.Location), ref.ID)
		if !gcp.IsNotFound(err) {
			return response, err
		}
		jobsWithSameName, err := b.listJobsByName(ctx, ref)
		for _, listed := range jobsWithSameName {
			if listed.Id == ref.ID {
				return listed, nil
			}
		}
		if err != nil || !b.submitted || time.Since(start) > newJobVisibilityTimeout {
			return nil, err
		}
		if err := wait.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

// followReplacements returns the IDs of ref and of each job that has replaced it, and the last one's response. The
// response of ref may be given. The last response is nil if Dataflow no longer has that job.
func (b *jobBackend) followReplacements(ctx context.Context, ref job.Ref, response *api.Job) ([]string, *api.Job, error) {
	// The name is never used, since another job may have it by now.
	for chain := []string{ref.ID}; ; chain = append(chain, ref.ID) {
		var err error
		if response == nil {
			response, err = b.getJob(ctx, ref)
		}
		if response == nil || getState(response) != job.Updated {
			return chain, response, err
		}
		if response.ReplacedByJobId == "" || slices.Contains(chain, response.ReplacedByJobId) {
			return chain, nil, newMissingReplacementError(ref.ID)
		}
		ref.ID, response = response.ReplacedByJobId, nil
	}
}

func newMissingReplacementError(jobID string) error {
	return fmt.Errorf("job %s was updated, but %w: it has no valid replacedByJobId", jobID, gcp.ErrIncomplete)
}

func convertStatus(ref job.Ref, response *api.Job) job.Status {
	ref.Name = cmp.Or(response.Name, ref.Name)
	status := job.Status{Ref: ref, State: getState(response), Type: job.Type(response.Type)}
	if response.RuntimeUpdatableParams != nil {
		status.Scaling = options.ParseScalingValues(convertToFields(response.RuntimeUpdatableParams))
	}
	if status.State == job.Queued && status.Type == job.Batch {
		status.Type = "" // a queued Flex job can be reported as a batch job before its graph exists
	}
	if response.JobMetadata != nil && response.JobMetadata.SdkVersion != nil {
		status.Advisories = listAdvisories(response.JobMetadata.SdkVersion)
	}
	return status
}

func listAdvisories(sdk *api.SdkVersion) (advisories []string) {
	name := strings.TrimSpace(sdk.VersionDisplayName + " " + sdk.Version)
	if sdk.SdkSupportStatus == "UNSUPPORTED" {
		advisories = append(advisories, fmt.Sprintf("Dataflow no longer supports %s.", name))
	}
	for _, bug := range sdk.Bugs {
		if bug != nil && bug.Type == "DATALOSS" {
			advisories = append(advisories, fmt.Sprintf("%s has a known bug that can lose data: %s", name, bug.Uri))
		}
	}
	return advisories
}
