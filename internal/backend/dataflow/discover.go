package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

const minDiscoveryConcurrency = 100

// DiscoverJobs yields, newest first, the jobs of one kind that match query. It yields at most limit
// jobs, unless limit is zero. A list omits the kind, so the jobs are read concurrently. Without
// includeOptions, a record may hold only the job's identity.
func (d *Driver) DiscoverJobs(
	ctx context.Context, kind options.Kind, query Query, limit int64, includeOptions bool,
) (iter.Seq[ImportResult], error) {
	jobs, err := d.listJobs(ctx, query)
	if err != nil {
		return nil, err
	}
	includeOptions = includeOptions || kind == options.YAML // only its options distinguish a YAML job from another Flex job
	concurrency := int64(gcp.MaxConcurrentCalls)
	if limit > 0 {
		// The reads that are in progress when the limit is reached are wasted.
		concurrency = min(concurrency, max(limit, minDiscoveryConcurrency))
	}
	return limitResults(func(yield func(ImportResult) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		queue := make(chan chan ImportResult, concurrency)
		go func() {
			defer close(queue)
			for _, listed := range removeSupersededJobs(jobs) {
				future := make(chan ImportResult, 1)
				select {
				case queue <- future:
					go func() { future <- d.discoverJob(ctx, kind, query.Location, listed, includeOptions) }()
				case <-ctx.Done():
					return
				}
			}
		}()
		for future := range queue {
			if result := <-future; (result.Record != nil || result.Diagnostics != nil) && !yield(result) {
				return
			}
		}
	}, limit), nil
}

// limitResults ends results after limit jobs, unless limit is zero. The CLI reads nothing beyond its
// limit, so the last job carries the warning that more jobs match.
func limitResults(results iter.Seq[ImportResult], limit int64) iter.Seq[ImportResult] {
	return func(yield func(ImportResult) bool) {
		var jobCount int64
		var last ImportResult
		for result := range results {
			if result.Record != nil {
				jobCount++
			}
			if limit <= 0 || jobCount < limit {
				if !yield(result) {
					return
				}
			} else if jobCount > limit {
				last.Diagnostics = append(last.Diagnostics, diagnostic.NewWarning("More jobs match", fmt.Sprintf("The list stops at its limit of %d. "+
					"To get the rest, raise limit in the list block, such as limit = %d.", limit, 10*limit)))
				break
			} else if result.Record != nil {
				last = result
			}
		}
		if last.Record != nil {
			yield(last)
		}
	}
}

// removeSupersededJobs keeps one job of each chain of updates, so that no pipeline is imported twice.
func removeSupersededJobs(jobs []*api.Job) []*api.Job {
	currentByName := map[string]*api.Job{}
	for _, listed := range jobs {
		if current := currentByName[listed.Name]; current == nil || compareByStateAndAge(listed, current) > 0 {
			currentByName[listed.Name] = listed
		}
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(listed *api.Job) bool {
		return getState(listed) == job.Updated || getState(listed).IsStarting() && currentByName[listed.Name] != listed
	})
}

// discoverJob returns an empty result for a job of another kind.
func (d *Driver) discoverJob(ctx context.Context, kind options.Kind, location job.Location, listed *api.Job, describes bool) ImportResult {
	_ = d.readLimiter.Wait(ctx) // if ctx is done, the read reports it
	ref := job.Ref{ID: listed.Id, Location: location}
	var described describedJob
	var err error
	if describes {
		described, err = d.describeJob(ctx, kind, ref)
	} else {
		described.observation.Kind, err = d.detectKind(ctx, ref)
	}
	switch actualKind := described.observation.Kind; {
	case gcp.IsNotFound(err) && getState(listed).IsTerminal(), actualKind != 0 && actualKind != kind:
		return ImportResult{}
	case err != nil:
		failure := diagnostic.FromError(fmt.Sprintf("Unable to read job %q", listed.Name), omitServiceText(err))
		return ImportResult{Diagnostics: []diagnostic.Diagnostic{failure}}
	case describes && actualKind != 0:
		described.details.Hash = "" // it is not verified
		return d.convertToImport(kind, ref, described)
	}
	config := options.Config{options.Name: listed.Name, options.Project: location.Project}
	config[options.Region] = cmp.Or(listed.Location, location.Region)
	record := &job.Record{Platform: d, Options: options.Resolve(kind, config), ID: listed.Id, State: getState(listed)}
	if described.observation.Kind == 0 {
		skipped := record.NewWarning("was skipped", "Dataflow does not show how it was launched. It can still be imported by its ID.")
		return ImportResult{Diagnostics: []diagnostic.Diagnostic{skipped}}
	}
	return ImportResult{Record: record}
}

// detectKind returns how a job was launched, or zero. It reads less than describeJob.
func (d *Driver) detectKind(ctx context.Context, ref job.Ref) (options.Kind, error) {
	origin, err := d.client.DescribeJobOrigin(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		return 0, err
	}
	// The environment is most of the response, and a template's job seldom needs it.
	summary := &api.Job{Labels: origin.Labels, PipelineDescription: origin.PipelineDescription}
	if kind := observe.DetectKind(convertToFields(summary)); kind != 0 {
		return kind, nil
	}
	return observe.DetectKind(convertToFields(origin)), nil
}
