//go:build unix

package upgrade_test

import (
	"context"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	classicStreaming = "gs://example-bucket/classic-streaming"
	classicBatch     = "gs://example-bucket/classic-batch"
	flexStreaming    = "gs://example-bucket/flex-streaming.json"

	// applyTimeout ends an apply that polls indefinitely in simulated time.
	applyTimeout = time.Hour
)

// dataflowResult is the expected.json of a Dataflow recording: the first plan, and the result of its apply.
type dataflowResult struct {
	Plan        planResult
	ApplyFailed bool `json:",omitempty"`
	// LaunchCount and WriteCount count the apply's launches, and its launch, scale and stop calls.
	LaunchCount, WriteCount int
	// Jobs describes every job after the apply, oldest first.
	Jobs []jobResult
	// OpenJournalEntries names the entries that are not complete after the apply.
	OpenJournalEntries []string `json:",omitempty"`
	// NextAction is Terraform's action in the plan after the apply.
	NextAction string
}

type jobResult struct {
	Name, State string
	// HashLabel and SecretsLabel are the labels terraform-beam-hash and terraform-beam-secrets.
	HashLabel, SecretsLabel         string `json:",omitempty"`
	InState, IsUpdate, FromSnapshot bool   `json:",omitempty"`
}

// dataflowService is a simulator with an empty cache directory for the file journal.
type dataflowService struct {
	*acctest.Service
	cacheDirectory string
	// handler receives the requests of the provider and of its programs.
	handler http.Handler
}

// runWithService calls run in simulated time, unless r runs a program. It sets environment variables, so t cannot be parallel.
func runWithService(t *testing.T, r recording, run func(t *testing.T, service *dataflowService)) {
	t.Helper()
	directory := t.TempDir()
	executable, err := os.Executable()
	requireNoError(t, err)
	requireNoError(t, os.Symlink(executable, filepath.Join(directory, fakeProgramName)))
	t.Setenv("PATH", directory+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", directory)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(directory, "cache"))
	cacheDirectory, err := os.UserCacheDir()
	requireNoError(t, err)

	start := func(t *testing.T) {
		sim := simulator.New(simulator.Config{})
		sim.PutObject(classicStreaming, []byte(acctest.ReadFile(t, "testdata/a1d8a9d/templates/classic-streaming")))
		sim.PutObject(classicBatch, []byte(acctest.ReadFile(t, "testdata/a1d8a9d/templates/classic-batch")))
		sim.PutObject(flexStreaming, []byte(acctest.ReadFile(t, "testdata/a1d8a9d/templates/flex-streaming.json")))
		// The path of a journal file depends on the URL, so it is the same in every run.
		service := &dataflowService{&acctest.Service{Simulator: sim, URL: "http://127.0.0.1:1"}, cacheDirectory, sim}
		if r.RunsProgram {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { service.handler.ServeHTTP(w, r) }))
			defer server.Close()
			service.URL = server.URL
		}
		run(t, service)
	}
	if r.RunsProgram {
		start(t)
	} else {
		synctest.Test(t, start)
	}
}

// RoundTrip serves request in process.
func (s *dataflowService) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	incoming, response := request.Clone(request.Context()), httptest.NewRecorder()
	if incoming.Body == nil {
		incoming.Body = http.NoBody
	}
	s.handler.ServeHTTP(response, incoming)
	return response.Result(), nil
}

func (s *dataflowService) buildProviderConfig(r recording) object {
	config := object{
		"project": "example-project", "region": "us-central1", "access_token": "simulated",
		"dataflow_custom_endpoint": s.URL + "/v1b3/", "storage_custom_endpoint": s.URL + "/storage/v1/",
	}
	maps.Copy(config, r.ProviderConfig)
	return config
}

func (s *dataflowService) newDriver(t *testing.T, r recording) *protocol.Driver {
	t.Helper()
	return protocol.NewDriver(t, s, r.ResourceType, s.buildProviderConfig(r))
}

// listJournal returns the value of recording.Journal.
func (s *dataflowService) listJournal() []string {
	names := slices.Sorted(maps.Keys(s.ListObjects("gs://example-bucket/temp/terraform-beam-journal/")))
	files, _ := fs.Glob(os.DirFS(s.cacheDirectory), "terraform-provider-beam/journal/*/*/*") // the pattern is valid
	return append(names, files...)
}

