package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/provider"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// block holds attributes as strings, booleans, maps of strings or tftypes.UnknownValue.
type block map[string]any

type variables map[string]string

// harness calls a provider through the plugin protocol, and routes all its HTTP requests to one loopback
// simulator.
type harness struct {
	*testing.T
	*acctest.Service
	server  tfprotov6.ProviderServer
	schemas *tfprotov6.GetProviderSchemaResponse
	// requestedURLs is the set of URLs, without queries, that the provider has requested.
	requestedURLs sync.Map
}

func (h *harness) RoundTrip(r *http.Request) (*http.Response, error) {
	h.requestedURLs.Store(r.URL.Scheme+"://"+r.URL.Host+r.URL.Path, true)
	if r.URL.Path == "/v1/token" {
		r = r.Clone(r.Context())
		r.URL.Path = "/token" // the simulator's token endpoint also answers a token exchange
	}
	// The library fixes the host of impersonation calls, and the simulator serves their path.
	local := httptest.NewRequestWithContext(r.Context(), r.Method, h.URL+r.URL.RequestURI(), r.Body)
	local.Header, local.RequestURI, local.ContentLength = r.Header, "", r.ContentLength
	return http.DefaultTransport.RoundTrip(local)
}

func newHarness(t *testing.T, environment variables) *harness {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.Contains(name, "GOOGLE") || strings.Contains(name, "CLOUD") ||
			name == "USER_PROJECT_OVERRIDE" {
			t.Setenv(name, "")
		}
	}
	// With a file named, default credentials never fall through to gcloud's or a metadata server's.
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "absent.json"))
	for name, value := range environment {
		t.Setenv(name, value)
	}
	h := &harness{T: t, Service: acctest.NewService(t, simulator.Config{})}
	h.server = provider.NewServer("1.2.3", h)
	h.schemas = must(h.server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encodeConfig(schema *tfprotov6.Schema, attributes block) *tfprotov6.DynamicValue {
	object, _ := schema.ValueType().(tftypes.Object)
	values := map[string]tftypes.Value{}
	for name, attributeType := range object.AttributeTypes {
		value := attributes[name]
		if _, isList := value.([]any); isList {
			values[name] = tf.Encode(attributeType, value)
			continue
		}
		if entries, ok := value.(map[string]string); ok {
			elements := map[string]tftypes.Value{}
			for key, entry := range entries {
				elements[key] = tftypes.NewValue(tftypes.String, entry)
			}
			value = elements
		}
		values[name] = tftypes.NewValue(attributeType, value)
	}
	return new(must(tfprotov6.NewDynamicValue(object, tftypes.NewValue(object, values))))
}

func formatDiagnostics(diagnostics []*tfprotov6.Diagnostic) (text string) {
	for _, diagnostic := range diagnostics {
		text += fmt.Sprintf("%v: %s\n", diagnostic.Attribute, diagnostic.Detail)
	}
	return text
}

// configure calls ConfigureProvider and returns its diagnostics. attributes overrides the default project and
// endpoints.
func (h *harness) configure(attributes block) string {
	merged := block{
		"project": acctest.Project, "dataflow_custom_endpoint": h.URL + "/v1b3/", "storage_custom_endpoint": h.URL + "/storage/v1/",
	}
	maps.Copy(merged, attributes)
	request := &tfprotov6.ConfigureProviderRequest{TerraformVersion: "1.11.4", Config: encodeConfig(h.schemas.Provider, merged)}
	return formatDiagnostics(must(h.server.ConfigureProvider(h.Context(), request)).Diagnostics)
}

// readDataSource calls ReadDataSource and returns its diagnostics.
func (h *harness) readDataSource(name string, attributes block) string {
	request := &tfprotov6.ReadDataSourceRequest{TypeName: name, Config: encodeConfig(h.schemas.DataSourceSchemas[name], attributes)}
	return formatDiagnostics(must(h.server.ReadDataSource(h.Context(), request)).Diagnostics)
}

// callBothServices configures the provider, and returns its first Dataflow call and its first Cloud Storage
// call.
func (h *harness) callBothServices(attributes block) []simulator.Call {
	h.Helper()
	if diagnostics := h.configure(attributes) + h.readDataSource("beam_dataflow_jobs", nil) +
		h.readDataSource("beam_template", block{"gcs_path": acctest.FlexBatch}); diagnostics != "" {
		h.Fatal(diagnostics)
	}
	return []simulator.Call{h.getFirstCall(simulator.OpList), h.getFirstCall(simulator.OpStorage)}
}

func (h *harness) getFirstCall(op simulator.Op) simulator.Call {
	h.Helper()
	for _, call := range h.Calls() {
		if call.Op == op {
			return call
		}
	}
	h.Fatalf("no %s call arrived", op)
	return simulator.Call{}
}

func (h *harness) expectHeader(calls []simulator.Call, name, expected string) {
	h.Helper()
	for _, call := range calls {
		if actual := call.Header.Get(name); actual != expected {
			h.Errorf("%s has %s %q, expected %q", call.Path, name, actual, expected)
		}
	}
}

func toJSON(value any) string { return string(must(json.MarshalIndent(value, "", "  "))) }
