package adoption_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestImport_JobOfABeamProgram(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	response := httptest.NewRecorder()
	f.Sim.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodPost,
		"/v1b3/projects/example-project/locations/us-central1/jobs", strings.NewReader(`{
		"name": "orders", "type": "JOB_TYPE_STREAMING", "steps": [{"kind": "ParallelRead", "name": "s1"}],
		"environment": {
			"userAgent": {"name": "Apache Beam Python 3.12 SDK"},
			"tempStoragePrefix": "storage.googleapis.com/example-bucket/tmp/orders.1700000000.1",
			"sdkPipelineOptions": {"options": {"runner": "DataflowRunner", "streaming": true, "table": "a.b"}},
			"workerPools": [{"kind": "harness"}]
		}}`)))
	if response.Code != http.StatusOK {
		t.Fatal(response.Body)
	}
	f.Write(t, acctest.FormatTemplateJob(flex, "orders", acctest.FlexStreaming)+formatImportBlock(flex, "orders", "orders"))
	acctest.AssertContains(t, f.RunExpectingError(t, "plan"), "Import it as a beam_pipeline_job.")

	config := formatImportBlock("beam_pipeline_job", "orders", "orders") + `
resource "beam_pipeline_job" "orders" {
  sdk           = "python"
  command       = ["a-program-that-must-not-run"]
  streaming     = true
  temp_location = "gs://example-bucket/tmp"
  parameters    = { table = "a.b", read_by_argparse = "c" }
`
	f.Write(t, config+"}")
	acctest.AssertContains(t, f.RunExpectingError(t, "plan"), `Set runner = "dataflow"`)

	output := f.Apply(t, config+`runner = "dataflow"`+"\n}")
	acctest.AssertContains(t, output, "1 imported, 0 added, 1 changed, 0 destroyed",
		"does not show the parameters that it reads with argparse")
	f.Sim.ExpectWrites(t, 1) // the program's own launch
}
