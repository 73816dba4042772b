package simulator_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	project      = "example-project"
	region       = "us-central1"
	regionalPath = "/v1b3/projects/" + project + "/locations/" + region + "/"

	streamingTemplate = "gs://example-templates/orders"
	batchTemplate     = "gs://example-bucket/report"
	flexTemplate      = "gs://example-bucket/orders.json"
)

type (
	config    = simulator.Config
	flexEnv   = dataflow.FlexTemplateRuntimeEnvironment
	stringMap = map[string]string
)

// fixture is a simulator with Google's API clients connected to it.
type fixture struct {
	*testing.T
	*simulator.Simulator
	client  *http.Client
	api     *dataflow.ProjectsLocationsService
	storage *storage.Service
}

// runSimulation runs a test on a fake clock.
func runSimulation(t *testing.T, c config, test func(f fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := fixture{T: t, Simulator: simulator.New(c)}
		f.client = &http.Client{Transport: f.Transport()}
		service, err := dataflow.NewService(t.Context(), option.WithHTTPClient(f.client))
		f.requireNoError(err)
		f.api = service.Projects.Locations
		f.storage, err = storage.NewService(t.Context(), option.WithHTTPClient(f.client))
		f.requireNoError(err)
		parameters := []simulator.Parameter{{Name: "topic", Optional: true, Regexes: []string{"[a-z]+"}}, {Name: "shards", Optional: true}}
		f.PutTemplate(streamingTemplate, simulator.Template{Streaming: true, Parameters: parameters, Unlisted: []string{"hidden"}})
		f.PutTemplate(flexTemplate, simulator.Template{Flex: true, Streaming: true, Parameters: parameters})
		f.PutTemplate(batchTemplate, simulator.Template{NoMetadata: true})
		test(f)
	})
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) assertEqual(actual, expected any) {
	f.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		f.Errorf("(-expected +actual)\n%s", diff)
	}
}

func (f fixture) assertContains(actual, expected string) {
	f.Helper()
	if !strings.Contains(actual, expected) {
		f.Errorf("%q does not contain %q", actual, expected)
	}
}

func (f fixture) assertAPIError(err error, code int, text string) {
	f.Helper()
	apiErr, requireNoError := errors.AsType[*googleapi.Error](err)
	if !requireNoError || apiErr.Code != code || !strings.Contains(apiErr.Message, text) {
		f.Errorf("actual %v, expected %d with %q", err, code, text)
	}
}

func getError[T any](_ T, err error) error { return err }

func (f fixture) launchClassic(template string, launch dataflow.LaunchTemplateParameters) (string, error) {
	responseBody, err := f.api.Templates.Launch(project, region, &launch).GcsPath(template).Do()
	if err != nil {
		return "", err
	}
	return responseBody.Job.Id, nil
}

func (f fixture) launchFlex(launch dataflow.LaunchFlexTemplateParameter) (string, error) {
	if launch.ContainerSpec == nil && launch.ContainerSpecGcsPath == "" {
		launch.ContainerSpecGcsPath = flexTemplate
	}
	responseBody, err := f.api.FlexTemplates.Launch(project, region, &dataflow.LaunchFlexTemplateRequest{LaunchParameter: &launch}).Do()
	if err != nil {
		return "", err
	}
	return responseBody.Job.Id, nil
}

func (f fixture) requireJobID(id string, err error) string {
	f.Helper()
	f.requireNoError(err)
	return id
}

// launchStreamingJob launches, or updates, a classic Streaming Engine job.
func (f fixture) launchStreamingJob(update bool) (string, error) {
	return f.launchClassic(streamingTemplate, dataflow.LaunchTemplateParameters{
		JobName: "orders", Update: update, Parameters: stringMap{"topic": "sales"},
		Environment: &dataflow.RuntimeEnvironment{MaxWorkers: 5, EnableStreamingEngine: true},
	})
}

func (f fixture) startStreamingJob() string {
	f.Helper()
	defer f.RunPendingEvents()
	return f.requireJobID(f.launchStreamingJob(false))
}

func (f fixture) launchBatchJob(name string) (string, error) {
	return f.launchClassic(batchTemplate, dataflow.LaunchTemplateParameters{JobName: name})
}

func (f fixture) getJob(id, view string) *dataflow.Job {
	f.Helper()
	job, err := f.api.Jobs.Get(project, region, id).View("JOB_VIEW_" + view).Do()
	f.requireNoError(err)
	return job
}

func (f fixture) assertState(id, expected string) {
	f.Helper()
	f.assertEqual(f.getJob(id, "SUMMARY").CurrentState, "JOB_STATE_"+expected)
}

func (f fixture) requestState(id, state string) error {
	return getError(f.api.Jobs.Update(project, region, id, &dataflow.Job{RequestedState: "JOB_STATE_" + state}).Do())
}

func (f fixture) scaleJob(id, field string, values dataflow.RuntimeUpdatableParams) error {
	body := &dataflow.Job{RuntimeUpdatableParams: &values}
	return getError(f.api.Jobs.Update(project, region, id, body).UpdateMask("runtime_updatable_params." + field).Do())
}

func (f fixture) inspectJob(id string) simulator.Job {
	job, _ := f.Job(id)
	return job
}

// getErrorMessage returns a job's only error message.
func (f fixture) getErrorMessage(id string) string {
	f.Helper()
	responseBody, err := f.api.Jobs.Messages.List(project, region, id).MinimumImportance("JOB_MESSAGE_ERROR").Do()
	f.requireNoError(err)
	if len(responseBody.JobMessages) != 1 {
		f.Fatalf("actual %d error messages, expected 1", len(responseBody.JobMessages))
	}
	return responseBody.JobMessages[0].MessageText
}

// sendRequest sends a request that Google's clients cannot build. header alternates names and values.
func (f fixture) sendRequest(method, path, body string, header ...string) (string, error) {
	f.Helper()
	request, err := http.NewRequestWithContext(f.Context(), method, "http://simulator.invalid"+path, strings.NewReader(body))
	f.requireNoError(err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := f.client.Do(request)
	f.requireNoError(err)
	defer func() { f.requireNoError(response.Body.Close()) }()
	if err := googleapi.CheckResponse(response); err != nil {
		return "", err
	}
	responseBody, err := io.ReadAll(response.Body)
	return string(responseBody), err
}

func (f fixture) requireResponse(method, path, body string, header ...string) string {
	f.Helper()
	responseBody, err := f.sendRequest(method, path, body, header...)
	f.requireNoError(err)
	return responseBody
}
