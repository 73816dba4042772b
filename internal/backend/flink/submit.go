package flink

import (
	"context"
	"fmt"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	// duplicateVisibilityTimeout is how long a job that Flink has accepted may be missing from its responses.
	// An ID that is rejected as a duplicate and stays unknown for longer belongs to an expired job.
	duplicateVisibilityTimeout = 30 * time.Second
	// initializationTimeout limits the wait for a job's options, which are missing while it initializes.
	initializationTimeout = time.Minute
)

// getFirstJobID returns the lowest ID that the job of launch can have. SubmitJob replaces a successor's token with that ID.
func getFirstJobID(launch *job.PendingLaunch) string {
	if jobIDPattern.MatchString(launch.Token) {
		return launch.Token
	}
	return deriveNextID(deriveInitialID(launch.Token))
}

func (b *jobBackend) FindLaunchedJob(ctx context.Context, ref job.Ref, launch *job.PendingLaunch) error {
	jobs, err := b.ListJobs(ctx)
	if latest, found := findLatestJob(jobs, getFirstJobID(launch), ref.Name); found {
		launch.JobID = latest.ID
	}
	return classifyError(err)
}

// SubmitJob runs the jar under the next ID of the resource's lineage.
func (b *jobBackend) SubmitJob(ctx context.Context, request *backend.SubmitRequest) error {
	config, launch := request.Options, request.Launch
	run := rest.RunRequest{Program: b.prepared.program, SavepointPath: request.SnapshotID, AllowNonRestoredState: config.Is(options.AllowNonRestoredState)}
	if request.CurrentJobID == "" {
		run.JobID, run.SavepointPath = getFirstJobID(launch), config.Text(options.RestoreFrom)
	} else {
		jobs, err := b.ListJobs(ctx)
		if err != nil {
			return backend.Mark(err, backend.ErrNotSubmitted)
		}
		run.JobID = deriveNextID(request.CurrentJobID)
		// Only a successor that terminated without state can be skipped.
		if latest, found := findLatestJob(jobs, run.JobID, config.Text(options.Name)); found {
			if run.JobID = latest.ID; latest.State == rest.StateFailed && latest.ID != launch.Token {
				run.JobID = deriveNextID(latest.ID)
			}
		}
		launch.Token = run.JobID
	}
	launch.RestoredFrom = run.SavepointPath

	for ; ; run.JobID = deriveNextID(run.JobID) {
		runErr := b.RunJar(ctx, b.prepared.jarID, run)
		if runErr == nil {
			launch.JobID = run.JobID
			return nil
		}
		if rest.GetRootCause(runErr) == "" || rest.IsTransient(runErr) {
			return classifyError(runErr)
		}
		// Flink also responds with an error if main fails after the submission, as waitUntilFinish() does.
		isDuplicate := rest.IsDuplicateJob(runErr)
		exists, err := b.waitUntilJobExists(ctx, run.JobID, isDuplicate)
		switch {
		case err != nil:
			return backend.Mark(err, backend.ErrTransient)
		case exists && isDuplicate && request.CurrentJobID != "":
			return b.adoptDuplicate(ctx, request, run.JobID)
		case exists:
			launch.JobID = run.JobID
			return nil
		case !isDuplicate:
			return backend.Mark(fmt.Errorf("the pipeline's main method started no job: %w", simplifyMainError(runErr)), backend.ErrNotSubmitted)
		}
	}
}

func (b *jobBackend) waitUntilJobExists(ctx context.Context, jobID string, isExpected bool) (exists bool, err error) {
	deadline := time.Now().Add(duplicateVisibilityTimeout)
	err = b.session.Poller.Until(ctx, func() (bool, error) {
		_, err := b.GetJobState(ctx, jobID)
		if exists = err == nil; rest.IsJobNotFound(err) {
			return !isExpected || time.Now().After(deadline), nil
		}
		return true, classifyError(err)
	})
	return exists, err
}

// adoptDuplicate accepts the job that another apply has started under jobID, if it is the same launch.
func (b *jobBackend) adoptDuplicate(ctx context.Context, request *backend.SubmitRequest, jobID string) error {
	hash, err := b.readLaunchHash(ctx, jobID)
	if err != nil {
		return classifyError(err)
	}
	if !hash.Matches(request.Hash, false) {
		return backend.Mark(fmt.Errorf("another apply has started job %s in the meantime, so no job was launched. Make a new plan", jobID), backend.ErrNotSubmitted)
	}
	request.Launch.JobID = jobID
	return nil
}

// readLaunchHash returns the hash that a job was launched with, or "". A portable jar's job has none.
func (b *jobBackend) readLaunchHash(ctx context.Context, jobID string) (hash options.LaunchHash, err error) {
	deadline := time.Now().Add(initializationTimeout)
	err = b.session.Poller.Until(ctx, func() (bool, error) {
		details, err := b.GetJob(ctx, jobID)
		if err != nil || details.State == rest.StateInitializing && time.Now().Before(deadline) {
			return false, err
		}
		pipelineOptions, err := b.GetPipelineOptions(ctx, jobID)
		hash = parseLaunchHash(pipelineOptions)
		return true, err
	})
	return hash, err
}

func parseLaunchHash(pipelineOptions map[string]string) options.LaunchHash {
	if hash, ok := strings.CutPrefix(pipelineOptions["userAgent"], userAgentPrefix); ok {
		return options.LaunchHash(hash)
	}
	return ""
}
