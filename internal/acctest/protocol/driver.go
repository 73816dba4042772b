// Package protocol plans and applies one resource through the provider's plugin protocol, in process
// and without a CLI, so that a test can run in simulated time under testing/synctest. It makes the
// calls that Terraform makes, and enforces Terraform's consistency rules on the responses.
//
//	protocol.Simulate(t, "beam_dataflow_job", simulator.Config{}, func(f *protocol.Fixture) {
//		f.Apply(protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming})
//		f.ExpectJobs("*running")
//	})
package protocol

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/provider"
)

// The provider's project and region, unless the providerConfig of NewDriver overrides them.
const (
	Project = "example-project"
	Region  = "us-central1"
)

// TB is the part of testing.TB that a Driver uses. *rapid.T implements it too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Driver is one provider process, used for one resource type. The CLI starts one process for a plan
// and another for an apply, so a test that depends on the provider's caches needs a Driver for each.
type Driver struct {
	// VerifyFastPath repeats each PlanResourceChange without the fast path, and fails the test if the responses differ.
	VerifyFastPath bool
	// ForceReplace plans as -replace does.
	ForceReplace bool
	// Errors and Warnings accumulate the diagnostics of all calls, each as "summary: detail".
	Errors, Warnings []string

	tb           TB
	server       tfprotov6.ProviderServer
	resourceType string
	schema       *tfprotov6.Schema
}

// getSchemas is called once, as the CLI does for a provider whose server declares that optional.
var getSchemas = sync.OnceValues(func() (*tfprotov6.GetProviderSchemaResponse, error) {
	return provider.NewServer("test", nil).GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
})

// NewDriver starts and configures a provider that sends its HTTP requests to transport.
// providerConfig, which may be nil, adds to or overrides the default provider attributes.
func NewDriver(tb TB, transport http.RoundTripper, resourceType string, providerConfig Config) *Driver {
	tb.Helper()
	d := &Driver{tb: tb, server: provider.NewServer("test", transport), resourceType: resourceType}
	schemas, err := getSchemas()
	d.requireNoError(err)
	if d.schema = schemas.ResourceSchemas[resourceType]; d.schema == nil {
		tb.Fatalf("the provider has no resource type %q", resourceType)
	}
	// The provider keeps a local launch journal for each endpoint, so each simulator needs its own.
	baseURL := "http://127.0.0.1"
	if named, ok := transport.(interface{ GetBaseURL() string }); ok {
		baseURL = named.GetBaseURL()
	}
	config := Config{
		"project": Project, "region": Region, "access_token": "simulated",
		"dataflow_custom_endpoint": baseURL + "/v1b3/", "storage_custom_endpoint": baseURL + "/storage/v1/",
	}
	maps.Copy(config, providerConfig)
	response, err := d.server.ConfigureProvider(context.Background(), &tfprotov6.ConfigureProviderRequest{
		Config: d.marshal(schemas.Provider, d.encodeConfig(schemas.Provider, config)),
	})
	d.requireNoError(err)
	if d.recordDiagnostics(response.Diagnostics) {
		tb.Fatalf("ConfigureProvider failed: %v", d.Errors)
	}
	return d
}

// Fork returns a Driver on the same provider process with no diagnostics, for a resource that is handled concurrently.
func (d *Driver) Fork() *Driver {
	return &Driver{tb: d.tb, server: d.server, resourceType: d.resourceType, schema: d.schema}
}

// Validate calls ValidateResourceConfig, which Plan omits, and reports whether config has no errors.
func (d *Driver) Validate(config Config) bool {
	response, err := d.server.ValidateResourceConfig(context.Background(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: d.resourceType, Config: d.marshal(d.schema, d.encodeConfig(d.schema, config)),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	d.requireNoError(err)
	return !d.recordDiagnostics(response.Diagnostics)
}

func (d *Driver) requireNoError(err error) {
	if err != nil {
		d.tb.Fatalf("%v", err)
	}
}

// recordDiagnostics appends to Errors and Warnings. It fails the test if the framework reports a provider bug.
func (d *Driver) recordDiagnostics(diagnostics []*tfprotov6.Diagnostic) (hasError bool) {
	for _, diagnostic := range diagnostics {
		message := diagnostic.Summary + ": " + diagnostic.Detail
		if strings.Contains(message, "always a problem with the provider") ||
			strings.Contains(message, "always an issue in the Terraform Provider") {
			d.tb.Fatalf("the framework reported a provider bug: %s", message)
		}
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			d.Errors, hasError = append(d.Errors, message), true
		} else {
			d.Warnings = append(d.Warnings, message)
		}
	}
	return hasError
}
