//go:build unix

package upgrade_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/flink"
)

var flinkEndpoint = flag.String("flink", "", "the URL of a Flink cluster on loopback, for -record")

// flinkRequest is an entry of a Flink recording's requests.json: a request that started or stopped a job.
type flinkRequest struct {
	Method, URL string
	Body        json.RawMessage `json:",omitempty"`
}

var (
	jobRequestPattern = regexp.MustCompile(`^POST .*/(run|stop)$|^PATCH `)
	runPattern        = regexp.MustCompile(`^POST .*/run$`)
	emptyJarPattern   = regexp.MustCompile(`filename="([^"]*-(?:launch|lease)-[^"]*)"`)
)

// flinkRecorder is a recorder with a proxy in front of a cluster.
type flinkRecorder struct {
	recorder
	cluster *flink.Client
	proxy   http.Handler

	mutex         sync.Mutex
	requests      []flinkRequest
	responses     map[string]flinkResponse
	emptyJarNames []string
	// breakpoints match successive requests as "METHOD PATH". The last match calls interrupt, and sets isOffline.
	breakpoints             []string
	interrupt               func()
	isOffline, forwardsLast bool
}

func (r *flinkRecorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	description, isLast := request.Method+" "+request.URL.Path, false
	if len(r.breakpoints) > 0 && regexp.MustCompile(r.breakpoints[0]).MatchString(description) {
		r.breakpoints, isLast = r.breakpoints[1:], len(r.breakpoints) == 1
	}
	response := httptest.NewRecorder()
	if !r.isOffline && (!isLast || r.forwardsLast) {
		r.forwardRequest(response, request)
	}
	if isLast {
		r.isOffline = true
		r.interrupt()
	}
	if r.isOffline {
		http.Error(w, "The cluster is offline.", http.StatusForbidden)
		return
	}
	maps.Copy(w.Header(), response.Header())
	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body.Bytes()) // the client reports a failed write
}

func (r *flinkRecorder) forwardRequest(response *httptest.ResponseRecorder, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // a truncated body fails the request
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.Header.Del("Accept-Encoding")
	r.proxy.ServeHTTP(response, request)
	if request.Method == http.MethodGet {
		r.responses[request.URL.RequestURI()] = flinkResponse{response.Code, response.Body.Bytes()}
	} else if jobRequestPattern.MatchString(request.Method + " " + request.URL.Path) {
		r.requests = append(r.requests, flinkRequest{request.Method, request.URL.RequestURI(), body})
	} else if match := emptyJarPattern.FindSubmatch(body); match != nil {
		r.emptyJarNames = append(r.emptyJarNames, string(match[1]))
	}
}

// interruptApply interrupts an apply at the last of breakpoints, which reaches the cluster only if forwardsLast is true.
func (r *flinkRecorder) interruptApply(forwardsLast bool, breakpoints ...string) {
	plan := r.plan()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r.mutex.Lock()
	r.breakpoints, r.forwardsLast, r.interrupt = breakpoints, forwardsLast, cancel
	r.mutex.Unlock()
	if r.applyPlan(ctx, plan); ctx.Err() == nil {
		r.Fatalf("the apply did not reach %q", breakpoints)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.isOffline = false
}

// killApply is interruptApply without the result, as after SIGKILL.
func (r *flinkRecorder) killApply(forwardsLast bool, breakpoints ...string) {
	state := r.state
	r.interruptApply(forwardsLast, breakpoints...)
	r.state = state
}

// prepareUpdate applies the first release, and configures the second.
func (r *flinkRecorder) prepareUpdate() {
	r.apply()
	r.set(object{"parameters": object{"output": "/dev/null", "release": "v2"}})
}

// recordOutcome writes the recording, then plans and applies it to write responses.json and expected.json.
func (r *flinkRecorder) recordOutcome(name string) {
	time.Sleep(10 * time.Second) // a job that was just submitted or stopped reaches its state
	jars, err := r.cluster.ListJars(r.Context())
	requireNoError(r.T, err)
	for _, jar := range jars {
		if slices.Contains(r.emptyJarNames, jar.Name) {
			r.Journal = append(r.Journal, jar.Name)
		}
	}
	directory := r.writeRecording("flink", name, r.requests)

	r.requests, r.responses = nil, map[string]flinkResponse{}
	plan, summary := planFlinkRecording(r.T, directory, r.recording, r.Endpoint)
	// A later provider may read these too.
	for _, path := range []string{"/overview", "/jobs/overview", "/jars", "/jobmanager/config"} {
		r.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(r.Context(), http.MethodGet, path, nil))
	}
	acctest.WriteFile(r.T, filepath.Join(directory, "responses.json"), string(encodeJSON(r.T, r.responses)))
	result := flinkResult{Plan: summary}
	if plan != nil {
		if r.applyPlan(r.Context(), plan); !r.Settled {
			r.Fatal("the apply failed")
		}
		result.JobID, result.State = r.state.GetString("job_id"), r.state.GetString("state")
	}
	for _, request := range r.requests {
		if runPattern.MatchString(request.Method + " " + request.URL) {
			result.RunCount++
		}
	}
	acctest.WriteFile(r.T, filepath.Join(directory, "expected.json"), string(encodeJSON(r.T, result)))
}

