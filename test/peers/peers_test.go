//go:build peers

package peers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/test/peers"
)

const (
	classicTemplate = "gs://example-bucket/orders"
	flexTemplate    = "gs://example-bucket/clicks.json"
	regionFlag      = "--region=" + acctest.Region
)

func TestMain(m *testing.M) { acctest.Main(m) }

// startSimulator starts a simulator, and fails the test if any call gets a status other than 200.
func startSimulator(t *testing.T) *acctest.Service {
	sim := acctest.NewService(t, simulator.Config{})
	parameters := []simulator.Parameter{{Name: "topic"}}
	sim.PutTemplate(classicTemplate, simulator.Template{Streaming: true, Parameters: parameters})
	sim.PutTemplate(flexTemplate, simulator.Template{Flex: true, Streaming: true, Parameters: parameters})
	t.Cleanup(func() {
		for _, call := range sim.Calls() {
			if call.Status != http.StatusOK {
				t.Errorf("%s %s?%s got %d: %s", call.Method, call.Path, call.Query.Encode(), call.Status, call.Body)
			}
		}
	})
	return sim
}

// requireJobs compares each job's name, topic, maximum workers and state.
func requireJobs(t *testing.T, sim *acctest.Service, expected ...string) []simulator.Job {
	t.Helper()
	jobs := sim.Jobs()
	var actual []string
	for _, job := range jobs {
		actual = append(actual, fmt.Sprintln(job.Name, job.Parameters["topic"], job.MaxWorkers, acctest.FormatState(job)))
	}
	if strings.Join(actual, "") != strings.Join(expected, "\n")+"\n" {
		t.Fatalf("jobs are %q, expected %q", actual, expected)
	}
	return jobs
}

func formatGoogleJob(topic string) string {
	return fmt.Sprintf(`
resource "google_dataflow_job" "orders" {
  name                    = "orders"
  template_gcs_path       = %q
  temp_gcs_location       = "gs://example-bucket/tmp"
  parameters              = { topic = %q }
  labels                  = { team = "data" }
  max_workers             = 5
  machine_type            = "n2-standard-2"
  network                 = "data"
  service_account_email   = "etl@example-project.iam.gserviceaccount.com"
  enable_streaming_engine = true
  on_delete               = "drain"
}`, classicTemplate, topic)
}

func TestGoogleProvider_CreatesUpdatesAndDestroysClassicJob(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	terraform := peers.GoogleWorkspace(t)
	apply := func(topic string) {
		terraform.Write(t, peers.GoogleProvider(sim.URL)+formatGoogleJob(topic))
		terraform.Run(t, "apply", "-auto-approve")
		terraform.Run(t, "plan", "-detailed-exitcode")
	}

	apply("first")
	job := requireJobs(t, sim, "orders first 5 RUNNING")[0]
	listed := peers.Gcloud(t, sim.URL).Run(t, "dataflow", "jobs", "list", "--format=value(id,name,type,state)")
	if expected := job.ID + "\torders\tStreaming\tRunning\n"; listed != expected {
		t.Errorf("gcloud lists %q, expected %q", listed, expected)
	}

	apply("second")
	requireJobs(t, sim, "orders first 5 UPDATED", "orders second 5 RUNNING")

	terraform.Run(t, "destroy", "-auto-approve")
	requireJobs(t, sim, "orders first 5 UPDATED", "orders second 5 DRAINED")
}

func TestGcloud_RunsScalesAndDrainsClassicJob(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	gcloud := peers.Gcloud(t, sim.URL)

	gcloud.Run(t, "dataflow", "jobs", "run", "orders", regionFlag, "--gcs-location="+classicTemplate,
		"--parameters=topic=first", "--max-workers=5", "--enable-streaming-engine")
	id := requireJobs(t, sim, "orders first 5 RUNNING")[0].ID

	gcloud.Run(t, "dataflow", "jobs", "update-options", id, regionFlag, "--min-num-workers=2", "--max-num-workers=20")
	if job := requireJobs(t, sim, "orders first 20 RUNNING")[0]; job.MinWorkers != 2 {
		t.Errorf("the minimum is %d workers, expected 2", job.MinWorkers)
	}

	gcloud.Run(t, "dataflow", "jobs", "drain", id, regionFlag)
	requireJobs(t, sim, "orders first 20 DRAINED")
}

func TestGcloud_RunsUpdatesAndCancelsFlexJob(t *testing.T) {
	t.Parallel()
	sim := startSimulator(t)
	gcloud := peers.Gcloud(t, sim.URL)
	run := []string{
		"dataflow", "flex-template", "run", "clicks", regionFlag, "--template-file-gcs-location=" + flexTemplate, "--max-workers=3",
	}

	gcloud.Run(t, append(run, "--parameters=topic=first")...)
	gcloud.Run(t, append(run, "--parameters=topic=second", "--update")...)
	id := requireJobs(t, sim, "clicks first 3 UPDATED", "clicks second 3 RUNNING")[1].ID

	if described := gcloud.Run(t, "dataflow", "jobs", "describe", id, regionFlag, "--full"); !strings.Contains(described, "topic: second") {
		t.Errorf("gcloud describes the job without its parameter:\n%s", described)
	}

	gcloud.Run(t, "dataflow", "jobs", "cancel", id, regionFlag)
	requireJobs(t, sim, "clicks first 3 UPDATED", "clicks second 3 CANCELLED")
}
