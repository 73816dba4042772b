package dataflow

import (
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

func (b *jobBackend) ListSuccessors(ctx context.Context, current *job.Record, search backend.SuccessorSearch) ([]job.Status, error) {
	if search.AllowPrefetched && b.prefetcher.excludesParallelJobs(current.Ref(), search.BaseNames) {
		return nil, nil
	}
	finder := successorFinder{jobBackend: b, current: current, search: search, descendantIDs: append([]string{current.ID}, search.EarlierJobIDs...)}
	err := finder.findAll(ctx)
	return finder.successors, classifyError(err)
}

type successorFinder struct {
	*jobBackend
	current *job.Record
	search  backend.SuccessorSearch
	// descendantIDs holds current.ID and every job that descends from it, stopped or not.
	descendantIDs []string
	successors    []job.Status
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

// listReplacements returns the jobs that have replaced ref by updates, as far as they can be read.
func (f *successorFinder) listReplacements(ctx context.Context, ref job.Ref, response *api.Job) []string {
	chain, _, _ := f.followReplacements(ctx, ref, response) // GetJobStatus follows the same links, and reports an error
	return chain[1:]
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
		if !isParallelName && f.current.IsActive() && !f.current.State.IsStopping() && getState(listed).IsTerminal() || slices.Contains(f.descendantIDs, listed.Id) {
			continue
		}
		response, err := f.client.GetJob(ctx, gcp.Location(ref.Location), listed.Id)
		switch {
		case gcp.IsNotFound(err) && !getState(listed).IsTerminal():
			return false, newUndecidedError(listed) // the list has no labels
		case gcp.IsNotFound(err):
			response = listed
		case err != nil:
			return false, err
		}
		state, token := getState(response), response.Labels[options.LaunchLabel]
		isDescendant := slices.ContainsFunc(f.descendantIDs, func(id string) bool { return backend.IsSuccessorToken(token, id) })
		switch {
		case isDescendant:
			f.descendantIDs = append(f.descendantIDs, listed.Id)
			if ref.ID = listed.Id; !state.IsStopped() {
				f.successors = append(f.successors, convertStatus(ref, response))
			}
			if state == job.Updated && response.ReplacedByJobId != "" {
				f.descendantIDs = append(f.descendantIDs, f.listReplacements(ctx, ref, response)...)
			}
		case state.IsTerminal() || state.IsStopping():
		case hasUnknownOrigin(response), name == f.current.Name() && f.current.State == job.Running && (state.IsStarting() || response.ReplaceJobId == f.current.ID):
			return false, newUndecidedError(response)
		}
	}
	return len(jobs) > 0, nil
}
