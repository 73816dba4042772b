package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) GetUpdateProgress(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (backend.UpdateProgress, error) {
	return retryAccessErrors(ctx, func() (backend.UpdateProgress, error) { return b.readUpdateProgress(ctx, ref, launch) })
}

func (b *jobBackend) readUpdateProgress(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (backend.UpdateProgress, error) {
	progress := backend.UpdateProgress{State: job.Unknown}
	ref.ID = launch.JobID
	newJob, err := b.getJob(ctx, ref)
	if err != nil {
		return progress, err
	}
	if newJob != nil {
		progress.State = getState(newJob)
		b.session.Logf(ctx, "update job %s is %s", launch.JobID, progress.State.Describe())
		if progress.State.IsStarting() {
			return progress, nil
		}
	}
	if launch.Parallel {
		progress.Failed = newJob == nil || progress.State == job.Failed || progress.State == job.Cancelled
		progress.Succeeded = !progress.Failed
		return progress, nil
	}
	// The old job is read last, so that it shows a replacement that preceded the new job's state.
	ref.ID = launch.ReplacedJobID
	oldJob, err := b.getJob(ctx, ref)
	if err != nil {
		return progress, backend.Mark(err, backend.ErrAboutPreviousJob)
	}
	oldJob = cmp.Or(oldJob, &api.Job{})
	state, isActive := progress.State, newJob != nil && !progress.State.IsTerminal()
	switch {
	case oldJob.ReplacedByJobId == launch.JobID, state == job.Updated, state == job.Drained,
		isActive && !state.IsStopping() && getState(oldJob) != job.Running:
		progress.Succeeded = true
	case isActive:
	case getState(oldJob) == job.Updated && oldJob.ReplacedByJobId == "":
		return progress, newMissingReplacementError(oldJob.Id)
	default:
		progress.Failed = true
	}
	return progress, nil
}

// IsIncompatible matches the message text, since the compatibility check has no error code.
func (*jobBackend) IsIncompatible(messages []string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, "not compatible with") })
}

const (
	// maxParallelAttempts limits the names that parallel rollouts from one job can use.
	maxParallelAttempts = 100
	// A parallel name is a base name, a hyphen and a suffix.
	maxBaseNameLength, parallelSuffixLength = 1000, 8
)

func truncateBaseName(baseName string) string {
	return baseName[:min(len(baseName), maxBaseNameLength)]
}

// parseParallelName returns the truncated base name of a name that may come from formatParallelName.
func parseParallelName(name string) (baseName string, ok bool) {
	return strings.CutSuffix(name[:max(0, len(name)-parallelSuffixLength)], "-")
}

// formatParallelName returns the name of a job that runs beside predecessorID. A later attempt is used
// only while the job of an earlier one is active.
func formatParallelName(baseName, predecessorID string, attempt int) string {
	return truncateBaseName(baseName) + "-" + backend.HashJobID(predecessorID + "/" + strconv.Itoa(attempt))[:parallelSuffixLength]
}

// chooseParallelName returns the first parallel name that no active job has.
func (b *jobBackend) chooseParallelName(ctx context.Context, ref job.Ref, predecessorID string) (string, error) {
	baseName := ref.Name
	for attempt := range maxParallelAttempts {
		ref.Name = formatParallelName(baseName, predecessorID, attempt)
		jobs, err := b.listJobsByName(ctx, ref)
		if err != nil || !slices.ContainsFunc(jobs, func(listed *api.Job) bool { return !getState(listed).IsTerminal() }) {
			return ref.Name, err
		}
	}
	return "", fmt.Errorf("%d jobs of earlier parallel rollouts are still active", maxParallelAttempts)
}