func (s *dataflowService) restoreJournal(t *testing.T, names []string) {
	t.Helper()
	for _, name := range names {
		if strings.HasPrefix(name, "gs://") {
			s.PutObject(name, nil)
			continue
		}
		path := filepath.Join(s.cacheDirectory, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		acctest.WriteFile(t, path, "")
	}
}

// continueRecording restores the recording in directory, plans it, releases every held job, and applies the plan.
func (s *dataflowService) continueRecording(t *testing.T, directory string, r recording) dataflowResult {
	t.Helper()
	idPairs := s.ReplayEvents(t, directory)
	s.restoreJournal(t, r.Journal)
	content := acctest.ReplaceStateIDs(t, acctest.ReadFile(t, directory, "state.json"), strings.NewReplacer(idPairs...))
	server := newProviderServer(t, s, r.ResourceType)
	launchCount, writeCount := s.CountCalls(simulator.OpLaunch), s.CountWrites()

	planner := s.newDriver(t, r)
	plan := planner.Plan(server.upgradeState(t, content), r.Config)
	if plan == nil {
		t.Fatalf("the plan failed: %v", planner.Errors)
	}
	result := dataflowResult{Plan: summarizePlan(t, content, plan)}
	if plan.Prior == nil || plan.Prior.Tainted {
		result.Plan.PlannedLaunch = server.planCreation(t, s.buildProviderConfig(r), r.Config)
	}

	s.ClearFaults()
	s.ReleaseJob("")
	applier := s.newDriver(t, r)
	ctx, cancel := context.WithTimeout(t.Context(), applyTimeout)
	defer cancel()
	state, _ := applier.Apply(ctx, plan)
	requireNoError(t, ctx.Err())
	t.Logf("errors of the apply: %q", applier.Errors)
	if !r.RunsProgram {
		time.Sleep(time.Hour) // the service drains the previous job of its own parallel update
	}
	s.RunPendingEvents()
	result.ApplyFailed, result.NextAction = len(applier.Errors) > 0, summarizePlan(t, "null", s.newDriver(t, r).Plan(state, r.Config)).Action
	result.LaunchCount, result.WriteCount = s.CountCalls(simulator.OpLaunch)-launchCount, s.CountWrites()-writeCount

	slices.Reverse(idPairs)
	for _, job := range s.Jobs() {
		result.Jobs = append(result.Jobs, jobResult{
			Name: strings.NewReplacer(idPairs...).Replace(job.Name), State: job.State,
			HashLabel: job.Labels["terraform-beam-hash"], SecretsLabel: job.Labels["terraform-beam-secrets"],
			InState: job.ID == state.GetString("job_id"), IsUpdate: job.Replaces != "", FromSnapshot: job.FromSnapshot != "",
		})
	}
	journal := s.listJournal()
	for _, name := range journal {
		if entry, isOpen := strings.CutSuffix(name, ".open"); isOpen && !slices.Contains(journal, entry+".done") {
			result.OpenJournalEntries = append(result.OpenJournalEntries, entry)
		}
	}
	return result
}

func TestRecordedDataflowJob_ContinuesAsInItsRelease(t *testing.T) {
	for _, directory := range listRecordingDirectories(t, "dataflow") {
		t.Run(strings.TrimPrefix(directory, "testdata/"), func(t *testing.T) {
			r := acctest.Decode[recording](t, acctest.ReadFile(t, directory, "recording.json"))
			expected := acctest.Decode[dataflowResult](t, acctest.ReadFile(t, directory, "expected.json"))
			runWithService(t, r, func(t *testing.T, service *dataflowService) {
				actual := service.continueRecording(t, directory, r)

				assertPlanMatches(t, r, actual.Plan, expected.Plan)
				actual.Plan = expected.Plan
				acctest.AssertEqual(t, "apply", actual, expected)
				for _, job := range actual.Jobs {
					isActive := (simulator.Job{State: job.State}).Active()
					if isActive && !job.InState {
						t.Errorf("job %s is %s, but is not the job in state", job.Name, job.State)
					}
				}
			})
		})
	}
}
