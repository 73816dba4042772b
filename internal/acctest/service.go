package acctest

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/terraform-provider-beam/internal/provider"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// The default project and region, and the Java templates that every Service stores. The templates accept any
// parameter.
const (
	Project = "example-project"
	Region  = "us-central1"

	ClassicStreaming = "gs://example-bucket/classic-streaming"
	ClassicBatch     = "gs://example-bucket/classic-batch"
	FlexStreaming    = "gs://example-bucket/flex-streaming.json"
	FlexBatch        = "gs://example-bucket/flex-batch.json"
)

// Service is a simulator for one test.
type Service struct {
	*simulator.Simulator
	URL string
}

// NewService starts a simulator that stops with the test.
func NewService(tb testing.TB, config simulator.Config) *Service {
	tb.Helper()
	service := NewInProcessService(config)
	server := httptest.NewServer(service.Simulator)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	service.URL = server.URL
	return service
}

// NewInProcessService returns a simulator that only its Transport reaches, for a test in simulated time.
func NewInProcessService(config simulator.Config) *Service {
	sim := simulator.New(config)
	for path, template := range map[string]simulator.Template{
		ClassicStreaming: {Streaming: true}, ClassicBatch: {}, FlexStreaming: {Flex: true, Streaming: true}, FlexBatch: {Flex: true},
	} {
		template.NoMetadata = true
		sim.PutTemplate(path, template)
	}
	transport, _ := sim.Transport().(interface{ GetBaseURL() string })
	return &Service{sim, transport.GetBaseURL()}
}

// Provider returns a provider block with the service's endpoints and the given lines. A line that sets project
// or region overrides the default.
func (s *Service) Provider(lines ...string) string {
	for name, value := range map[string]string{"project": Project, "region": Region} {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, name) }) {
			lines = append(lines, fmt.Sprintf("%s = %q", name, value))
		}
	}
	return fmt.Sprintf(`
provider "beam" {
  access_token             = "simulated"
  dataflow_custom_endpoint = "%[1]s/v1b3/"
  storage_custom_endpoint  = "%[1]s/storage/v1/"
  %s
}
`, s.URL, strings.Join(lines, "\n  "))
}

// GetProviderEnvironment returns the environment variables that direct a provider without endpoints to the service.
func (s *Service) GetProviderEnvironment() []string {
	return []string{
		"GOOGLE_OAUTH_ACCESS_TOKEN=simulated", "GOOGLE_DATAFLOW_CUSTOM_ENDPOINT=" + s.URL + "/v1b3/",
		"GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + s.URL + "/storage/v1/",
	}
}

// Run runs testCase with an in-process provider, then destroys the remaining resources. Each apply step also
// asserts that the next plan is empty.
func Run(t *testing.T, testCase resource.TestCase) {
	t.Helper()
	testCase.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){
		//nolint:unparam // the test harness sets the signature
		"beam": func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test", nil), nil },
	}
	resource.UnitTest(t, testCase)
}
