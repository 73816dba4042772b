package simulator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// endlessTokenPrefix starts the tokens that SetEndlessPages adds after the last page.
const endlessTokenPrefix = "empty-"

// newEndlessToken returns the nextPageToken of a last page: a new one after SetEndlessPages, and otherwise "".
func (s *Simulator) newEndlessToken() string {
	if !s.endlessPages {
		return ""
	}
	return endlessTokenPrefix + strconv.Itoa(s.callCounts[OpList]+s.callCounts[OpMessages])
}

func (r *request) hasEndlessToken() bool {
	return strings.HasPrefix(r.getParam("pageToken"), endlessTokenPrefix)
}

func (s *Simulator) parsePageSize(r *request) (int, error) {
	size, err := r.parseCountParam("pageSize")
	return min(cmp.Or(size, defaultPageSize), s.config.PageSize), err
}

func (s *Simulator) listRegion(r *request) (any, error) {
	within := scope{r.project(), r.region(), r.getParam("name")}
	if s.config.ListIgnoresName {
		within.name = ""
	}
	return s.listJobs(r, within)
}

func (s *Simulator) listProject(r *request) (any, error) {
	return s.listJobs(r, scope{project: r.project()})
}

// listJobs lists the newest first. A page token is the index of the last job returned, so new jobs do not shift pages.
func (s *Simulator) listJobs(r *request, within scope) (any, error) {
	isIncluded, err := s.parseListFilter(r)
	if err != nil {
		return nil, err
	}
	response := &dataflow.ListJobsResponse{NextPageToken: s.newEndlessToken()}
	if r.hasEndlessToken() {
		return response, nil
	}
	size, sizeErr := s.parsePageSize(r)
	beforeIndex, tokenErr := r.parseCountParam("pageToken")
	if err := cmp.Or(sizeErr, tokenErr); err != nil {
		return nil, err
	}
	if s.partialLists {
		response.FailedLocation = []*dataflow.FailedLocation{{Name: r.region()}}
		return response, nil
	}
	jobs := s.jobsByScope[within]
	if beforeIndex > 0 {
		end, _ := slices.BinarySearchFunc(jobs, beforeIndex, func(j *job, index int) int { return j.index - index })
		jobs = jobs[:end]
	}
	for _, j := range slices.Backward(jobs) {
		if !isIncluded(j) {
			continue
		}
		if len(response.Jobs) == size {
			response.NextPageToken = strconv.Itoa(beforeIndex)
			break
		}
		response.Jobs, beforeIndex = append(response.Jobs, s.buildListView(j)), j.index
	}
	return response, nil
}

func (s *Simulator) parseListFilter(r *request) (func(*job) bool, error) {
	filter, filterErr := r.parseEnumParam("filter", listFilters)
	_, viewErr := r.parseEnumParam("view", jobViews)
	createdWithin, createdErr := r.parseTimeRange("createTimeRange.startTime", "createTimeRange.endTime")
	endedWithin, endedErr := r.parseTimeRange("terminationTimeRange.startTime", "terminationTimeRange.endTime")
	return func(j *job) bool {
		excludedBy, ended := "ACTIVE", j.stateTime
		if j.isActive() {
			excludedBy, ended = "TERMINATED", time.Time{}
		}
		listed := j.isVisible() && (!s.config.ValidationJobsUnlisted || !j.hasExperiment(validateOnlyExperiment)) &&
			s.clock.now.Sub(j.createTime) >= s.config.ListLag
		return listed && filter != excludedBy && createdWithin(j.createTime) && endedWithin(ended)
	}, cmp.Or(filterErr, viewErr, createdErr, endedErr)
}
