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

// The CLI refreshes ten resources at a time, so a large plan is bound by latency. jobs.list cannot replace the
// reads, since it omits the in-flight values. But the CLI refreshes a resource block's instances consecutively, and
// their jobs are usually launched together. So the jobs beside a refreshed one in the list are read concurrently.
// The unused responses never outnumber the refreshes, so a plan makes at most two reads for each of its jobs.
const (
	// prefetchMinReads is the number of reads after which the region's active jobs are listed.
	prefetchMinReads = 10
	// prefetchMaxRatio is the highest ratio of active jobs to reads at which jobs are prefetched, until prefetchLargePlanReads.
	prefetchMaxRatio       = 8
	prefetchLargePlanReads = 32
	// prefetchMaxDistance is the largest difference between the list indexes of a prefetched job and of a refreshed one.
	prefetchMaxDistance  = 32
	prefetchMaxPageCount = 50
	prefetchConcurrency  = 100
	prefetchTimeout      = 10 * time.Second
	// prefetchTTL is the age after which a response is discarded.
	prefetchTTL = 30 * time.Second
)

// prefetcher serves only refreshes, and each response once, so that no apply acts on a stale one.
type prefetcher struct {
	mutex   sync.Mutex
	regions map[gcp.Location]*prefetchRegion
}

type prefetchRegion struct {
	createTime   time.Time
	requestedIDs map[string]bool
	// lastRequestedID is the job of the latest refresh.
	lastRequestedID string
	listedIDs       []string
	listIndexes     map[string]int
	// parallelJobIDs maps a base name to the listed jobs that have one of its parallel names.
	parallelJobIDs map[string][]string
	nextPageToken  string
	pageCount      int
	// listComplete is set after the last page, and listFailed after an error or prefetchMaxPageCount pages.
	listing, listComplete, listFailed bool
	responses                         map[string]chan prefetchedJob
	// activeReadCount is the number of reads in progress, and unusedReadCount that of reads that have served no refresh.
	activeReadCount, unusedReadCount int
}

type prefetchedJob struct {
	response *api.Job
	readTime time.Time
}

// takeJob returns a prefetched job, or nil if the caller must read it.
func (p *prefetcher) takeJob(ctx context.Context, client *gcp.Client, location gcp.Location, id string) *api.Job {
	p.mutex.Lock()
	if p.regions == nil {
		p.regions = map[gcp.Location]*prefetchRegion{}
	}
	region := p.regions[location]
	if region == nil {
		region = &prefetchRegion{
			createTime: time.Now(), requestedIDs: map[string]bool{}, listIndexes: map[string]int{}, parallelJobIDs: map[string][]string{},
			responses: map[string]chan prefetchedJob{},
		}
		p.regions[location] = region
	}
	future := region.responses[id]
	delete(region.responses, id)
	region.requestedIDs[id], region.lastRequestedID = true, id
	p.startRequests(context.WithoutCancel(ctx), client, location, region)
	p.mutex.Unlock()

	if future == nil {
		return nil
	}
	prefetched := <-future
	if prefetched.response == nil || time.Since(prefetched.readTime) >= prefetchTTL {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	region.unusedReadCount--
	p.startRequests(context.WithoutCancel(ctx), client, location, region)
	return prefetched.response
}

// excludesParallelJobs reports whether the list shows that no active job but current has a parallel name of baseNames.
// Otherwise the caller searches, which counts against the limit on reads.
func (p *prefetcher) excludesParallelJobs(current job.Ref, baseNames []string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	region := p.regions[gcp.Location(current.Location)]
	if region == nil {
		return false
	}
	excluded := region.listComplete && !region.listFailed && time.Since(region.createTime) < prefetchTTL
	for _, baseName := range baseNames {
		excluded = excluded && !slices.ContainsFunc(region.parallelJobIDs[truncateBaseName(baseName)], func(id string) bool { return id != current.ID })
	}
	if !excluded {
		region.unusedReadCount++
	}
	return excluded
}

// startRequests lists the next page or starts reads, as far as the limits allow. The caller holds the mutex.
func (p *prefetcher) startRequests(ctx context.Context, client *gcp.Client, location gcp.Location, region *prefetchRegion) {
	requestCount := len(region.requestedIDs)
	if region.listing || region.listFailed || requestCount < max(prefetchMinReads, min(len(region.listedIDs)/prefetchMaxRatio, prefetchLargePlanReads)) {
		return
	}
	// start runs request without the mutex, then the function that it returns with the mutex.
	start := func(request func(context.Context) (update func())) {
		go func() {
			requestCtx, cancel := context.WithTimeout(ctx, prefetchTimeout)
			defer cancel()
			update := request(requestCtx)
			p.mutex.Lock()
			defer p.mutex.Unlock()
			update()
			p.startRequests(ctx, client, location, region)
		}()
	}
	if pageToken := region.nextPageToken; !region.listComplete {
		region.listing = true
		start(func(ctx context.Context) func() {
			jobs, nextPageToken, err := client.ListActiveJobsPage(ctx, location, pageToken)
			return func() {
				region.addListedJobs(jobs)
				region.nextPageToken, region.pageCount = nextPageToken, region.pageCount+1
				region.listing, region.listComplete, region.listFailed = false, nextPageToken == "", err != nil || region.pageCount == prefetchMaxPageCount
			}
		})
		return
	}
	for region.activeReadCount < prefetchConcurrency && region.unusedReadCount < requestCount {
		id := region.findNearestUnreadJob()
		if id == "" {
			return
		}
		future := make(chan prefetchedJob, 1)
		region.responses[id] = future
		region.activeReadCount++
		region.unusedReadCount++
		start(func(ctx context.Context) func() {
			response, _ := client.GetJobState(ctx, location, id) // after an error the refresh reads the job itself
			future <- prefetchedJob{response, time.Now()}
			return func() { region.activeReadCount-- }
		})
	}
}

func (r *prefetchRegion) addListedJobs(jobs []*api.Job) {
	for _, listed := range jobs {
		r.listIndexes[listed.Id], r.listedIDs = len(r.listedIDs), append(r.listedIDs, listed.Id)
		if baseName, ok := parseParallelName(listed.Name); ok {
			r.parallelJobIDs[baseName] = append(r.parallelJobIDs[baseName], listed.Id)
		}
	}
}

// findNearestUnreadJob returns the job nearest to lastRequestedID in the list that has no read, or "".
func (r *prefetchRegion) findNearestUnreadJob() string {
	center, listed := r.listIndexes[r.lastRequestedID]
	for distance := 1; listed && distance <= prefetchMaxDistance; distance++ {
		for _, index := range []int{center - distance, center + distance} {
			if index >= 0 && index < len(r.listedIDs) && !r.requestedIDs[r.listedIDs[index]] && r.responses[r.listedIDs[index]] == nil {
				return r.listedIDs[index]
			}
		}
	}
	return ""
}
