package simulator

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// A handler returns a value to send as JSON, or an http.Handler that writes the response.
type handler func(*request) (any, error)

// ServeHTTP implements http.Handler.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mux.ServeHTTP(w, r)
}

// serve wraps handle with call recording, latency and fault injection.
func (s *Simulator) serve(op Op, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, raw *http.Request) {
		r := newRequest(op, raw)
		response := s.processCall(raw.Context(), r, handle)
		if response == nil {
			closeConnection(w)
			return
		}
		s.recordResponse(r.call, response.Code, response.Body.Len())
		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Code)
		_, _ = response.Body.WriteTo(w) // a write fails only if the client has disconnected
	}
}

// processCall returns the response to r, or nil if the connection must be closed without one.
func (s *Simulator) processCall(ctx context.Context, r *request, handle handler) *httptest.ResponseRecorder {
	fault := s.recordCall(r)
	if !sleepContext(ctx, s.config.Latency) {
		return nil
	}
	if fault == nil {
		return r.runHandler(handle)
	}
	var response *httptest.ResponseRecorder
	if fault.After {
		response = r.runHandler(handle)
	}
	switch {
	case !sleepContext(ctx, fault.Delay) || fault.Drop:
		return nil
	case !fault.isDelayOnly():
		return newErrorResponse(fault.toError())
	case fault.After:
		return response
	}
	return r.runHandler(handle)
}

func (r *request) runHandler(handle handler) *httptest.ResponseRecorder {
	if r.readErr != nil {
		return newErrorResponse(r.readErr)
	}
	result, err := handle(r)
	if err != nil {
		return newErrorResponse(err)
	}
	if custom, ok := result.(http.Handler); ok {
		response := httptest.NewRecorder()
		custom.ServeHTTP(response, r.Request)
		return response
	}
	body, err := selectFields(result, r.getParam("fields"))
	if err != nil {
		return newErrorResponse(err)
	}
	return newJSONResponse(http.StatusOK, body)
}

func newErrorResponse(err error) *httptest.ResponseRecorder {
	failure := asAPIError(err)
	return newJSONResponse(failure.Code, toJSON(map[string]any{"error": failure}))
}

func newJSONResponse(status int, body []byte) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	response.Header().Set("Content-Type", "application/json; charset=UTF-8")
	response.Header().Set("Content-Length", strconv.Itoa(len(body)))
	response.Code = status
	response.Body.Write(body)
	return response
}

// toJSON encodes a value that the simulator built or decoded, for which json.Marshal cannot fail.
func toJSON(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// sleepContext sleeps for delay, and reports whether ctx is still active.
func sleepContext(ctx context.Context, delay time.Duration) bool {
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

func closeConnection(w http.ResponseWriter) {
	if local, ok := w.(*localConnection); ok {
		local.dropped = true
	} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.Close()
	} else {
		w.WriteHeader(http.StatusBadGateway)
	}
}
