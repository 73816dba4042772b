//go:build conformance

package conformance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// testFixture runs real SDKs, which may reach only the simulator.
type testFixture struct{ *acctest.CLIFixture }

func newTestFixture(t *testing.T) testFixture {
	t.Helper()
	r := testFixture{acctest.NewCLIFixture(t, simulator.Config{})}
	r.Env = append(r.Env, isolateEnvironment(t)...)
	t.Cleanup(func() {
		for _, call := range r.Sim.Calls() {
			if call.Op == simulator.OpUnknown {
				t.Errorf("the simulator does not serve %s %s", call.Method, call.Path)
			}
		}
	})
	return r
}

// isolateEnvironment is the variables that hide this machine's gcloud login from the SDKs, and that name
// one server on loopback as their metadata server and their proxy. Any request to it fails the test.
func isolateEnvironment(t *testing.T) []string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a program asked for more than the simulator: %s %s", r.Method, r.RequestURI)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().String()
	host, port, _ := net.SplitHostPort(address)
	env := []string{
		"CLOUDSDK_CONFIG=" + t.TempDir(), "HOME=" + t.TempDir(),
		// The programs are too short-lived to benefit from the optimizing compiler or a concurrent collector.
		fmt.Sprintf("JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "+
			"-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s", host, port),
	}
	for _, name := range []string{"GCE_METADATA_HOST", "GCE_METADATA_IP", "GCE_METADATA_ROOT"} {
		env = append(env, name+"="+address)
	}
	for name, value := range map[string]string{"http_proxy": server.URL, "https_proxy": server.URL, "no_proxy": "127.0.0.1,localhost"} {
		env = append(env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	return env
}

// attributes are the body of a block.
type attributes map[string]any

// expression is an attribute's value that is not a constant.
type expression string

func (a attributes) with(changes ...attributes) attributes {
	merged := maps.Clone(a)
	for _, change := range changes {
		maps.Copy(merged, change)
	}
	return merged
}

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

func (a attributes) formatBlock(heading, label string) string {
	text := fmt.Sprintf("%s %q {\n", heading, label)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		value, ok := a[name].(expression)
		if !ok {
			value = expression(templateEscaper.Replace(encodeJSON(a[name])))
		}
		text += fmt.Sprintf("  %s = %s\n", name, value)
	}
	return text + "}\n"
}

// formatJob is a beam_pipeline_job that runs the command.
func (s sdk) formatJob(label string, command []string, more ...attributes) string {
	return attributes{"sdk": s.name, "command": command}.with(more...).formatBlock(`resource "beam_pipeline_job"`, label)
}

func encodeJSON(value any) string {
	text, _ := json.Marshal(value) // the tests give only plain data
	return string(text)
}

// assertPairs compares each pair of a value and what it should be.
func assertPairs(t *testing.T, pairs map[string][2]any) {
	t.Helper()
	for what, pair := range pairs {
		if actual, expected := encodeJSON(pair[0]), encodeJSON(pair[1]); actual != expected {
			t.Errorf("%s = %s, expected %s", what, actual, expected)
		}
	}
}
