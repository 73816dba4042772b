package flink

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const testLineage = "0123456789abcdef01234567"

// assertError expects no error if expected is empty, and otherwise one that contains expected.
func assertError(t *testing.T, name string, err error, expected string) {
	t.Helper()
	if (err == nil) != (expected == "") || !strings.Contains(fmt.Sprint(err), expected) {
		t.Errorf("%s: actual error %v, expected %q", name, err, expected)
	}
}

// newStubBackend returns a backend whose requests handler answers.
func newStubBackend(t *testing.T, handler http.HandlerFunc) *jobBackend {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	connector, _ := rest.NewConnector(rest.Credentials{})
	return &jobBackend{cluster: &cluster{Client: connector.NewClient(server.URL)}}
}

func TestFindLatestJob_FollowsOnlySuccessors(t *testing.T) {
	jobs := []rest.JobSummary{
		{ID: testLineage + "00000001", Name: "orders"}, {ID: testLineage + "ffffffff", Name: "orders"}, {ID: testLineage + "fffffffe",
			Name: "orders"},
		{ID: testLineage + "00000002", Name: "other"}, {ID: strings.Repeat("a", 24) + "00000003", Name: "orders"},
	}
	for jobID, expected := range map[string]string{
		testLineage + "ffffffff": testLineage + "00000001", testLineage + "00000000": testLineage + "00000001",
		testLineage + "00000001": testLineage + "00000001", testLineage + "00000003": "", "not an ID": "",
	} {
		if actual, _ := findLatestJob(jobs, jobID, "orders"); actual.ID != expected {
			t.Errorf("from %s: actual %q, expected %q", jobID, actual.ID, expected)
		}
	}
}

