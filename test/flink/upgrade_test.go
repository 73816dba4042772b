//go:build flink && linux

package flink_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/provider"
)

// upgradeDirectory has the recordings, and is the directory that their jar paths are relative to.
const upgradeDirectory = "../upgrade"

// recordedJob is a recording of test/upgrade, whose README describes the files.
type recordedJob struct {
	Config   map[string]any
	Journal  []string
	Endpoint string

	directory, workspaceDirectory string
	// savepointPaths holds the savepoint that the replay took of each job, by job ID.
	savepointPaths map[string]string
}

// readFile returns a file of the recording, with the replay's endpoint and savepoints.
func (r *recordedJob) readFile(t *testing.T, c *cluster, name string) string {
	t.Helper()
	content, pairs := acctest.ReadFile(t, r.directory, name), []string{r.Endpoint, c.Endpoint()}
	recorded := acctest.ReadFile(t, r.directory, "responses.json") + acctest.ReadFile(t, r.directory, "requests.json") + content
	for jobID, savepointPath := range r.savepointPaths {
		if recordedPath := regexp.MustCompile(`file:[^"]*/stopped-` + jobID + `/savepoint-[0-9a-f-]+`).FindString(recorded); recordedPath != "" {
			pairs = append(pairs, recordedPath, savepointPath)
		}
	}
	return acctest.ReplaceStateIDs(t, content, strings.NewReplacer(append(pairs, "/tmp/recording", r.workspaceDirectory)...))
}

// uploadJars uploads the recording's jars, copies its pipeline jar to the workspace, and returns that jar's ID.
func (r *recordedJob) uploadJars(t *testing.T, c *cluster) string {
	t.Helper()
	upload := func(name, content string) string {
		jarID, err := c.UploadJar(t.Context(), name, strings.NewReader(content), int64(len(content)))
		acctest.RequireNoError(t, err)
		return jarID
	}
	for _, name := range r.Journal {
		upload(name, "PK\x05\x06"+strings.Repeat("\x00", 18)) // an empty ZIP archive
	}
	jarPath := fmt.Sprint(r.Config["jar"])
	content := acctest.ReadFile(t, upgradeDirectory, jarPath)
	acctest.RequireNoError(t, os.MkdirAll(filepath.Join(r.workspaceDirectory, filepath.Dir(jarPath)), 0o700))
	acctest.WriteFile(t, filepath.Join(r.workspaceDirectory, jarPath), content)
	return upload(fmt.Sprintf("terraform-beam-%x.jar", sha256.Sum256([]byte(content))), content)
}

// replayRequests starts and stops jobs as the release did. The client chooses a job's ID, so the IDs are the recorded ones.
func (r *recordedJob) replayRequests(t *testing.T, c *cluster, jarID string) {
	t.Helper()
	type request struct {
		Method, URL string
		Body        json.RawMessage
	}
	for index := range acctest.Decode[[]request](t, r.readFile(t, c, "requests.json")) {
		recorded := acctest.Decode[[]request](t, r.readFile(t, c, "requests.json"))[index]
		switch jobID := path.Base(path.Dir(recorded.URL)); path.Base(recorded.URL) {
		case "run":
			c.sendRequest(t, recorded.Method, "/jars/"+jarID+"/run", recorded.Body)
			jobID = acctest.Decode[struct{ JobID string }](t, []byte(recorded.Body)).JobID
			acctest.WaitUntil(t, "job "+jobID+" has a checkpoint", func() bool {
				checkpoints, err := c.GetCheckpoints(t.Context(), jobID)
				return err == nil && checkpoints.Latest.Completed != nil
			})
		case "stop":
			c.sendRequest(t, recorded.Method, recorded.URL, recorded.Body)
			c.waitUntilState(t, jobID, flink.StateFinished)
			acctest.WaitUntil(t, "job "+jobID+" has a savepoint", func() bool {
				result, _ := c.GetSavepointResult(t.Context(), jobID, acctest.Decode[struct{ TriggerID string }](t, []byte(recorded.Body)).TriggerID)
				r.savepointPaths[jobID] = result.Path
				return result.Path != ""
			})
		default:
			c.sendRequest(t, recorded.Method, recorded.URL, nil)
			c.waitUntilState(t, strings.TrimSuffix(path.Base(recorded.URL), "?mode=cancel"), flink.StateCanceled)
		}
	}
}

