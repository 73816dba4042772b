package protocol

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// Signal is a way in which an apply ends early.
type Signal int

const (
	// Interrupt is SIGINT. The provider's context is cancelled, and state is written.
	Interrupt Signal = iota
	// KillCLI is SIGKILL for the CLI alone. The provider's context is cancelled, and state is not written.
	KillCLI
	// Kill is SIGKILL for the CLI and the provider. The last response is lost, no later request reaches the
	// simulator, and state is not written.
	Kill
)

// ApplyUntil applies plan, and simulates signal after the first request at which isReady returns true. It
// reports whether that happened before the apply ended.
func (f *Fixture) ApplyUntil(plan *Plan, signal Signal, isReady func() bool) bool {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	var isSignalled atomic.Bool
	driver := f.newDriver(func(request *http.Request) (*http.Response, error) {
		if isSignalled.Load() && signal == Kill {
			return f.rejectRequest()
		}
		response, err := f.roundTrip(request)
		if isSignalled.Load() || !isReady() {
			return response, err
		}
		isSignalled.Store(true)
		if cancel(); signal == Kill {
			return nil, io.ErrUnexpectedEOF
		}
		return response, err
	})
	storedState := f.State
	f.applyWithDriver(ctx, driver, plan)
	if isSignalled.Load() && signal != Interrupt {
		f.State = storedState
	}
	return isSignalled.Load()
}

// rejectRequest answers a killed provider. In real time it returns an error that the provider does not retry.
func (f *Fixture) rejectRequest() (*http.Response, error) {
	if !f.isRealTime {
		return nil, io.ErrUnexpectedEOF
	}
	recorder := httptest.NewRecorder()
	recorder.WriteHeader(http.StatusBadRequest)
	return recorder.Result(), nil
}

// KillAfterLaunch kills the apply of config once it has launched a job, and ends the test if it launches none.
func (f *Fixture) KillAfterLaunch(config Config) {
	f.Helper()
	jobCount := len(f.Sim.Jobs())
	if !f.ApplyUntil(f.Plan(config), Kill, func() bool { return len(f.Sim.Jobs()) > jobCount }) {
		f.Fatalf("the apply launched no job: %s", f.Errors)
	}
}
