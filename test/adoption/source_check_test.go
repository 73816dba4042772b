package adoption_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func formatCheckedJob(name, lines string) string {
	return fmt.Sprintf(`
resource "beam_dataflow_job" %[1]q {
  name              = %[1]q
  template_gcs_path = %[2]q
  %[3]s
}
`, name, acctest.ClassicStreaming, lines)
}

// In each job, the source has an unknown key that never reaches health_check.
func TestSourceCheck_AcceptsKeysThatDoNotReachAttribute(t *testing.T) {
	t.Parallel()
	service, w := acctest.NewService(t, simulator.Config{}), acctest.NewWorkspace(t)
	config := service.Provider() + `
variable "switched" {
  type    = object({ enabled = bool, stable_for = optional(string) })
  default = { enabled = false }
}
variable "absent" {
  type    = object({ path = string })
  default = null
}
variable "overridden" { type = any }
locals {
  services = {
    etl = { kind = "beam", health_check = null }
    web = { kind = "http", health_check = { path = "/healthz" } }
  }
}
` + formatCheckedJob("conditional", "health_check = var.switched.enabled ? var.switched : null") +
		formatCheckedJob("filtered", `for_each = { for name, service in local.services : name => service if service.kind == "beam" }
  health_check = each.value.health_check`) +
		formatCheckedJob("absent", "count = 0\n  health_check = var.absent") +
		formatCheckedJob("overridden", "health_check = var.overridden")
	w.Write(t, config)
	acctest.WriteFile(t, filepath.Join(w.Dir, "terraform.tfvars"), `overridden = { path = "/healthz" }`)
	run := func(arguments ...string) string {
		return w.Run(t, slices.Concat(arguments, []string{"-var", `overridden={ stable_for = "1s" }`})...)
	}

	acctest.AssertContains(t, run("plan"), "3 to add")
	run("apply", "-auto-approve")
	acctest.AssertContains(t, run("destroy", "-auto-approve"), "3 destroyed")

	w.Write(t, service.Provider()+formatCheckedJob("misspelled", `health_check = { stablefor = "5m" }`))
	acctest.AssertContains(t, w.RunExpectingError(t, "plan"), `Unknown key "stablefor"`)
}