func (c *cluster) sendRequest(t *testing.T, method, url string, body []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.Endpoint()+url, bytes.NewReader(body))
	acctest.RequireNoError(t, err)
	response, err := http.DefaultClient.Do(request)
	acctest.RequireNoError(t, err)
	message, err := io.ReadAll(response.Body)
	acctest.RequireNoError(t, err)
	acctest.RequireNoError(t, response.Body.Close())
	if response.StatusCode >= http.StatusBadRequest {
		t.Fatalf("%s %s returned %d: %s", method, url, response.StatusCode, message)
	}
}

// writeWorkspace writes the recording's configuration and state.
func (r *recordedJob) writeWorkspace(t *testing.T, c *cluster) {
	t.Helper()
	config := acctest.Decode[struct{ Config json.RawMessage }](t, r.readFile(t, c, "recording.json")).Config
	acctest.WriteFile(t, filepath.Join(r.workspaceDirectory, "main.tf.json"), fmt.Sprintf(
		`{"provider": {"beam": {"flink": {"endpoint": %q}}}, "resource": {"beam_flink_job": {"counter": %s}}}`, c.Endpoint(), config))
	if instance := r.readFile(t, c, "state.json"); strings.TrimSpace(instance) != "null" {
		acctest.WriteFile(t, filepath.Join(r.workspaceDirectory, acctest.StateFileName), fmt.Sprintf(
			`{"version": 4, "resources": [{"mode": "managed", "type": "beam_flink_job", "name": "counter", "provider": %q, "instances": [%s]}]}`,
			`provider["`+provider.Address+`"]`, instance))
	}
}

func (c *cluster) countJobs(t *testing.T, name string) int {
	t.Helper()
	jobs, err := c.ListJobs(t.Context())
	acctest.RequireNoError(t, err)
	return len(slices.DeleteFunc(jobs, func(job flink.JobSummary) bool { return job.Name != name }))
}

func TestUpgrade_AppliesAsInRecordedRelease(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(upgradeDirectory, "testdata/*/flink/*/recording.json"))
	if len(paths) == 0 {
		t.Fatalf("%s has no Flink recording: %v", upgradeDirectory, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) { applyRecording(t, filepath.Dir(path)) })
	}
}

func applyRecording(t *testing.T, directory string) {
	c, w := getCluster(t, providedBeam), acctest.NewWorkspace(t)
	r := acctest.Decode[*recordedJob](t, acctest.ReadFile(t, directory, "recording.json"))
	r.directory, r.workspaceDirectory, r.savepointPaths = directory, w.Dir, map[string]string{}
	expected := acctest.Decode[struct {
		Plan     struct{ ErrorSummaries []string }
		RunCount int
		JobID    string
	}](t, acctest.ReadFile(t, directory, "expected.json"))
	otherJarIDs := c.listJarIDs(t, nil)
	r.replayRequests(t, c, r.uploadJars(t, c))
	r.writeWorkspace(t, c)
	name := fmt.Sprint(r.Config["name"])
	jobCount := c.countJobs(t, name)

	if expected.Plan.ErrorSummaries != nil {
		acctest.AssertContains(t, w.RunExpectingError(t, "plan"), expected.Plan.ErrorSummaries...)
		w.Run(t, "taint", resourceAddress) // the error names this as the way to destroy the resource
	} else {
		w.Run(t, "apply", "-auto-approve")
		w.ExpectEmptyPlan(t)
		acctest.AssertEqual(t, "active jobs", c.listActiveJobIDs(t, name), []string{expected.JobID})
		acctest.AssertEqual[any](t, "job_id", w.GetResource(t, resourceAddress).AttributeValues["job_id"], expected.JobID)
		for _, savepointPath := range r.savepointPaths {
			checkpoints, err := c.GetCheckpoints(t.Context(), expected.JobID)
			if restored := checkpoints.Latest.Restored; restored == nil || restored.Path != savepointPath {
				t.Errorf("job %s was restored from %+v, expected %s: %v", expected.JobID, restored, savepointPath, err)
			}
		}
	}

	acctest.AssertEqual(t, "submitted jobs", c.countJobs(t, name)-jobCount, expected.RunCount)
	w.Run(t, "destroy", "-auto-approve")
	acctest.AssertEqual(t, "jars after the destroy", c.listJarIDs(t, otherJarIDs), nil)
}
