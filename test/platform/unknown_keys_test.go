package platform_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestUnknownKeyFailsValidationButNotSavedPlan(t *testing.T) {
	t.Parallel()
	service, workspace := acctest.NewService(t, simulator.Config{}), acctest.NewWorkspace(t)
	job := acctest.FormatBlock("resource", "beam_dataflow_job", "a", `count = 2`, `name = "a${count.index}"`,
		`template_gcs_path = "gs://example-bucket/t"`, `health_check = { stablefor = "5m" }`)
	workspace.Write(t, service.Provider()+acctest.FormatBlock("data", "beam_flex_template_spec", "a",
		`image = terraform_data.image.output`, `sdk = "JAVA"`)+`resource "terraform_data" "image" { input = "gcr.io/example/image" }`)
	workspace.Run(t, "plan", "-out=saved")
	workspace.Write(t, job)
	workspace.Run(t, "apply", "saved")
	for _, command := range []string{"validate", "plan"} {
		output := acctest.CollapseWhitespace(workspace.RunExpectingError(t, command))
		acctest.AssertEqual(t, "the error count of "+command, strings.Count(output, `Did you mean "stable_for"?`), 1)
	}
}
