package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestInject_AffectsOnlyTheSelectedRelease(t *testing.T) {
	for injection, expected := range map[string]struct {
		state        string
		workersReady bool
	}{
		"incompatible-update:parameter.version=2":     {"JOB_STATE_FAILED", false},
		"failed-launch:label.version=2":               {"JOB_STATE_FAILED", false},
		"workers-never-start:image=registry/stream:2": {"JOB_STATE_RUNNING", false},
		"worker-errors=20s:template=gs://b/2.json":    {"JOB_STATE_RUNNING", true},
		"late-failure:parameter.version=2":            {"JOB_STATE_FAILED", false},
	} {
		t.Run(injection, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				parsed, err := parseFlags([]string{"-inject", injection, "-inject", "failed-launch:name=other"}, io.Discard)
				requireNoError(t, err)
				sim := parsed.newSimulator(io.Discard)
				first, second, rollback := deployVersion(t, sim, "1"), deployVersion(t, sim, "2"), deployVersion(t, sim, "1")
				if !first.Healthy || !rollback.Healthy {
					t.Errorf("version 1: Healthy = %t, and %t after the rollback; expected true", first.Healthy, rollback.Healthy)
				}
				if second.Healthy || second.State != expected.state || second.WorkersReady != expected.workersReady {
					t.Errorf("version 2: Healthy = %t, State = %s, WorkersReady = %t; expected unhealthy with %+v",
						second.Healthy, second.State, second.WorkersReady, expected)
				}
			})
		})
	}
}

// deployVersion launches or updates the job "orders", and returns it one minute later.
func deployVersion(t *testing.T, sim *simulator.Simulator, version string) simulator.Job {
	t.Helper()
	service, err := dataflow.NewService(t.Context(), option.WithHTTPClient(&http.Client{Transport: sim.Transport()}))
	requireNoError(t, err)
	path, entries := "gs://b/"+version+".json", map[string]string{"version": version}
	sim.PutTemplate(path, simulator.Template{Flex: true, NoMetadata: true, Image: "registry/stream:" + version})
	response, err := service.Projects.Locations.FlexTemplates.Launch("p", "us-central1", &dataflow.LaunchFlexTemplateRequest{
		LaunchParameter: &dataflow.LaunchFlexTemplateParameter{
			JobName: "orders", ContainerSpecGcsPath: path, Parameters: entries,
			Environment: &simulator.Environment{AdditionalUserLabels: entries, AdditionalExperiments: []string{"create_or_update_job"}},
		},
	}).Do()
	requireNoError(t, err)
	time.Sleep(time.Minute)
	job, _ := sim.Job(response.Job.Id)
	return job
}

func TestInject_RejectsInvalidValues(t *testing.T) {
	for value, expected := range map[string]string{
		"crash":                      `unknown failure "crash"`,
		"late-failure=soon":          `the delay "soon"`,
		"failed-launch=5s":           "takes no delay",
		"failed-launch:":             "has no value",
		"failed-launch:version=2":    `unknown selector "version"`,
		"failed-launch:parameter.=2": "unknown selector",
	} {
		if _, err := parseFlags([]string{"-inject", value}, io.Discard); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("-inject %s: error %v, expected %q", value, err, expected)
		}
	}
}
