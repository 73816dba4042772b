// Package peers points hashicorp/google and gcloud at the simulator. A test that uses it runs under
// acctest.Main, and its make target needs $(PEER_TOOLS) as a prerequisite.
package peers

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// GoogleProvider returns a block that points hashicorp/google at the simulator at url.
// Without a universe_domain of its own, that provider asks Google whose token it has.
func GoogleProvider(url string) string {
	return fmt.Sprintf(`
provider "google" {
  project                  = %q
  region                   = %q
  access_token             = "simulated"
  universe_domain          = "simulator.invalid"
  dataflow_custom_endpoint = "%[3]s/v1b3/"
  storage_custom_endpoint  = "%[3]s/storage/v1/"
}
`, acctest.Project, acctest.Region, url)
}

// GoogleMirror returns a filesystem mirror that holds hashicorp/google, for acctest.NewWorkspace.
func GoogleMirror(tb testing.TB) string {
	tb.Helper()
	return acctest.GetToolPath(tb, "terraform-provider-google/plugins")
}

// GoogleWorkspace returns a workspace that has hashicorp/google too. It names the provider by the
// mirror's full address, since the two CLIs complete a short one differently.
func GoogleWorkspace(tb testing.TB) acctest.Workspace {
	tb.Helper()
	mirror := GoogleMirror(tb)
	addresses, err := fs.Glob(os.DirFS(mirror), "*/hashicorp/google")
	if len(addresses) != 1 {
		tb.Fatalf("%s holds %q (%v), expected hashicorp/google alone", mirror, addresses, err)
	}
	w := acctest.NewWorkspace(tb, mirror)
	acctest.WriteFile(tb, filepath.Join(w.Dir, "google_override.tf"),
		fmt.Sprintf("terraform {\n  required_providers {\n    google = { source = %q }\n  }\n}\n", addresses[0]))
	w.Run(tb, "init")
	return w
}

// Gcloud returns a gcloud with a throw-away configuration that talks only to the simulator at url.
func Gcloud(tb testing.TB, url string) acctest.Program {
	tb.Helper()
	home := tb.TempDir()
	return acctest.Program{Path: acctest.GetToolPath(tb, "google-cloud-sdk/bin/gcloud"), Env: []string{
		"CLOUDSDK_PYTHON=" + acctest.GetToolPath(tb, "google-cloud-sdk/bin/python"),
		"CLOUDSDK_CONFIG=" + home,
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW=" + url + "/",
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE=" + url + "/storage/v1/",
		"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE=" + acctest.WriteFile(tb, filepath.Join(home, "token"), "simulated"),
		"CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK=true",
		"CLOUDSDK_CORE_CHECK_GCE_METADATA=false",
		"CLOUDSDK_CORE_DISABLE_PROMPTS=true",
		"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING=true",
		"CLOUDSDK_CORE_PROJECT=" + acctest.Project,
		"CLOUDSDK_SURVEY_DISABLE_PROMPTS=true",
	}}
}