// cancelJobs cancels the active jobs that have the configured name.
func (r *flinkRecorder) cancelJobs() {
	jobs, err := r.cluster.ListJobs(r.Context())
	requireNoError(r.T, err)
	for _, job := range jobs {
		if job.Name == r.Config["name"] && !job.State.IsTerminal() {
			requireNoError(r.T, r.cluster.CancelJob(r.Context(), job.ID))
		}
	}
}

func TestRecord_Flink(t *testing.T) {
	if *recordDirectory == "" || *flinkEndpoint == "" {
		t.Skip("-record or -flink is not set")
	}
	target, err := url.Parse(*flinkEndpoint)
	requireNoError(t, err)
	connector, err := flink.NewConnector(flink.Credentials{})
	requireNoError(t, err)
	for name, run := range flinkScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &flinkRecorder{
				cluster: connector.NewClient(*flinkEndpoint), proxy: httputil.NewSingleHostReverseProxy(target), responses: map[string]flinkResponse{},
			}
			defer r.cancelJobs()
			server := httptest.NewServer(r)
			defer server.Close()
			r.T, r.newDriver = t, func() *protocol.Driver { return newFlinkDriver(t, server.URL) }
			r.recording = recording{ResourceType: "beam_flink_job", Endpoint: server.URL, Config: object{
				"name": name, "jar": filepath.Join(*recordDirectory, "counter.jar"), "savepoint_directory": "file:///tmp/recording/savepoints",
				"parameters": object{"output": "/dev/null", "release": "v1"}, "flink": object{"checkpointing_interval_ms": 1000, "max_parallelism": 4},
			}}
			run(r)
			r.recordOutcome(name)
		})
	}
}

var flinkScenarios = map[string]func(r *flinkRecorder){
	"settled-update": func(r *flinkRecorder) {
		r.prepareUpdate()
		r.apply()
	},
	"settled-portable": func(r *flinkRecorder) {
		r.set(object{"jar": filepath.Join(*recordDirectory, "portable.jar"), "parameters": nil, "flink": nil})
		r.apply()
	},
	"stopped": func(r *flinkRecorder) {
		r.apply()
		r.set(object{"desired_state": "stopped"})
		r.apply()
		r.set(object{"desired_state": nil})
	},
	"state-lost": func(r *flinkRecorder) {
		r.set(object{"flink_configuration": object{"execution.checkpointing.externalized-checkpoint-retention": "DELETE_ON_CANCELLATION"}})
		r.apply()
		path := "/jobs/" + r.state.GetString("job_id") + "?mode=cancel"
		r.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(r.Context(), http.MethodPatch, path, strings.NewReader("")))
		time.Sleep(15 * time.Second)
		r.set(object{"desired_state": "stopped"}) // any other plan fails
		r.refresh()
		r.set(object{"desired_state": nil})
	},
	"create-killed": func(r *flinkRecorder) { r.killApply(false, "POST .*/run", "GET /jobs/[0-9a-f]{32}") },
	"update-before-restore": func(r *flinkRecorder) {
		r.prepareUpdate()
		r.interruptApply(false, "POST .*/stop", "POST .*/run")
	},
	"update-response-lost": func(r *flinkRecorder) {
		r.prepareUpdate()
		r.interruptApply(true, "POST .*/run")
	},
	"update-verifying": func(r *flinkRecorder) {
		r.prepareUpdate()
		r.interruptApply(false, "POST .*/run", "GET /jobs/[0-9a-f]{32}")
	},
	"update-killed-after-stop": func(r *flinkRecorder) {
		r.prepareUpdate()
		r.killApply(true, "POST .*/stop")
	},
}
