//go:build unix

package upgrade_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var recordDirectory = flag.String("record", "", "the directory for new recordings; see testdata/a1d8a9d/README.md")

// recorder drives one resource into the state to record.
type recorder struct {
	*testing.T
	recording
	state     *protocol.Instance
	newDriver func() *protocol.Driver
}

// set changes the configuration. A nil value removes an attribute.
func (r *recorder) set(changes object) {
	maps.Copy(r.Config, changes)
	r.Settled = false
}

func (r *recorder) plan() *protocol.Plan {
	r.Helper()
	driver := r.newDriver()
	plan := driver.Plan(r.state, r.Config)
	if plan == nil || !driver.Validate(r.Config) {
		r.Fatalf("the plan failed: %v", driver.Errors)
	}
	return plan
}

func (r *recorder) refresh() { r.state, r.Settled = r.plan().Prior, false }

// applyPlan stores the result of an apply, which may fail. Cancelling ctx interrupts it.
func (r *recorder) applyPlan(ctx context.Context, plan *protocol.Plan) {
	driver := r.newDriver()
	r.state, _ = driver.Apply(ctx, plan)
	r.Settled = len(driver.Errors) == 0 && ctx.Err() == nil
	r.Logf("errors of the apply: %q", driver.Errors)
}

func (r *recorder) apply() {
	r.Helper()
	if r.applyPlan(r.Context(), r.plan()); !r.Settled {
		r.Fatal("the apply failed")
	}
}

// writeRecording writes recording.json, state.json and requests.json to a new directory, and returns it.
func (r *recorder) writeRecording(platform, name string, requests any) string {
	directory := filepath.Join(*recordDirectory, platform, name)
	requireNoError(r.T, os.MkdirAll(filepath.Dir(directory), 0o700))
	requireNoError(r.T, os.Mkdir(directory, 0o700)) // a recording is never overwritten
	var stored *storedInstance
	if r.state != nil {
		attributes := object{}
		for name := range r.state.Attributes {
			attributes[name] = r.state.GetValue(name)
		}
		stored = &storedInstance{Attributes: encodeJSON(r.T, attributes), Private: r.state.Private}
		if r.state.Tainted {
			stored.Status = "tainted"
		}
	}
	omitNulls(r.Config)
	for name, content := range (object{"recording.json": r.recording, "state.json": stored, "requests.json": requests}) {
		acctest.WriteFile(r.T, filepath.Join(directory, name), string(encodeJSON(r.T, content)))
	}
	return directory
}

// dataflowRecorder is a recorder that logs each change to a simulator.
type dataflowRecorder struct {
	recorder
	service   *dataflowService
	startTime time.Time

	mutex  sync.Mutex
	events []acctest.RecordedEvent
	// isOffline makes every request fail. disconnectsAtLaunch sets it once the next launch has taken effect.
	isOffline, disconnectsAtLaunch bool
}

func (r *dataflowRecorder) appendEvent(event acctest.RecordedEvent) {
	if !r.RunsProgram {
		event.Elapsed = time.Since(r.startTime)
	}
	r.events = append(r.events, event)
}

func (r *dataflowRecorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	body, _ := io.ReadAll(request.Body) // a truncated body fails the request
	request.Body = io.NopCloser(bytes.NewReader(body))
	response, jobCount, snapshotCount := httptest.NewRecorder(), len(r.service.Jobs()), len(r.service.Snapshots())
	if !r.isOffline {
		r.service.ServeHTTP(response, request)
		if request.Method != http.MethodGet && strings.HasPrefix(request.URL.Path, "/v1b3/") && response.Code == http.StatusOK {
			event := acctest.RecordedEvent{Method: request.Method, URL: request.URL.RequestURI(), Body: body}
			if len(r.service.Jobs()) > jobCount || len(r.service.Snapshots()) > snapshotCount {
				event.CreatedID = acctest.ParseCreatedID(r.T, response.Body.Bytes())
			}
			r.appendEvent(event)
		}
	}
	if r.isOffline = r.isOffline || r.disconnectsAtLaunch && len(r.service.Jobs()) > jobCount; r.isOffline {
		http.Error(w, "The service is offline.", http.StatusServiceUnavailable)
		return
	}
	maps.Copy(w.Header(), response.Header())
	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body.Bytes()) // the client reports a failed write
}

func (r *dataflowRecorder) setOffline(isOffline bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.isOffline, r.disconnectsAtLaunch = isOffline, false
}

