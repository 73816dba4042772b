package dataflow

import (
	"context"
	"slices"
	"sync"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
)

// The CLI refreshes ten resources at a time, so a large plan is bound by latency. jobs.list cannot replace the reads,
// since it omits the in-flight values. But a workspace's jobs are usually launched together. So each refresh also reads
// the prefetchDistance jobs on either side of its own in the list of the region's active jobs.
const (
	prefetchDistance = 4
	// A plan starts to prefetch after one refresh for every jobsPerRefresh listed jobs, but within these limits. So a small
	// workspace reads nothing more of a large region.
	jobsPerRefresh, minRefreshCount, maxRefreshCount = 8, 10, 32
	prefetchTimeout                                  = 10 * time.Second
	// prefetchTTL is the age after which a response is discarded.
	prefetchTTL = 30 * time.Second
)

// prefetchSwitch is set to "off" by the benchmark, through the linker.
var prefetchSwitch string

// prefetcher holds one region's responses. It serves only refreshes, and each response once, so that no apply acts on a stale one.
type prefetcher struct {
	mutex      sync.Mutex
	createTime time.Time
	// refreshedIDs are the jobs that refreshes have asked for. The reads around the first servedCount have started.
	refreshedIDs []string
	servedCount  int
	listedIDs    []string
	listIndexes  map[string]int
	// parallelJobIDs maps a base name to the listed jobs that have one of its parallel names.
	parallelJobIDs map[string][]string
	nextPageToken  string
	// isListing stays true after an error, which ends the list.
	isListing, isListComplete bool
	// responses has a key for each job that has been read. Its value is nil once a refresh has asked for the job.
	responses map[string]chan prefetchedJob
}

type prefetchedJob struct {
	response *api.Job
	readTime time.Time
}

func (d *Driver) getPrefetcher(location job.Location) *prefetcher {
	stored, _ := d.prefetchers.LoadOrStore(location, &prefetcher{
		createTime: time.Now(), listIndexes: map[string]int{}, parallelJobIDs: map[string][]string{}, responses: map[string]chan prefetchedJob{},
	})
	return stored.(*prefetcher) //nolint:forcetypeassert // the map holds no other type
}

func (p *prefetcher) hasStarted() bool {
	return len(p.refreshedIDs) >= min(max(len(p.listedIDs)/jobsPerRefresh, minRefreshCount), maxRefreshCount) && prefetchSwitch != "off"
}

// takePrefetchedJob returns nil if the caller must read the job.
func (d *Driver) takePrefetchedJob(ctx context.Context, ref job.Ref) *api.Job {
	ctx, p := context.WithoutCancel(ctx), d.getPrefetcher(ref.Location)
	p.mutex.Lock()
	future := p.responses[ref.ID]
	p.responses[ref.ID] = nil
	p.refreshedIDs = append(p.refreshedIDs, ref.ID)
	if p.hasStarted() && !p.isListing && !p.isListComplete {
		p.isListing = true
		go d.listNextPage(ctx, p, ref.Location, p.nextPageToken)
	}
	d.readAdjacentJobs(ctx, p, ref.Location)
	p.mutex.Unlock()

	if future != nil {
		if prefetched := <-future; time.Since(prefetched.readTime) < prefetchTTL {
			return prefetched.response
		}
	}
	d.readLimiter.Reserve() // the caller's read counts against the quota too
	return nil
}

func (d *Driver) listNextPage(ctx context.Context, p *prefetcher, location job.Location, pageToken string) {
	listCtx, cancel := context.WithTimeout(ctx, prefetchTimeout)
	defer cancel()
	jobs, nextPageToken, err := d.client.ListActiveJobsPage(listCtx, gcp.Location(location), pageToken)
	if err != nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isListing = false
	p.nextPageToken, p.isListComplete = nextPageToken, nextPageToken == ""
	for _, listed := range jobs {
		p.listIndexes[listed.Id] = len(p.listedIDs)
		p.listedIDs = append(p.listedIDs, listed.Id)
		if baseName, ok := parseParallelName(listed.Name); ok {
			p.parallelJobIDs[baseName] = append(p.parallelJobIDs[baseName], listed.Id)
		}
	}
	p.servedCount = 0
	d.readAdjacentJobs(ctx, p, location)
}

// readAdjacentJobs starts the reads around the refreshed jobs, as far as the quota allows. The caller holds the mutex.
func (d *Driver) readAdjacentJobs(ctx context.Context, p *prefetcher, location job.Location) {
	var adjacentIDs []string
	for ; p.hasStarted() && p.servedCount < len(p.refreshedIDs); p.servedCount++ {
		if index, isListed := p.listIndexes[p.refreshedIDs[p.servedCount]]; isListed {
			adjacentIDs = append(adjacentIDs, p.listedIDs[max(0, index-prefetchDistance):min(len(p.listedIDs), index+prefetchDistance+1)]...)
		}
	}
	for _, id := range adjacentIDs {
		if _, isRead := p.responses[id]; isRead || !d.readLimiter.Allow() {
			continue
		}
		future := make(chan prefetchedJob, 1)
		p.responses[id] = future
		go func() {
			ctx, cancel := context.WithTimeout(ctx, prefetchTimeout)
			defer cancel()
			response, _ := d.client.GetJobState(ctx, gcp.Location(location), id) // after an error the refresh reads the job itself
			future <- prefetchedJob{response, time.Now()}
		}()
	}
}

// excludesParallelJobs reports whether the list shows that no active job but currentID has a parallel name of baseNames.
func (p *prefetcher) excludesParallelJobs(currentID string, baseNames []string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.isListComplete && time.Since(p.createTime) < prefetchTTL && !slices.ContainsFunc(baseNames, func(baseName string) bool {
		return slices.ContainsFunc(p.parallelJobIDs[truncateBaseName(baseName)], func(id string) bool { return id != currentID })
	})
}
