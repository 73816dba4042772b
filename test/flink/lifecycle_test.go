//go:build flink && linux

package flink_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/flink"
)

func (w *counterWorkspace) assertParallelism(tb testing.TB, expected int) {
	tb.Helper()
	job, err := w.cluster.GetJob(tb.Context(), w.getAttribute(tb, "job_id"))
	acctest.RequireNoError(tb, err)
	for _, vertex := range job.Vertices {
		acctest.AssertEqual(tb, "parallelism of "+vertex.Name, vertex.Parallelism, expected)
	}
}

func TestLifecycle_KeepsStateThroughTLSProxy(t *testing.T) {
	c := getCluster(t, bundledBeam)
	otherJarIDs := c.listJarIDs(t, nil)
	w := newCounterWorkspace(t, c)
	w.startNginx(t)
	jarPath := c.writeJarVariant(t, filepath.Join(w.Dir, "counter.jar"), 1)
	w.attributes["jar"] = strconv.Quote(jarPath)

	t.Log("launch a main that calls waitUntilFinish()")
	w.parameters["wait"] = `"true"`
	w.applyAndVerify(t)
	firstJarIDs := c.listJarIDs(t, otherJarIDs)

	t.Log("each credential is required")
	for expected, omitted := range map[string][]string{
		"HTTP 401": {"token"}, "certificate": {"client_certificate", "client_key"}, "unknown authority": {"ca_certificate"},
		"need endpoint": {"endpoint"},
	} {
		incomplete := *w
		incomplete.provider = values{}
		for name, expression := range w.provider {
			if !slices.Contains(omitted, name) {
				incomplete.provider[name] = expression
			}
		}
		acctest.AssertContains(t, incomplete.applyExpectingError(t, nil), expected)
	}

	t.Log("another endpoint gets no credentials")
	otherEndpoint := strings.Replace(w.provider["endpoint"], "/flink/", "/flink/other", 1)
	output := w.applyExpectingError(t, values{"endpoint": otherEndpoint})
	acctest.AssertContains(t, output, "No required SSL certificate was sent", "use a provider alias")

	t.Log("rescale up")
	w.attributes["parallelism"] = "3"
	acctest.AssertContains(t, w.applyAndVerify(t), `-> "update"`)
	w.assertParallelism(t, 3)
	acctest.AssertEqual(t, "jars after a change that keeps the jar", c.listJarIDs(t, otherJarIDs), firstJarIDs)

	t.Log("new content at the same path, and rescale down")
	c.writeJarVariant(t, jarPath, 2)
	w.attributes["parallelism"], w.parameters["release"] = "2", `"v2"`
	acctest.AssertContains(t, w.applyAndVerify(t), "~ jar_sha256")
	w.assertParallelism(t, 2)
	if jarIDs := c.listJarIDs(t, otherJarIDs); len(jarIDs) != 2 || slices.Contains(firstJarIDs, jarIDs[0]) ||
		slices.Contains(firstJarIDs, jarIDs[1]) {
		t.Errorf("the cluster has jars %v, expected only the successors of %v, a jar and its lease", jarIDs, firstJarIDs)
	}

	t.Log("stop, and resume with a change")
	w.Apply(t, w.formatConfig(values{"desired_state": `"stopped"`}))
	acctest.AssertEqual(t, "active jobs", c.listActiveJobIDs(t, w.name), nil)
	acctest.ReadFile(t, strings.TrimPrefix(w.getAttribute(t, "savepoint_path"), "file:"), "_metadata")
	w.parameters["release"] = `"v3"`
	w.applyAndVerify(t)

	t.Log("destroy")
	if state := acctest.ReadFile(t, w.Dir, "terraform.tfstate"); strings.Contains(state, proxyToken) {
		t.Error("state contains the token")
	}
	acctest.AssertContains(t, w.destroyAndVerify(t), "file:"+w.Dir+"/savepoints/")
	acctest.AssertEqual(t, "jars after the destroy", c.listJarIDs(t, otherJarIDs), nil)
}