func (b *jobBackend) ListSuccessors(ctx context.Context, current job.Record, search backend.SuccessorSearch) ([]job.Ref, error) {
	if len(search.Names) == 0 && b.getPrefetcher(current.Ref().Location).excludesParallelJobs(current.ID, search.BaseNames) {
		return nil, nil
	}
	descendantIDs := append([]string{current.ID}, search.EarlierJobIDs...)
	finder := successorFinder{jobBackend: b, current: current, search: search, descendantIDs: descendantIDs}
	err := finder.findAll(ctx)
	return finder.successors, classifyError(err)
}

type successorFinder struct {
	*jobBackend
	current job.Record
	search  backend.SuccessorSearch
	// descendantIDs holds current.ID and every job that descends from it, stopped or not.
	descendantIDs []string
	successors    []job.Ref
}

// findAll repeats the search until it finds no new descendant, since a job under either kind of name can have a
// successor under the other. searchName appends to descendantIDs.
func (f *successorFinder) findAll(ctx context.Context) error {
	for index := 0; ; {
		for _, name := range f.search.Names {
			if _, err := f.searchName(ctx, name, false); err != nil {
				return err
			}
		}
		descendantCount := len(f.descendantIDs)
		for ; index < len(f.descendantIDs); index++ {
			if err := f.searchParallelNames(ctx, f.descendantIDs[index]); err != nil {
				return err
			}
		}
		if len(f.descendantIDs) == descendantCount {
			return nil
		}
	}
}

func (f *successorFinder) searchParallelNames(ctx context.Context, predecessorID string) (err error) {
	for _, baseName := range f.search.BaseNames {
		for attempt, found := 0, true; found && attempt < maxParallelAttempts; attempt++ {
			if found, err = f.searchName(ctx, formatParallelName(baseName, predecessorID, attempt), true); err != nil {
				return err
			}
		}
	}
	return nil
}

// searchName collects the descendants with one name, and reports whether any job has that name.
func (f *successorFinder) searchName(ctx context.Context, name string, isParallelName bool) (bool, error) {
	ref := job.Ref{Name: name, Location: f.current.Ref().Location}
	jobs, err := f.listJobsByName(ctx, ref)
	if err != nil {
		return false, err
	}
	slices.SortFunc(jobs, compareByAge)
	for _, listed := range jobs[slices.IndexFunc(jobs, func(listed *api.Job) bool { return listed.Id == f.current.ID })+1:] {
		// Only a parallel update gives an active job a successor with the same name.
		if !isParallelName && f.current.KeepsRunning() && getState(listed).IsTerminal() || slices.Contains(f.descendantIDs, listed.Id) {
			continue
		}
		if err := f.inspectJob(ctx, ref, listed); err != nil {
			return false, err
		}
	}
	return len(jobs) > 0, nil
}

// inspectJob collects a listed job if it is a descendant.
func (f *successorFinder) inspectJob(ctx context.Context, ref job.Ref, listed *api.Job) error {
	ref.ID = listed.Id
	response, err := f.client.GetJob(ctx, gcp.Location(ref.Location), ref.ID)
	switch {
	case gcp.IsNotFound(err) && !getState(listed).IsTerminal():
		return newUndecidedError(listed) // the list has no labels
	case gcp.IsNotFound(err):
		return nil
	case err != nil:
		return err
	}
	state, token := getState(response), response.Labels[options.LaunchLabel]
	hasCurrentName := ref.Name == f.current.Name() && f.current.State == job.Running
	mayReplace := hasCurrentName && (state.IsStarting() || response.ReplaceJobId == f.current.ID)
	switch {
	case slices.ContainsFunc(f.descendantIDs, func(id string) bool { return backend.IsSuccessorToken(token, id) }):
		if !state.IsStopped() {
			f.successors = append(f.successors, ref)
		}
		chain, _, _ := f.followReplacements(ctx, ref, response) // GetJobStatus follows the same links, and reports an error
		f.descendantIDs = append(f.descendantIDs, chain...)
	case state.IsTerminal() || state.IsStopping():
	case mayReplace, state == job.Queued && token == "": // a queued job may have a token that Dataflow does not yet show
		return newUndecidedError(response)
	}
	return nil
}
