package model

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
)

// killTransport simulates SIGKILL at one call. The service keeps the effects of the calls that reached it, and
// the caller must discard the state that the apply returns.
type killTransport struct {
	next http.RoundTripper
	// remainingCalls counts down to the kill. It is negative if there is none.
	remainingCalls int
	// writesOnly counts only the calls that change something.
	writesOnly bool
	// deliversLastCall lets the last call reach the service, and loses only its response.
	deliversLastCall bool
	cancel           context.CancelFunc

	mutex  sync.Mutex
	killed bool
}

func (k *killTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	k.mutex.Lock()
	wasKilled := k.killed
	if !wasKilled && (!k.writesOnly || request.Method != http.MethodGet) {
		k.killed = k.remainingCalls == 0
		k.remainingCalls--
	}
	killed := k.killed
	k.mutex.Unlock()
	if !killed {
		return k.next.RoundTrip(request)
	}
	if !wasKilled && k.deliversLastCall && !completesJournalEntry(request) {
		if response, err := k.next.RoundTrip(request); err == nil {
			_ = response.Body.Close() // it is an in-memory buffer
		}
	}
	k.cancel()
	return nil, context.Canceled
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
