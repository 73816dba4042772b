// Package lifecycle_test runs create, update, refresh and destroy scenarios for both template resources
// through a real CLI.
package lifecycle_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const planFileName = "saved.tfplan"

func TestMain(m *testing.M) { acctest.Main(m) }

// resourceKind holds the values that differ between the template resources.
type resourceKind struct {
	name, resource string
	// sourceAttribute is the attribute that holds the template path.
	sourceAttribute  string
	streaming, batch string
	// mappingField is the launch request's name for transform_name_mapping.
	mappingField string
}

var resourceKinds = []resourceKind{
	{"classic", "beam_dataflow_job", "template_gcs_path", acctest.ClassicStreaming, acctest.ClassicBatch, "transformNameMapping"},
	{"flex", "beam_flex_template_job", "container_spec_gcs_path", acctest.FlexStreaming, acctest.FlexBatch, "transformNameMappings"},
}
