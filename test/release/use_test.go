//go:build release

package release_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/provider"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const configuration = `
terraform {
  required_providers {
    beam = { source = %q, version = %q }
  }
}

resource "beam_flex_template_job" "clicks" {
  name                    = "clicks"
  container_spec_gcs_path = %q
}
`

// runLifecycleWithEachCLI runs init, apply and destroy outside the checkout, with the provider that env selects.
func runLifecycleWithEachCLI(t *testing.T, version string, env ...string) {
	t.Helper()
	for _, cli := range []string{acctest.GetToolPath(t, "terraform/bin/terraform"), acctest.GetToolPath(t, "opentofu/bin/tofu")} {
		t.Run(filepath.Base(cli), func(t *testing.T) {
			sim := acctest.NewService(t, simulator.Config{})
			w := acctest.Workspace{Program: acctest.Program{Path: cli, Dir: t.TempDir(), Env: env}}
			config := fmt.Sprintf(configuration, provider.Address, version, acctest.FlexStreaming) + sim.Provider()
			w.Write(t, config)

			w.Run(t, "init")
			w.Apply(t, config)
			sim.ExpectJobs(t, "RUNNING")
			w.Run(t, "destroy", "-auto-approve")
			sim.ExpectJobs(t, "DRAINED")

			binary := filepath.Join(w.Dir, ".terraform", "providers", provider.Address, version, platform, "terraform-provider-beam_v"+version)
			if actual := (acctest.Program{Path: binary}).Run(t, "-version"); actual != "terraform-provider-beam "+version+"\n" {
				t.Errorf("-version printed %q, expected version %s", actual, version)
			}
			for _, call := range sim.Calls() {
				if agent := call.Header.Get("User-Agent"); !slices.Contains(strings.Fields(agent), "terraform-provider-beam/"+version) {
					t.Errorf("%s %s came from %q, expected version %s", call.Method, call.Path, agent, version)
				}
			}
		})
	}
}
