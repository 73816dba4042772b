package model

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// killPoint is the type of event at which an apply gets SIGKILL.
type killPoint string

const (
	// atCall and atWrite kill before the call reaches the service. afterWrite loses only its response.
	atCall     killPoint = "at a call"
	atWrite    killPoint = "at a write"
	afterWrite killPoint = "after a write"
	// afterLaunch and afterSnapshot kill at the provider's first call after the service has the job or the snapshot.
	afterLaunch   killPoint = "after a launch"
	afterSnapshot killPoint = "after a snapshot"
	// afterReturn kills once every operation has returned.
	afterReturn killPoint = "after the operations"
)

// kill selects the event of type point that follows skipCount others. The zero value kills nothing.
type kill struct {
	point     killPoint
	skipCount int
	// remoteBackend loses the results of the operations that have returned. The local backend has stored each one.
	remoteBackend bool
}

// killTransport simulates a kill. The service keeps the effects of the calls that reached it, and the caller must discard
// the state that the apply returns.
type killTransport struct {
	kill
	sim     *simulator.Simulator
	baseURL string
	cancel  context.CancelFunc
	// jobCount and snapshotCount are the service's counts when the apply started.
	jobCount, snapshotCount int

	mutex  sync.Mutex
	killed bool
	// completedEntry is true if the service has completed a journal entry for the call whose response was lost.
	completedEntry bool
}

func newKillTransport(sim *simulator.Simulator, baseURL string, selected kill, cancel context.CancelFunc) *killTransport {
	return &killTransport{
		kill: selected, sim: sim, baseURL: baseURL, cancel: cancel, jobCount: len(sim.Jobs()), snapshotCount: len(sim.Snapshots()),
	}
}

// GetBaseURL gives protocol.NewDriver the provider's endpoint.
func (k *killTransport) GetBaseURL() string { return k.baseURL }

func (k *killTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	k.mutex.Lock()
	wasKilled := k.killed
	k.killed = wasKilled || k.reachesKillPoint(request)
	killed := k.killed
	k.mutex.Unlock()
	if !killed {
		return k.sim.Transport().RoundTrip(request)
	}
	if !wasKilled && k.point == afterWrite {
		k.completedEntry = completesJournalEntry(request)
		if response, err := k.sim.Transport().RoundTrip(request); err == nil {
			_ = response.Body.Close() // it is an in-memory buffer
		}
	}
	k.cancel()
	return nil, context.Canceled
}

func (k *killTransport) reachesKillPoint(request *http.Request) bool {
	switch {
	case k.point == afterLaunch:
		return len(k.sim.Jobs()) > k.jobCount+k.skipCount
	case k.point == afterSnapshot:
		return len(k.sim.Snapshots()) > k.snapshotCount+k.skipCount
	case k.point == atCall, (k.point == atWrite || k.point == afterWrite) && request.Method != http.MethodGet:
		k.skipCount--
		return k.skipCount < 0
	}
	return false
}

// completesJournalEntry reports whether request is an operation's last call. After it, only Terraform's own
// write of state keeps the job.
func completesJournalEntry(request *http.Request) bool {
	if request.Body == nil {
		return false
	}
	body, _ := io.ReadAll(request.Body) // it is an in-memory buffer
	request.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`.done"`))
}