// runEvent changes the simulator from outside Terraform, and returns the ID of the job that this creates, if any.
func (r *dataflowRecorder) runEvent(event acctest.RecordedEvent) string {
	jobCount, createdID := len(r.service.Jobs()), r.service.RunEvent(r.T, event)
	if len(r.service.Jobs()) > jobCount {
		event.CreatedID = createdID
	}
	r.appendEvent(event)
	r.service.RunPendingEvents()
	r.Settled = false
	return event.CreatedID
}

func (r *dataflowRecorder) sendRequest(method, path, body string) string {
	url := "/v1b3/projects/example-project/locations/us-central1/" + path
	return r.runEvent(acctest.RecordedEvent{Method: method, URL: url, Body: []byte(body)})
}

func (r *dataflowRecorder) scriptLaunches(script string) {
	r.runEvent(acctest.RecordedEvent{Script: []byte(script)})
}

func (r *dataflowRecorder) scriptJob(script string) {
	r.runEvent(acctest.RecordedEvent{Script: []byte(script), JobID: r.state.GetString("job_id")})
}

// applyUntil calls beforeInterrupt, and interrupts the apply, once it is blocked.
func (r *dataflowRecorder) applyUntil(beforeInterrupt func()) {
	plan, timeout := r.plan(), 4*time.Minute
	if r.RunsProgram {
		timeout = 6 * time.Second
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer time.AfterFunc(timeout, func() {
		beforeInterrupt()
		cancel()
	}).Stop()
	if r.applyPlan(ctx, plan); ctx.Err() == nil {
		r.Fatal("the apply ended before its interrupt")
	}
	r.setOffline(false)
}

func (r *dataflowRecorder) interruptApply() { r.applyUntil(func() {}) }

// killApply leaves the service and the state as SIGKILL does: no request follows, and the result is lost.
func (r *dataflowRecorder) killApply() {
	state := r.state
	r.applyUntil(func() { r.setOffline(true) })
	r.state = state
}

func (r *dataflowRecorder) importJob(jobID string) {
	r.state = r.newDriver().Import(jobID)
	r.refresh()
}

func (r *dataflowRecorder) moveFromGoogle(attributes object) {
	server := newProviderServer(r.T, r.service, r.ResourceType)
	response, err := server.MoveResourceState(r.Context(), &tfprotov6.MoveResourceStateRequest{
		SourceProviderAddress: "registry.terraform.io/hashicorp/google", SourceTypeName: "google_dataflow_job", TargetTypeName: r.ResourceType,
		SourceState: &tfprotov6.RawState{JSON: encodeJSON(r.T, attributes)},
	})
	requireNoError(r.T, err)
	requireNoDiagnostics(r.T, response.Diagnostics)
	r.state = &protocol.Instance{Attributes: server.decodeAttributes(r.T, response.TargetState), Private: response.TargetPrivate}
}

func TestRecord_Dataflow(t *testing.T) {
	if *recordDirectory == "" {
		t.Skip("-record is not set")
	}
	for name, scenario := range dataflowScenarios {
		t.Run(name, func(t *testing.T) {
			var directory string
			runWithService(t, scenario.initial, func(t *testing.T, service *dataflowService) {
				r := &dataflowRecorder{recorder: recorder{T: t, recording: scenario.initial}, service: service, startTime: time.Now()}
				r.Config, service.handler = maps.Clone(r.Config), r
				r.newDriver = func() *protocol.Driver { return service.newDriver(t, r.recording) }
				scenario.run(r)
				r.appendEvent(acctest.RecordedEvent{}) // the replay ends at the same time
				r.Journal = service.listJournal()
				directory = r.writeRecording("dataflow", name, r.events)
			})
			r := acctest.Decode[recording](t, acctest.ReadFile(t, directory, "recording.json"))
			runWithService(t, r, func(t *testing.T, service *dataflowService) {
				acctest.WriteFile(t, filepath.Join(directory, "expected.json"), string(encodeJSON(t, service.continueRecording(t, directory, r))))
			})
		})
	}
}

const (
	tempLocation = "gs://example-bucket/temp"
	holdStart    = `{"HoldStart": true, "Times": 1}`
	// externalLaunch is the body of a templates:launch request from another client.
	externalLaunch = `{"jobName": "orders", "parameters": {"message": "1"},
		"environment": {"enableStreamingEngine": true, "maxWorkers": 4, "machineType": "n2-standard-2", "additionalUserLabels": {"team": "a"}}}`
)

var (
	classicJob = recording{ResourceType: "beam_dataflow_job", Config: object{
		"name": "orders", "template_gcs_path": classicStreaming, "parameters": object{"message": "1"}, "enable_streaming_engine": true,
	}}
	batchJob = recording{ResourceType: "beam_dataflow_job", Config: object{
		"name": "orders", "template_gcs_path": classicBatch, "parameters": object{"message": "1"}, "wait_until": "done",
	}}
	flexJob = recording{ResourceType: "beam_flex_template_job", Config: object{
		"name": "orders", "container_spec_gcs_path": flexStreaming, "parameters": object{"message": "1"}, "labels": object{"team": "a"},
		"enable_streaming_engine": true, "temp_location": tempLocation,
	}}
	programJob = recording{ResourceType: "beam_pipeline_job", RunsProgram: true, Config: object{
		"name": "orders", "sdk": "python", "runner": "dataflow", "command": []any{fakeProgramName}, "streaming": true,
		"temp_location": tempLocation, "parameters": object{"message": "1"},
	}}

	secondRelease = object{"parameters": object{"message": "2"}}
)

// prepareRollout applies the first release with strategy, and configures the second.
func (r *dataflowRecorder) prepareRollout(strategy string) {
	r.set(object{"rollout": object{"strategy": strategy}, "health_check": object{"stable_for": "5m"}})
	if r.RunsProgram {
		r.set(object{"health_check": object{"stable_for": "50ms"}})
	}
	r.apply()
	if r.set(secondRelease); strategy == "snapshot" {
		r.set(object{"worker_zone": "us-central1-b"}) // an update cannot change it
	}
}

func killCreation(r *dataflowRecorder) {
	r.scriptLaunches(holdStart)
	r.killApply()
}

var dataflowScenarios = map[string]struct {
	initial recording
	run     func(r *dataflowRecorder)
}{
	"settled-program": {programJob, func(r *dataflowRecorder) { r.apply() }},
	"settled-default-options": {flexJob, func(r *dataflowRecorder) {
		r.ProviderConfig = object{"default_options": object{"machine_type": "n2-standard-2"}, "default_labels": object{"owner": "data"}}
		r.set(object{"name": nil})
		r.apply()
	}},
	"settled-secrets": {flexJob, func(r *dataflowRecorder) {
		r.set(object{"secret_parameters_wo": object{"password": "dummy-value"}, "secret_parameters_wo_version": 1})
		r.apply()
	}},
	"settled-scaled": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.set(object{"max_workers": 7})
		r.apply()
	}},
	"settled-parallel": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("parallel")
		r.set(object{"worker_zone": "us-central1-b"})
		r.apply()
	}},
	"settled-import": {classicJob, func(r *dataflowRecorder) {
		jobID := r.sendRequest(http.MethodPost, "templates:launch?gcsPath="+classicStreaming, externalLaunch)
		r.sendRequest(http.MethodPut, "jobs/"+jobID+"?updateMask=runtime_updatable_params.max_num_workers",
			`{"runtimeUpdatableParams": {"maxNumWorkers": 9}}`)
		r.importJob(jobID)
		r.apply()
	}},
	"settled-batch-deferred": {batchJob, func(r *dataflowRecorder) {
		r.apply()
		r.set(secondRelease)
		r.set(object{"desired_state": "stopped"})
		r.apply()
	}},
	"batch-deferred-run": {batchJob, func(r *dataflowRecorder) {
		r.apply()
		r.set(secondRelease)
		r.set(object{"desired_state": "stopped"})
		r.apply()
		r.set(object{"desired_state": nil})
	}},
	"imported-program": {programJob, func(r *dataflowRecorder) {
		r.set(object{"parameters": object{"limit": "5"}})
		r.importJob(r.sendRequest(http.MethodPost, "jobs", `{"name": "orders", "type": "JOB_TYPE_STREAMING", "environment": {
			"workerPools": [{"kind": "harness"}], "experiments": ["enable_streaming_engine", "enable_windmill_service"],
			"userAgent": {"name": "Apache Beam Python 3.12 SDK", "version": "2.79.0"},
			"sdkPipelineOptions": {"options": {"limit": 5, "temp_location": "gs://example-bucket/temp"}}}}`))
	}},
	"imported-with-labels": {flexJob, func(r *dataflowRecorder) {
		r.apply()
		r.importJob(r.state.GetString("job_id"))
	}},
	"moved": {classicJob, func(r *dataflowRecorder) {
		r.moveFromGoogle(object{
			"job_id": r.sendRequest(http.MethodPost, "templates:launch?gcsPath="+classicStreaming, externalLaunch), "name": "orders",
			"project": "example-project", "region": "us-central1", "state": "JOB_STATE_RUNNING", "type": "JOB_TYPE_STREAMING",
			"template_gcs_path": classicStreaming, "parameters": object{"message": "1"}, "enable_streaming_engine": true,
		})
	}},
	"failed": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.scriptJob(`{"FailRun": "Out of memory."}`)
		r.refresh()
	}},
	"not-found": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.runEvent(acctest.RecordedEvent{Purge: true, JobID: r.state.GetString("job_id")})
		r.refresh()
	}},
	"updated-externally": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.sendRequest(http.MethodPost, "templates:launch?gcsPath="+classicStreaming,
			`{"jobName": "orders", "update": true, "parameters": {"message": "external"}, "environment": {"enableStreamingEngine": true}}`)
		r.refresh()
	}},

	"create-killed-bucket-journal": {flexJob, killCreation},
	"create-killed-file-journal":   {classicJob, killCreation},
	"create-killed-generated-name": {flexJob, func(r *dataflowRecorder) {
		r.set(object{"name": nil})
		killCreation(r)
	}},
	"create-killed-batch": {batchJob, func(r *dataflowRecorder) {
		r.scriptLaunches(`{"HoldRun": true, "Times": 1}`)
		r.killApply()
	}},
	"create-interrupted": {flexJob, func(r *dataflowRecorder) {
		r.set(object{"min_workers": 2, "max_workers": 5})
		r.scriptLaunches(holdStart)
		r.interruptApply()
	}},
	"create-timed-out": {flexJob, func(r *dataflowRecorder) {
		r.set(object{"timeouts": object{"create": "3m"}})
		r.scriptLaunches(holdStart)
		r.applyPlan(r.Context(), r.plan())
	}},
	"relaunch-response-lost": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.scriptJob(`{"FailRun": "Out of memory."}`)
		r.sendRequest(http.MethodPost, "templates:launch?gcsPath="+classicBatch, `{"jobName": "orders"}`)
		r.disconnectsAtLaunch = true
		r.interruptApply()
	}},
	"tainted-stop-failed": {classicJob, func(r *dataflowRecorder) {
		r.apply()
		r.state.Tainted = true
		plan := r.plan()
		r.service.InjectFault(simulator.Fault{Op: simulator.OpGet, Status: http.StatusForbidden})
		r.applyPlan(r.Context(), plan)
		r.state.Tainted = false
	}},
	"tainted-invalid-launch": {flexJob, func(r *dataflowRecorder) {
		r.apply()
		r.state.Tainted = true
		r.set(object{"subnetwork": "regions/europe-west1/subnetworks/other"})
	}},
	"tainted-pinned-template": {classicJob, func(r *dataflowRecorder) {
		digest := sha256.Sum256(r.service.ListObjects(classicStreaming)[classicStreaming])
		r.set(object{"triggers": object{"template": hex.EncodeToString(digest[:])}})
		r.apply()
		r.state.Tainted, r.Settled = true, false
	}},

	"update-starting": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("update")
		r.set(object{"min_workers": 2})
		r.scriptLaunches(holdStart)
		r.interruptApply()
	}},
	"update-verifying": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("update")
		r.interruptApply()
	}},
	"update-verifying-unhealthy": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("update")
		r.interruptApply()
		r.scriptJob(`{"WorkerError": "java.lang.NullPointerException"}`)
	}},
	"update-killed": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("update")
		r.killApply()
		r.refresh()
	}},
	"parallel-verifying": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("parallel")
		r.interruptApply()
	}},
	"parallel-response-lost": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("parallel")
		r.disconnectsAtLaunch = true
		r.interruptApply()
	}},
	"parallel-killed": {flexJob, func(r *dataflowRecorder) {
		r.prepareRollout("parallel")
		r.killApply()
	}},
	"parallel-by-service": {flexJob, func(r *dataflowRecorder) {
		r.apply()
		time.Sleep(5 * time.Minute) // the service rejects a parallel update of a new job
		r.set(secondRelease)
		r.set(object{"dataflow_service_options": []any{
			"update_strategy_parallel_job_update", "parallel_replace_job_min_parallel_pipelines_duration=10m",
		}})
		r.set(object{"health_check": object{"stable_for": "5m"}})
		r.interruptApply()
	}},
	"snapshot-upgrading": {programJob, func(r *dataflowRecorder) {
		r.prepareRollout("snapshot")
		r.scriptJob(`{"HoldCancel": true}`)
		r.interruptApply()
	}},
	"snapshot-killed": {programJob, func(r *dataflowRecorder) {
		r.prepareRollout("snapshot")
		r.scriptJob(`{"HoldCancel": true}`)
		r.killApply()
	}},
	"snapshot-restoring": {programJob, func(r *dataflowRecorder) {
		r.prepareRollout("snapshot")
		r.scriptLaunches(holdStart)
		r.interruptApply()
	}},
}
