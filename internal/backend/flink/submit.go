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

// getFirstJobID returns the lowest ID that the job of the launch with token can have. SubmitJob replaces a successor's token with that ID.
func getFirstJobID(token string) string {
	if jobIDPattern.MatchString(token) {
		return token
	}
	return deriveNextID(deriveInitialID(token))
}

func (b *jobBackend) FindLaunchedJob(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error) {
	jobs, err := b.ListJobs(ctx)
	if latest, found := findLatestJob(jobs, getFirstJobID(launch.Token), ref.Name); found {
		launch.JobID = latest.ID
	}
	return launch, classifyError(err)
}

// SubmitJob runs the jar under the next ID of the resource's lineage.
func (b *jobBackend) SubmitJob(ctx context.Context, request backend.SubmitRequest) (_ backend.SubmitResult, err error) {
	config, launch := request.Options, request.Launch
	run := rest.RunRequest{Program: b.prepared.program, AllowNonRestoredState: config.Is(options.AllowNonRestoredState)}
	if request.Current.ID == "" {
		run.JobID, run.SavepointPath = getFirstJobID(launch.Token), config.Text(options.RestoreFrom)
	} else {
		jobs, err := b.ListJobs(ctx)
		if err != nil {
			return backend.SubmitResult{Launch: launch}, backend.Mark(err, backend.ErrNotSubmitted)
		}
		run.JobID, run.SavepointPath = deriveNextID(request.Current.ID), request.RestorePointID
		// Only a successor that terminated without state can be skipped.
		if latest, found := findLatestJob(jobs, run.JobID, config.Text(options.Name)); found {
			if run.JobID = latest.ID; latest.State == rest.StateFailed && latest.ID != launch.Token {
				run.JobID = deriveNextID(latest.ID)
			}
		}
		launch.Token = run.JobID
	}
	launch.RestoredFrom = run.SavepointPath
	launch.JobID, err = b.runJar(ctx, request, run)
	return backend.SubmitResult{Launch: launch}, err
}

// runJar returns the ID of the launch's job, which is run.JobID unless an expired job had that.
func (b *jobBackend) runJar(ctx context.Context, request backend.SubmitRequest, run rest.RunRequest) (string, error) {
	for ; ; run.JobID = deriveNextID(run.JobID) {
		runErr := b.RunJar(ctx, b.prepared.jarID, run)
		if runErr == nil {
			return run.JobID, nil
		}
		if rest.GetRootCause(runErr) == "" || rest.IsTransient(runErr) {
			return "", classifyError(runErr)
		}
		// Flink also responds with an error if main fails after the submission, as waitUntilFinish() does.
		isDuplicate := rest.IsDuplicateJob(runErr)
		exists, err := b.waitUntilJobExists(ctx, run.JobID, isDuplicate)
		switch {
		case err != nil:
			return "", backend.Mark(err, backend.ErrTransient)
		case exists && isDuplicate && request.Current.ID != "":
			return b.adoptDuplicate(ctx, request.Hash, run.JobID)
		case exists:
			return run.JobID, nil
		case !isDuplicate:
			return "", backend.Mark(fmt.Errorf("the pipeline's main method started no job: %w", simplifyMainError(runErr)), backend.ErrNotSubmitted)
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
func (b *jobBackend) adoptDuplicate(ctx context.Context, expected options.LaunchHash, jobID string) (string, error) {
	hash, err := b.readLaunchHash(ctx, jobID)
	if err != nil {
		return "", classifyError(err)
	}
	if !hash.Matches(expected, false) {
		err := fmt.Errorf("another apply has started job %s in the meantime, so no job was launched. Make a new plan", jobID)
		return "", backend.Mark(err, backend.ErrNotSubmitted)
	}
	return jobID, nil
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
