//go:build peers

package peers_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/test/peers"
)

func TestGoogleProvider_JobsMoveToBeamProvider(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	w := peers.GoogleWorkspace(t)
	written := formatGoogleJob("first") + fmt.Sprintf(`
resource "google_dataflow_job" "zonal" {
  name                   = "zonal_job"
  zone                   = "europe-west1-b"
  template_gcs_path      = %q
  temp_gcs_location      = "gs://example-bucket/tmp"
  parameters             = { topic = 3 }
  network                = "https://www.googleapis.com/compute/v1/projects/example-project/global/networks/data"
  subnetwork             = ""
  ip_configuration       = "WORKER_IP_PRIVATE"
  additional_experiments = ["key=value"]
  labels                 = {}
  on_delete              = "cancel"
  timeouts {
    update = "20m"
  }
}`, classicTemplate)
	w.Write(t, peers.GoogleProvider(sim.URL)+written)
	w.Run(t, "apply", "-auto-approve")
	writes := sim.CountWrites()

	renamed := peers.GoogleProvider(sim.URL) + sim.Provider() +
		strings.NewReplacer("google_dataflow_job", "beam_dataflow_job", "temp_gcs_location", "temp_location").Replace(written)
	moves := ""
	for _, label := range []string{"orders", "zonal"} {
		moves += fmt.Sprintf("\nmoved {\n  from = google_dataflow_job.%s\n  to = beam_dataflow_job.%[1]s\n}", label)
	}
	output := w.Apply(t, renamed+moves)
	acctest.AssertContains(t, output, "0 added, 2 changed, 0 destroyed")
	if strings.Contains(output, "Warning") {
		t.Errorf("the move warns:\n%s", output)
	}
	sim.ExpectWrites(t, writes)

	w.Apply(t, strings.Replace(renamed, `"first"`, `"second"`, 1))
	if jobs := sim.Jobs(); len(jobs) != 3 || jobs[2].Replaces == "" || jobs[2].Parameters["topic"] != "second" {
		t.Errorf("a change after the move left %+v, expected one update", jobs)
	}
}

func TestGcloud_JobsAreImportedWithGeneratedConfiguration(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	gcloud, w := peers.Gcloud(t, sim.URL), acctest.NewWorkspace(t)
	flags := []string{
		regionFlag, "--parameters=topic=${first}", "--max-workers=5", "--enable-streaming-engine", "--worker-machine-type=n2-standard-2",
		"--disable-public-ips", "--additional-user-labels=team=data", "--staging-location=gs://example-bucket/staged",
	}
	gcloud.Run(t, append([]string{"dataflow", "jobs", "run", "orders", "--gcs-location=" + classicTemplate}, flags...)...)
	gcloud.Run(t, append([]string{"dataflow", "flex-template", "run", "clicks", "--template-file-gcs-location=" + flexTemplate}, flags...)...)
	writes := sim.CountWrites()
	generated := func(name string) string {
		content := acctest.ReadFile(t, w.Dir, name)
		acctest.AssertContains(t, content, `topic = "$${first}"`, "max_workers = 5", "enable_streaming_engine = true",
			`machine_type = "n2-standard-2"`, `ip_configuration = "WORKER_IP_PRIVATE"`, `team = "data"`, `"gs://example-bucket/staged"`)
		return content
	}

	config := sim.Provider() + "import {\n  to = beam_dataflow_job.orders\n  id = \"orders\"\n}\n"
	w.Write(t, config)
	w.Run(t, "plan", "-generate-config-out=orders.tf")
	generated("orders.tf")
	acctest.AssertContains(t, w.Apply(t, config), "1 imported")

	config += "import {\n  to = beam_flex_template_job.clicks\n  id = \"clicks\"\n}\n"
	w.Write(t, config)
	acctest.AssertContains(t, w.RunExpectingError(t, "plan", "-generate-config-out=clicks.tf"),
		`container_spec_gcs_path = "gs://BUCKET/PATH.json"`)
	completed := regexp.MustCompile(`(container_spec_gcs_path *=) null`).ReplaceAllString(generated("clicks.tf"), `$1 "`+flexTemplate+`"`)
	acctest.WriteFile(t, filepath.Join(w.Dir, "clicks.tf"), completed)
	acctest.AssertContains(t, w.Apply(t, config), "1 imported")
	sim.ExpectWrites(t, writes)
}
