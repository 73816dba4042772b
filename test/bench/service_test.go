//go:build bench && linux

package bench_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// service is a simulator that adds latency and counts traffic while meter is set. It runs in the test process,
// whose CPU and memory are not measured.
type service struct {
	*acctest.Service
	meter atomic.Pointer[meter]
	// responses maps a URL to its *httptest.ResponseRecorder. It is nil until cacheResponses is called.
	responses atomic.Pointer[sync.Map]
}

func newService(t *testing.T) *service {
	t.Helper()
	s := &service{Service: acctest.NewService(t, simulator.Config{DisableCallLog: true})}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m := s.meter.Load(); m != nil {
		m.recordCall()
		w = meteredWriter{w, m}
		time.Sleep(*latencyFlag)
	}
	responses := s.responses.Load()
	if responses == nil || r.Method != http.MethodGet {
		s.Simulator.ServeHTTP(w, r)
		return
	}
	cached, _ := responses.Load(r.URL.String())
	response, ok := cached.(*httptest.ResponseRecorder)
	if !ok {
		response = httptest.NewRecorder()
		s.Simulator.ServeHTTP(response, r)
		responses.Store(r.URL.String(), response)
	}
	maps.Copy(w.Header(), response.Header())
	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body.Bytes()) // the client may have cancelled the call
}

// cacheResponses makes s compute each GET response once, for a case in which no job changes. The simulator
// shares the measured processes' cores, and takes as much CPU to describe a job as the provider to read it.
func (s *service) cacheResponses() { s.responses.Store(new(sync.Map)) }

// launchUnmanagedJobs starts jobs that no workspace manages, named other-0 and up, from each template in turn.
func (s *service) launchUnmanagedJobs(t *testing.T, count int, templates ...string) {
	t.Helper()
	for i := range count {
		if _, err := s.LaunchExternalJob(simulator.ExternalLaunch{
			Project: acctest.Project, Region: acctest.Region, Name: fmt.Sprintf("other-%d", i),
			Template: templates[i%len(templates)], MaxWorkers: maxWorkers, StreamingEngine: true,
		}); err != nil {
			t.Fatal(err)
		}
	}
}

// expectJobs fails the test unless exactly expected jobs satisfy matches.
func (s *service) expectJobs(t *testing.T, expected int, description string, matches func(simulator.Job) bool) {
	t.Helper()
	actual := 0
	for _, job := range s.Jobs() {
		if matches(job) {
			actual++
		}
	}
	if actual != expected {
		t.Fatalf("%d jobs are %s, expected %d", actual, description, expected)
	}
}

func hasState(state string) func(simulator.Job) bool {
	return func(job simulator.Job) bool { return job.State == "JOB_STATE_"+state }
}

// traffic is the API usage of one command.
type traffic struct {
	calls, responseBytes int
	longestGap           time.Duration // from one call's arrival to the next's
}

type meter struct {
	mu          sync.Mutex
	total       traffic
	lastArrival time.Time
}

func (m *meter) recordCall() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.total.calls > 0 {
		m.total.longestGap = max(m.total.longestGap, time.Since(m.lastArrival))
	}
	m.total.calls++
	m.lastArrival = time.Now()
}

func (m *meter) getTotal() traffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}

type meteredWriter struct {
	http.ResponseWriter
	meter *meter
}

func (w meteredWriter) Write(body []byte) (int, error) {
	w.meter.mu.Lock()
	w.meter.total.responseBytes += len(body)
	w.meter.mu.Unlock()
	return w.ResponseWriter.Write(body)
}