func TestBatchJob_RunsToCompletionAndRerunsOnChange(t *testing.T) {
	w := newBatchWorkspace(t)

	w.Apply(t, w.formatConfig(nil))
	acctest.AssertEqual(t, "state", w.getAttribute(t, "state"), "JOB_STATE_DONE")
	acctest.AssertEqual(t, "record count", len(readRecords(t, w.outputPath)), 20)

	acctest.AssertContains(t, w.Apply(t, w.formatConfig(values{"parameters.release": `"v2"`})), `"rerun"`)
	acctest.AssertEqual(t, "record count after the rerun", len(readRecords(t, w.outputPath)), 40)
	w.Run(t, "destroy", "-auto-approve")
}

// uploadExternalJar uploads the pipeline as another client would, and returns the jar's ID.
func (w *counterWorkspace) uploadExternalJar(t *testing.T) string {
	t.Helper()
	jar, err := os.Open(w.cluster.jarPath)
	acctest.RequireNoError(t, err)
	information, err := jar.Stat()
	acctest.RequireNoError(t, err)
	jarID, err := w.cluster.UploadJar(t.Context(), "external.jar", jar, information.Size())
	acctest.RequireNoError(t, err)
	acctest.RequireNoError(t, jar.Close())
	return jarID
}

// runExternalJob starts a job with the workspace's job name, as another client would.
func (w *counterWorkspace) runExternalJob(ctx context.Context, jarID, jobID string) error {
	return w.cluster.RunJar(ctx, jarID, flink.RunRequest{JobID: jobID, Program: flink.Program{Arguments: []string{
		"--runner=FlinkRunner", "--attachedMode=false", "--jobName=" + w.name, "--checkpointingInterval=1000", "--maxParallelism=4",
		"--output=" + w.outputPath,
		"--rate=20", "--parallelism=2", "--fasterCopy=true",
	}, Configuration: map[string]string{"execution.checkpointing.timeout": "1 min"}}})
}

func TestCreate_FailsIfNameIsTakenDuringDryRun(t *testing.T) {
	c := getCluster(t, providedBeam)
	w := newCounterWorkspace(t, c)
	const jobID = "fedcba9876543210fedcba9800000001"
	jarID := w.uploadExternalJar(t)
	w.startRecordingProxy(t).setBreakpoint(&breakpoint{regexp.MustCompile("POST .*/plan"), true, func() {
		if err := w.runExternalJob(t.Context(), jarID, jobID); err != nil {
			t.Error(err)
		}
	}})

	acctest.AssertContains(t, w.applyExpectingError(t, nil), "Another active job", jobID)

	acctest.AssertEqual(t, "active jobs", c.listActiveJobIDs(t, w.name), []string{jobID})
	acctest.RequireNoError(t, c.DeleteJar(t.Context(), jarID))
}

func TestImport_AdoptsExternalJobAndUpdatesItWithState(t *testing.T) {
	c := getCluster(t, providedBeam)
	w := newCounterWorkspace(t, c)
	const jobID = "0123456789abcdef01234567ffffffff"
	jarID := w.uploadExternalJar(t)
	acctest.RequireNoError(t, w.runExternalJob(t.Context(), jarID, jobID))

	t.Log("a create does not take the job over")
	acctest.AssertContains(t, w.applyExpectingError(t, nil), jobID, "import")

	for _, importID := range []string{jobID, w.name} {
		w.Run(t, "import", resourceAddress, importID)
		w.applyAndVerify(t)
		acctest.AssertEqual(t, "job_id after the import of "+importID, w.getAttribute(t, "job_id"), jobID)
		if importID == jobID {
			w.Run(t, "state", "rm", resourceAddress)
		}
	}

	w.parameters["release"], w.attributes["on_delete"] = `"v2"`, `"cancel"`
	acctest.AssertContains(t, w.applyAndVerify(t),
		`omits parameters["defect"], parameters["rate"], flink.checkpoint_timeout_millis, flink.faster_copy, parallelism, `+
			`so the new job will not have them`)
	lastJobID := w.getAttribute(t, "job_id")
	w.destroyAndVerify(t)
	c.waitUntilState(t, lastJobID, flink.StateCanceled)
	acctest.RequireNoError(t, c.DeleteJar(t.Context(), jarID)) // fails if the provider removed a jar that is not its own
}