// The next apply finds a killed creation's job only if this derivation does not change.
func TestGetFirstJobID_IsStable(t *testing.T) {
	if actual, expected := getFirstJobID("token"), "b619c9a07e5c54d46f83003200000001"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestConvertTerminatedJob_SelectsRestorableState(t *testing.T) {
	const jobID = testLineage + "00000001"
	type latest = struct{ Completed, Savepoint, Restored *rest.Checkpoint }
	newSavepoint := func(path string) *rest.Checkpoint { return &rest.Checkpoint{ID: 5, Type: "SYNC_SAVEPOINT", Path: path} }
	retained, discarded, restored := &rest.Checkpoint{ID: 4, Path: "file:/chk-4"}, &rest.Checkpoint{ID: 4, Path: "file:/chk-4",
		Discarded: true}, &rest.Checkpoint{Path: "file:/old"}
	stopped, drained := "file:/stopped-"+jobID+"/s", "file:/drained-"+jobID+"/s"
	for name, c := range map[string]struct {
		state            rest.JobState
		latest           latest
		expectedState    job.State
		path, lossReason string
	}{
		"own stop":  {rest.StateFinished, latest{discarded, newSavepoint(stopped), restored}, job.Cancelled, stopped, ""},
		"own drain": {rest.StateFinished, latest{discarded, newSavepoint(drained), nil}, job.Drained, drained, ""},
		"external stop": {rest.StateFinished, latest{discarded, newSavepoint("file:/s"), restored}, job.Cancelled, "",
			"outside Terraform with savepoint file:/s"},
		"retained checkpoint": {rest.StateFailed, latest{retained, nil, restored}, job.Failed, "file:/chk-4", ""},
		"intermediate savepoint": {rest.StateFailed, latest{retained, &rest.Checkpoint{ID: 5, Type: "SAVEPOINT"}, nil}, job.Failed,
			"file:/chk-4", ""},
		"discarded checkpoint": {rest.StateFailed, latest{discarded, nil, restored}, job.Failed, "", "not retained"},
		"checkpoint in memory": {rest.StateCanceled, latest{Completed: &rest.Checkpoint{Path: "<checkpoint-not-externally-addressable>"}},
			job.Cancelled, "", "not retained"},
		"before first checkpoint": {rest.StateCanceled, latest{Restored: restored}, job.Cancelled, "file:/old", ""},
	} {
		details := rest.Job{JobSummary: rest.JobSummary{ID: jobID, State: c.state}, Type: rest.TypeStreaming, Vertices: make([]rest.Vertex, 1)}
		actual := convertTerminatedJob(details, rest.Checkpoints{Latest: c.latest}, rest.CheckpointConfig{IntervalMillis: 1000})
		saved := actual.SavedState
		hasLossReason := (saved.LossReason == "") == (c.lossReason == "") && strings.Contains(saved.LossReason, c.lossReason)
		if actual.State != c.expectedState || saved.ID != c.path || !hasLossReason {
			t.Errorf("%s: actual %s with %+v", name, actual.State, saved)
		}
	}
}

func TestCheckOperators(t *testing.T) {
	running := listRunningOperators([]rest.Vertex{{ID: "1", Name: "Source: A -> Flat Map -> B -> (C, D)"}, {ID: "5", Name: "E"}})
	planned := []operator{{"1", "Source: A"}, {"moved", "Flat Map"}, {"3", "B"}, {"5", "E"}, {"6", "Added"}}
	assertError(t, "added and moved operators", checkOperators(running, planned), "")
	assertError(t, "removed chained operator", checkOperators(running, slices.Delete(planned, 2, 3)), "state:\n- B\n\n")
}

func TestCheckMaxParallelism(t *testing.T) {
	vertices := []rest.Vertex{{MaxParallelism: 4}}
	assertError(t, "unset", checkMaxParallelism(vertices, 4, 0), "")
	assertError(t, "changed", checkMaxParallelism(vertices, 1, 8), "max_parallelism = 8 differs")
	assertError(t, "exceeded", checkMaxParallelism(vertices, 5, -1), "parallelism = 5 exceeds")
}

func TestBuildProgram_EnablesCheckpointsUnlessConfigured(t *testing.T) {
	const retained = "RETAIN_ON_CANCELLATION"
	for name, c := range map[string]struct {
		config        options.Config
		isPortable    bool
		arguments     []string
		configuration map[string]string
	}{
		"defaults": {
			options.Config{"savepoint_directory": "/s/", "parameters": map[string]any{"text": "a b,'c'"}}, false,
			[]string{"--checkpointingInterval=10000", "--text=a b,'c'"},
			map[string]string{retentionKey: retained, "execution.checkpointing.dir": "file:///s/checkpoints",
				"state.checkpoints.dir": "file:///s/checkpoints"},
		},
		"Beam's options": {
			options.Config{"flink": map[string]any{"checkpointing_interval_ms": "-1", "externalized_checkpoints_enabled": false}}, false,
			[]string{"--checkpointingInterval=-1", "--externalizedCheckpointsEnabled=false"}, map[string]string{},
		},
		"Flink's key": {
			options.Config{"flink_configuration": map[string]any{intervalKey: "1 min"}}, false,
			[]string{"--shutdownSourcesAfterIdleMs=9223372036854775807"}, map[string]string{retentionKey: retained, intervalKey: "1 min"},
		},
		"portable jar": {options.Config{"parallelism": "2"}, true, nil, map[string]string{retentionKey: retained, chainingKey: "false",
			"parallelism.default": "2"}},
	} {
		actual := buildProgram(options.Resolve(options.FlinkJar, c.config), c.isPortable, nil)
		actual.Arguments = slices.DeleteFunc(actual.Arguments, func(argument string) bool {
			return !c.isPortable && (argument == "--runner=FlinkRunner" || argument == "--attachedMode=false" || strings.HasPrefix(argument,
				"--userAgent="))
		})
		if diff := cmp.Diff(rest.Program{Arguments: c.arguments, Configuration: c.configuration}, actual); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestComputeInputs_RejectsOptionsOfPortableJar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ticks.jar")
	file, _ := os.Create(path)
	archive := zip.NewWriter(file)
	manifest, _ := archive.Create(portableManifestPath)
	_, err := io.WriteString(manifest, `{"defaultJobName": "ticks"}`)
	pipelineOptions, _ := archive.Create("BEAM-PIPELINE/ticks/pipeline-options.json")
	_, optionsErr := io.WriteString(pipelineOptions, `{"beam:option:checkpointing_interval:v1": "1000"}`)
	assertError(t, "writing the jar", errors.Join(err, optionsErr, archive.Close(), file.Close()), "")
	if jar, err := readJarFile(path); !jar.hasCheckpointInterval {
		t.Errorf("readJarFile returned %+v, %v, expected a checkpoint interval", jar, err)
	}

	for expected, config := range map[string]options.Config{
		"[]":                        {"name": "ticks", "parallelism": "2", "flink": map[string]any{"max_parallelism": "4"}},
		`job name is "ticks"`:       {"name": "other"},
		"Remove parameters":         {"name": "ticks", "parameters": map[string]any{"a": "b"}},
		"Remove flink.object_reuse": {"name": "ticks", "flink": map[string]any{"object_reuse": true}},
	} {
		config["jar"] = path
		if _, actual := new(Driver).ComputeInputs(options.Resolve(options.FlinkJar, config)); !strings.Contains(fmt.Sprint(actual), expected) {
			t.Errorf("%v: actual %v, expected %s", config, actual, expected)
		}
	}
}

func TestVerifyingReader_RejectsChangedContent(t *testing.T) {
	_, err := io.ReadAll(verifyingReader{strings.NewReader("new"), sha256.New(), fmt.Sprintf("%x", sha256.Sum256([]byte("old")))})
	assertError(t, "changed content", err, errJarChanged.Error())
}

func TestGetHeartbeatTimeout(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"": 50 * time.Second, "20000": 20 * time.Second, "90 s": 90 * time.Second, "2 min": 2 * time.Minute,
		"70 Seconds": 70 * time.Second, "3minutes": 3 * time.Minute, "PT1M30S": 90 * time.Second,
	} {
		if actual := (clusterConfig{"heartbeat.timeout": text}).getHeartbeatTimeout(); actual != expected {
			t.Errorf("%q: actual %s, expected %s", text, actual, expected)
		}
	}
}

func TestListUnmanagedOptions_NamesWhatALaunchWouldDrop(t *testing.T) {
	pipelineOptions := map[string]string{
		"parallelism": "3", "maxParallelism": "-1", "checkpointingInterval": "-1", "objectReuse": "true", "operatorChaining": "true",
		"maxBundleSize":     "1000",
		"checkpointingMode": "EXACTLY_ONCE", "latencyTrackingInterval": "0", "shutdownSourcesAfterIdleMs": "0",
		"externalizedCheckpointsEnabled": "true",
		"runner":                         "FlinkRunner", "jobName": "orders", "appName": "Orders", "flinkMaster": "[auto]",
		"rate": "5", "password": "dummy-password",
	}
	checkpoints := rest.CheckpointConfig{
		IntervalMillis: 5000, TimeoutMillis: 60000, MinPauseMillis: 100, MaxConcurrentCount: 1, Mode: "exactly_once",
		StateBackend: "EmbeddedRocksDBStateBackend",
	}
	cluster := clusterConfig{"execution.checkpointing.timeout": "1 min"}
	unmanaged := listUnmanagedOptions(addCheckpointOptions(pipelineOptions, checkpoints, cluster), checkpoints, cluster)
	if strings.Contains(fmt.Sprint(unmanaged), "dummy-password") {
		t.Errorf("%v contains a parameter's value", unmanaged)
	}

	for _, c := range []struct {
		config   options.Config
		expected []string
	}{
		{options.Config{}, []string{
			"flink.checkpointing_interval_ms", "flink.min_pause_between_checkpoints", "flink.object_reuse",
			`flink_configuration["state.backend.type"]`, "parallelism", `parameters["password"]`, `parameters["rate"]`,
		}},
		{options.Config{
			"parallelism": "2", "flink": map[string]any{"object_reuse": false, "min_pause_between_checkpoints": "100"},
			"parameters":          map[string]any{"rate": "5"},
			"flink_configuration": map[string]any{intervalKey: "5 s", "state.backend.type": "rocksdb"},
		}, []string{`parameters["password"]`}},
	} {
		var actual []string
		for _, option := range options.Resolve(options.FlinkJar, c.config).ListUnmanaged(unmanaged) {
			actual = append(actual, option.Path)
		}
		if diff := cmp.Diff(c.expected, slices.Sorted(slices.Values(actual))); diff != "" {
			t.Errorf("%v (-expected +actual):\n%s", c.config, diff)
		}
	}
}

func TestBuildProgram_OverridesClaimModeOfCluster(t *testing.T) {
	program := buildProgram(options.Resolve(options.FlinkJar, nil), false, clusterConfig{claimModeKeys[0]: "CLAIM"})
	if actual := program.Configuration[claimModeKeys[0]]; actual != "NO_CLAIM" {
		t.Errorf("actual claim mode %q, expected NO_CLAIM", actual)
	}
}

func TestReadFinalCheckpoints_WaitsUntilCacheExpires(t *testing.T) {
	expirationTime := time.Now().Add(200 * time.Millisecond)
	reader := newStubBackend(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/jobmanager/config" {
			_, _ = io.WriteString(w, `[{"key":"web.refresh-interval","value":"60200"}]`)
		} else {
			_, _ = fmt.Fprintf(w, `{"latest":{"completed":{"discarded":%t}}}`, time.Now().Before(expirationTime))
		}
	})

	actual, err := reader.readFinalCheckpoints(t.Context(), rest.Job{JobSummary: rest.JobSummary{ID: "job"}, EndTimeMillis: 1000,
		NowMillis: 61000})

	if err != nil || actual.Latest.Completed.Discarded {
		t.Errorf("actual %+v, %v, expected the statistics from after the cache's expiration", actual.Latest.Completed, err)
	}
}
