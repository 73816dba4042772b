//go:build conformance

package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

// longWordCounts are the words of five letters or more in the example input.
var longWordCounts = []string{
	"carries: 1", "grain: 1", "grinds: 1", "miller: 1", "minds: 1",
	"river: 2", "stone: 2", "turns: 2", "water: 2", "wheel: 3",
}

func TestWordCount_CountsOnOtherRunners(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		sdk    options.SDK
		runner attributes
	}{
		"go by default":   {options.Go, nil},
		"go on Prism":     {options.Go, attributes{"runner": "prism"}},
		"java by default": {options.Java, nil},
		"java on Spark": {options.Java, attributes{
			"runner": "spark", "spark": attributes{"master": "local[2]", "storage_level": "memory_and_disk", "enable_spark_metric_sinks": false},
			"command":     newJavaCommand(t, "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-Dspark.ui.enabled=false"),
			"environment": attributes{"SPARK_LOCAL_IP": "127.0.0.1"},
		}},

		"java on Flink": {options.Java, attributes{"runner": "flink", "flink": attributes{"parallelism": 2, "object_reuse": true}}},
		// Without prism.location, Python's direct runner would download it. Without Prism it runs in process.
		"python by default":     {options.Python, attributes{"prism": attributes{"location": "/no/prism/here"}}},
		"python on FnApiRunner": {options.Python, attributes{"runner": "FnApiRunner"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, s := newTestFixture(t), getInstalledSDK(t, test.sdk)
			assertWordCount(t, r, s, test.runner)
		})
	}
}

func TestWordCount_CountsThroughJobServer(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		endpoint, logPath := startJobServer(t)
		job := attributes{"runner": "portable", "portable": attributes{"job_endpoint": endpoint, "environment_type": "loopback"}}
		if s.name == options.Java {
			job["command"] = newJavaCommand(t)
		}

		assertWordCount(t, r, s, job)

		acctest.AssertContains(t, acctest.ReadFile(t, logPath), "pipeline done")
	})
}

// newJavaCommand runs the Java word count with every runner on the class path.
func newJavaCommand(t *testing.T, jvmOptions ...string) []string {
	t.Helper()
	dir := getProgramDirectory(t)
	return slices.Concat([]string{"java"}, jvmOptions,
		[]string{"-cp", dir + "/java/pipelines.jar:" + dir + "/java-runners/*", "example.WordCount"})
}

// startJobServer starts Prism as a standalone job server on loopback, and returns its address and log file.
func startJobServer(t *testing.T) (endpoint, logPath string) {
	t.Helper()
	logPath = filepath.Join(t.TempDir(), "prism.log")
	log, err := os.Create(logPath)
	if err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), getProgramDirectory(t)+"/prism", "--job_port=0", "--serve_http=false", "--log_kind=text")
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Wait(), log.Close() }) // the test's context has killed the server
	endpointPattern := regexp.MustCompile(`endpoint=(localhost:\d+)`)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if match := endpointPattern.FindStringSubmatch(acctest.ReadFile(t, logPath)); match != nil {
			return match[1], logPath
		}
	}
	t.Fatalf("the job server logged no endpoint: %s", acctest.ReadFile(t, logPath))
	return "", ""
}

func assertWordCount(t *testing.T, r testFixture, s sdk, runner attributes) {
	t.Helper()
	counts := filepath.Join(r.Dir, "word counts.txt")

	r.Apply(t, s.formatJob("count", s.wordCount, runner, attributes{
		"parameters": attributes{"input": getExamplePath("input.txt"), "output": counts, s.minWordLength: 5},
	}))

	actual := slices.Sorted(strings.SplitSeq(strings.TrimSpace(acctest.ReadFile(t, counts)), "\n"))
	if !slices.Equal(actual, longWordCounts) {
		t.Errorf("counts = %q, expected %q", actual, longWordCounts)
	}
	if calls := r.Sim.Calls(); len(calls) > 0 {
		t.Errorf("the run made %d calls, starting with %s", len(calls), calls[0].Path)
	}
}
