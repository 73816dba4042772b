// Package simulator simulates Dataflow and Cloud Storage, over HTTP or in process.
//
// It runs no goroutines. Each call first runs the events that are due, so a Simulator also works in a
// testing/synctest bubble. Methods that take the ID of an unknown job or snapshot do nothing.
package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Simulator is an http.Handler that serves Dataflow under /v1b3/, Cloud Storage under /storage/v1/
// and access tokens under /token. It is safe for concurrent use.
type Simulator struct {
	baseURL string
	config  Config
	mux     *http.ServeMux
	objects *objectStore

	mu            sync.Mutex
	clock         clock
	jobs          []*job
	jobsByID      map[string]*job
	jobsByScope   map[scope][]*job
	activeJobs    map[string]int // by project
	snapshots     []*snapshot
	snapshotsByID map[string]*snapshot
	quotaUsage    map[rateQuota][]time.Time
	calls         []*Call
	callCounts    map[Op]int
	faults        []*activeFault
	scripts       []*Script
	sparse        bool
	partialLists  bool
	endlessPages  bool
}

var simulatorCount atomic.Int64

// New returns a simulator with no jobs.
func New(config Config) *Simulator {
	config.QuotaWindow = cmp.Or(config.QuotaWindow, time.Minute)
	config.UpdateQuota = cmp.Or(config.UpdateQuota, config.RateQuota)
	config.PageSize = cmp.Or(max(config.PageSize, 0), maxPageSize)
	s := &Simulator{
		config:        config,
		objects:       newObjectStore(config),
		jobsByID:      map[string]*job{},
		jobsByScope:   map[scope][]*job{},
		activeJobs:    map[string]int{},
		snapshotsByID: map[string]*snapshot{},
		quotaUsage:    map[rateQuota][]time.Time{},
		callCounts:    map[Op]int{},
	}
	s.baseURL = fmt.Sprintf("http://127.0.0.1:%d", 1+simulatorCount.Add(1)%65535)
	s.mux = s.newMux()
	return s
}

// Advance runs the events that are due. Every other method also does, so it is needed only to keep Config.Log current.
func (s *Simulator) Advance() {
	s.lock()
	defer s.mu.Unlock()
}

// lock acquires the mutex and runs the events that are due.
func (s *Simulator) lock() {
	s.mu.Lock()
	s.clock.advance()
}
