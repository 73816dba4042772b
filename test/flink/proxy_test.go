//go:build flink && linux

package flink_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// recordingProxy forwards every request to the cluster unchanged, records it, and can call a
// function at a chosen one.
type recordingProxy struct {
	mutex      sync.Mutex
	requests   []string
	breakpoint *breakpoint
}

// breakpoint calls its function once, for the first "METHOD PATH" that matches pattern. The cluster
// processes the request in either case.
type breakpoint struct {
	pattern *regexp.Regexp
	// afterResponse delays the call until the cluster has responded.
	afterResponse bool
	function      func()
}

// startRecordingProxy puts a recordingProxy between the workspace and its cluster.
func (w *counterWorkspace) startRecordingProxy(tb testing.TB) *recordingProxy {
	tb.Helper()
	target, err := url.Parse(w.cluster.Endpoint())
	acctest.RequireNoError(tb, err)
	proxy := &recordingProxy{}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: proxy, ErrorLog: log.New(io.Discard, "", 0),
	})
	tb.Cleanup(server.Close)
	w.provider["endpoint"] = strconv.Quote(server.URL)
	return proxy
}

func (p *recordingProxy) RoundTrip(request *http.Request) (*http.Response, error) {
	description := request.Method + " " + request.URL.Path
	p.mutex.Lock()
	p.requests = append(p.requests, description)
	var hit *breakpoint
	if p.breakpoint != nil && p.breakpoint.pattern.MatchString(description) {
		hit, p.breakpoint = p.breakpoint, nil
	}
	p.mutex.Unlock()

	switch {
	case hit == nil:
	case hit.afterResponse:
		defer hit.function()
	default:
		hit.function()
	}
	return http.DefaultTransport.RoundTrip(request.WithContext(context.WithoutCancel(request.Context())))
}

func (p *recordingProxy) setBreakpoint(b *breakpoint) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.breakpoint = b
}

// takeRequests returns the requests since the last call.
func (p *recordingProxy) takeRequests() (requests []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	requests, p.requests = p.requests, nil
	return requests
}
