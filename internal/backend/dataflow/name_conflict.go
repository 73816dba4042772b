package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// waitUntilNameAvailable does not rely on HTTP 409: an update replaces whichever job has the name, and
// jobs.create answers a program with the existing job.
func (b *jobBackend) waitUntilNameAvailable(ctx context.Context, request *backend.SubmitRequest) error {
	conflictingJob, err := b.findConflictingJob(ctx, request)
	// A conflict ends if the job stops, or if it starts and shows that it comes from this launch.
	mayResolve := func() bool {
		return conflictingJob != nil && (conflictingJob.State.IsStopping() || !slices.Contains(request.Launch.ExcludedJobIDs, conflictingJob.ID))
	}
	if err == nil && mayResolve() {
		stopCtx, cancel := wait.WithTimeout(ctx, b.session.StopTimeout.Attribute, b.session.StopTimeout.Duration)
		defer cancel()
		err = b.poll(stopCtx, func() (bool, error) {
			b.session.Logf(ctx, "waiting for %s to release the name", conflictingJob.ID)
			latest, err := b.findConflictingJob(stopCtx, request)
			if err == nil {
				conflictingJob = latest
			}
			return !mayResolve(), err
		})
		if err != nil {
			return &backend.JobError{
				Cause: fmt.Errorf("the name is held by a job that is still %s: %w", conflictingJob.State.Describe(), err),
				JobID: conflictingJob.ID, State: conflictingJob.State,
				Advice: "Apply again once it has stopped, or cancel it, " +
					"which drops the data that it holds:\n\n  " + b.FormatAdvice(conflictingJob.Ref, job.AdviceCancel),
			}
		}
	}
	if err != nil || conflictingJob == nil {
		return cmp.Or(wait.GetContextError(ctx), classifyError(err))
	}
	return newNameConflictError(request, conflictingJob)
}

// findConflictingJob returns another active job with the launch's name, preferring one that is not
// stopping. It returns nil if there is none, or if it finds the launch's own job.
func (b *jobBackend) findConflictingJob(ctx context.Context, request *backend.SubmitRequest) (conflictingJob *job.Status, err error) {
	ref, launch := job.GetRef(request.Options), &request.Launch
	var jobsWithSameName []*api.Job
	if launch.Submitted {
		jobsWithSameName, err = b.findJobByToken(ctx, ref, launch)
	} else {
		jobsWithSameName, err = b.listJobsByName(ctx, ref)
		launch.ExcludedJobIDs = nil
		for _, listed := range jobsWithSameName {
			launch.ExcludedJobIDs = append(launch.ExcludedJobIDs, listed.Id)
		}
	}
	if err != nil || launch.JobID != "" {
		return nil, err
	}
	for _, listed := range jobsWithSameName {
		if getState(listed).IsTerminal() || listed.Id == launch.ReplacedJobID {
			continue
		}
		// A list can lag, and omits requestedState.
		response, err := b.client.GetJob(ctx, gcp.Location(ref.Location), listed.Id)
		if gcp.IsNotFound(err) {
			response = listed
		} else if err != nil {
			return nil, err
		}
		state := cmp.Or(getState(response), getState(listed))
		if state.IsTerminal() {
			continue
		}
		if !state.IsStopping() && (state == job.CleaningUp || job.State(response.RequestedState).IsStopped()) {
			state = job.Cancelling
		}
		ref.ID = listed.Id
		if conflictingJob = (&job.Status{Ref: ref, State: state}); !state.IsStopping() {
			break
		}
	}
	return conflictingJob, nil
}

func newNameConflictError(request *backend.SubmitRequest, conflictingJob *job.Status) *backend.JobError {
	location := conflictingJob.Location
	advice := fmt.Sprintf("That job was not changed. If no resource manages it yet, you can import it:\n\n"+
		"  import {\n    to = %s.NAME\n    id = %q\n  }\n\n", request.Options.ResourceType(),
		location.Project+"/"+location.Region+"/"+conflictingJob.ID)
	if request.Current.ID != "" {
		advice += "State holds another job at that address: remove it first, with `terraform state rm`. "
	}
	switch {
	case request.IsUntracked:
		advice = "That job was not changed. Wait until it has ended, or choose another name."
	case request.NameIsGenerated:
		advice += "The name is generated from the launch, so two identical launches get the same one. " +
			"Set name, or give them different triggers. With create_before_destroy, the launch must differ from the last."
	default:
		advice += "Otherwise choose another name. With create_before_destroy, each new job needs a new name: " +
			"omit name to get one for each change."
	}
	return &backend.JobError{
		Cause: fmt.Errorf("another active job, %s, already has the name %q", conflictingJob.ID, conflictingJob.Name),
		JobID: conflictingJob.ID, State: conflictingJob.State, Advice: advice,
	}
}
