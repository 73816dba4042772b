//go:build conformance

// Package conformance_test drives real Beam SDKs through a real CLI. `make conformance` installs them first.
package conformance_test

import (
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// sdk holds the commands that run one SDK's programs.
type sdk struct {
	name                        options.SDK
	wordCount, streaming, probe []string
	// The names of the programs' own options, where the SDKs differ.
	minWordLength, intervalSeconds string
}

func getExamplePath(path string) string {
	return filepath.Join(acctest.GetRepositoryRoot(), "examples/pipelines", path)
}

func getProgramDirectory(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("BEAM_PIPELINES")
	if dir == "" {
		t.Fatal("BEAM_PIPELINES is not set; run these tests with `make conformance`")
	}
	return dir
}

func getInstalledSDK(t *testing.T, name options.SDK) sdk {
	t.Helper()
	dir := getProgramDirectory(t)
	python, jars := dir+"/venv/bin/python", dir+"/java/*"
	return map[options.SDK]sdk{
		options.Go: {
			name: name, minWordLength: "min_word_length", intervalSeconds: "interval_seconds",
			wordCount: []string{dir + "/go-wordcount"},
			streaming: []string{dir + "/go-streaming"},
			probe:     []string{dir + "/go-probe"},
		},
		options.Java: {
			name: name, minWordLength: "minWordLength", intervalSeconds: "intervalSeconds",
			wordCount: []string{"java", "-cp", jars, "example.WordCount"},
			streaming: []string{"java", "-cp", jars, "example.Streaming"},
			probe:     []string{"java", "-cp", dir + "/java-probe:" + dir + "/java-probe/*:" + dir + "/java-runners/*", "Probe"},
		},
		options.Python: {
			name: name, minWordLength: "min_word_length", intervalSeconds: "interval_seconds",
			wordCount: []string{python, getExamplePath("python/wordcount.py")},
			streaming: []string{python, getExamplePath("python/streaming.py")},
			probe:     []string{python, filepath.Join(acctest.GetRepositoryRoot(), "test/conformance/testdata/probes/probe.py")},
		},
	}[name]
}

// forEachSDK runs a test once for each SDK, in a fixture of its own.
func forEachSDK(t *testing.T, test func(t *testing.T, r testFixture, s sdk)) {
	t.Helper()
	for _, name := range options.SDKs {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			test(t, newTestFixture(t), getInstalledSDK(t, name))
		})
	}
}
