package adoption_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// reportedOptions are options that the API reports, in the form that an import generates.
const reportedOptions = `
  disk_size_gb            = 50
  enable_streaming_engine = true
  ip_configuration        = "WORKER_IP_PRIVATE"
  kms_key_name            = "projects/example-project/locations/us-central1/keyRings/pipelines/cryptoKeys/orders"
  labels                  = { team = "data" }
  machine_type            = "n2-standard-4"
  max_workers             = 8
  min_workers             = 2
  network                 = "data"
  service_account_email   = "etl@example-project.iam.gserviceaccount.com"
  subnetwork              = "https://www.googleapis.com/compute/v1/projects/example-host/regions/us-central1/subnetworks/pipelines"
  temp_location           = "gs://example-bucket/tmp"
  worker_zone             = "us-central1-b"
  parameters = {
    query  = "SELECT \"a\\b\"\nFROM $${table} %%{ if } -- é"
    shards = "3"
    json   = "{\"b\": 1, \"a\": [2]}"
    "a.b"  = "dotted"
  }`

// addSpecPath fills in the one line that a generated Flex job lacks.
func addSpecPath(t *testing.T, f *acctest.CLIFixture) {
	t.Helper()
	unset := regexp.MustCompile(`(container_spec_gcs_path *=) null`)
	acctest.WriteFile(t, filepath.Join(f.Dir, generatedFile),
		unset.ReplaceAllString(acctest.ReadFile(t, f.Dir, generatedFile), `$1 "`+acctest.FlexStreaming+`"`))
}

func TestGenerate_MatchesLaunchConfig(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	jobs := acctest.FormatTemplateJob(classic, "orders", acctest.ClassicStreaming, reportedOptions) +
		acctest.FormatTemplateJob(flex, "clicks", acctest.FlexStreaming, reportedOptions, `
  additional_experiments = ["use_sdf_read"]
  autoscaling_algorithm  = "AUTOSCALING_ALGORITHM_BASIC"
  num_workers            = 3
  sdk_container_image    = "registry.example/workers:1"
  staging_location       = "gs://example-bucket/staged"`)
	f.Apply(t, jobs)
	const writeCount = 4

	importer := f.Sim.NewCLIFixture(t)
	config := formatImportBlock(classic, "orders", "orders") + formatImportBlock(flex, "clicks", "clicks")
	importer.Write(t, config)
	acctest.AssertContains(t, importer.RunExpectingError(t, "plan", generateConfigFlag), `container_spec_gcs_path = "gs://BUCKET/PATH.json"`,
		"launches nothing")
	addSpecPath(t, importer)
	assertNotContains(t, importer.Apply(t, config), "Warning")
	f.Sim.ExpectWrites(t, writeCount)
	for _, address := range []string{classic + ".orders", flex + ".clicks"} {
		launched, generated := f.GetResource(t, address).AttributeValues, importer.GetResource(t, address).AttributeValues
		launched["planned_action"] = "none" // an import launches nothing
		if diff := cmp.Diff(launched, generated); diff != "" {
			t.Errorf("%s (-launched +generated):\n%s", address, diff)
		}
	}
}

func TestGenerate_OmitsServiceDefaultsAndSecrets(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	launchExternalJob(t, f.Sim, simulator.ExternalLaunch{
		Name: "old_name", Labels: map[string]string{"env": "prod"},
		Parameters: map[string]string{"topic": "orders", "dbPassword": "hunter2", "url": "postgres://etl:swordfish@db/orders"},
	})
	f.WriteProviders(t, f.Sim.Provider(`default_labels = { env = "prod" }`))
	config := formatImportBlock(classic, "orders", "old_name")
	f.Write(t, config)

	output := f.Run(t, "plan", generateConfigFlag)
	acctest.AssertContains(t, output,
		"These look like secrets, so they are kept out of state: dbPassword, url. Add each to secret_parameters_wo")
	generated := acctest.ReadFile(t, f.Dir, generatedFile)
	var actual []string
	for _, match := range regexp.MustCompile(`(?m)^ +(\w+) += (.*)`).FindAllStringSubmatch(generated, -1) {
		if !strings.HasPrefix(match[2], "null") && match[1] != "provider" {
			actual = append(actual, match[1])
		}
	}
	if expected := []string{"name", "parameters", "topic", "project", "region", "template_gcs_path"}; !slices.Equal(actual, expected) {
		t.Errorf("the generated file sets %q, expected %q", actual, expected)
	}
	assertNotContains(t, output+generated+f.Apply(t, config)+acctest.ReadFile(t, f.Dir, acctest.StateFileName), "hunter2", "swordfish")
	f.Sim.ExpectWrites(t, 0)
}
