package simulator

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"time"
)

// Fault makes calls fail or delays them. Only the oldest matching fault applies to a call.
type Fault struct {
	Op          Op      // "" = any
	JobName     string  // "" = any
	Skip, Times int     // ignore the first Skip matching calls, then affect Times calls (0 = until cleared)
	Probability float64 // 0 = always
	Seed        uint64
	Status      int // of the error response; default 503
	Message     string
	After       bool          // the call takes effect first
	Drop        bool          // close the connection without a response
	Delay       time.Duration // delay the response; without Status, Message or Drop the call then succeeds
}

type activeFault struct {
	Fault
	matchCount, triggerCount int
	random                   *rand.Rand
}

// InjectFault adds a fault.
func (s *Simulator) InjectFault(fault Fault) {
	s.lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &activeFault{Fault: fault, random: rand.New(rand.NewPCG(fault.Seed, 0))})
}

// SetSparse omits the type and the environment from every job in a response.
func (s *Simulator) SetSparse(sparse bool) {
	s.lock()
	defer s.mu.Unlock()
	s.sparse = sparse
}

// SetPartialLists makes jobs.list return no jobs and a failedLocation.
func (s *Simulator) SetPartialLists(partial bool) {
	s.lock()
	defer s.mu.Unlock()
	s.partialLists = partial
}

// SetEndlessPages makes every page of jobs and of job messages have a new nextPageToken.
func (s *Simulator) SetEndlessPages(endless bool) {
	s.lock()
	defer s.mu.Unlock()
	s.endlessPages = endless
}

// ClearFaults removes all faults and scripts. Existing jobs keep their scripts; see ReleaseJob.
func (s *Simulator) ClearFaults() {
	s.lock()
	defer s.mu.Unlock()
	s.faults, s.scripts = nil, nil
}

func (s *Simulator) findFault(call *Call) *Fault {
	for _, fault := range s.faults {
		if matchesFilter(fault.Op, call.Op) && matchesFilter(fault.JobName, call.JobName) && fault.shouldTrigger() {
			return &fault.Fault
		}
	}
	return nil
}

func (f *activeFault) shouldTrigger() bool {
	f.matchCount++
	exhausted := f.Times > 0 && f.triggerCount >= f.Times
	if f.matchCount <= f.Skip || exhausted || (f.Probability > 0 && f.random.Float64() >= f.Probability) {
		return false
	}
	f.triggerCount++
	return true
}

func (f *Fault) isDelayOnly() bool {
	return f.Delay > 0 && f.Status == 0 && f.Message == "" && !f.Drop
}

func (f *Fault) toError() error {
	status := cmp.Or(f.Status, http.StatusServiceUnavailable)
	return newHTTPError(status, "%s", cmp.Or(f.Message, http.StatusText(status)+" (simulated fault)."))
}

// matchesFilter reports whether filter is empty or equals value.
func matchesFilter[T ~string](filter, value T) bool {
	return filter == "" || filter == value
}
