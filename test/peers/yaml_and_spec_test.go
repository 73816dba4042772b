//go:build peers

package peers_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/test/peers"
)

// The same options as gcloud flags and as attributes.
var (
	environmentFlags = []string{
		"--max-workers=3", "--num-workers=2", "--worker-machine-type=e2-small", "--network=shared",
		"--subnetwork=regions/us-central1/subnetworks/private",
		"--service-account-email=etl@example-project.iam.gserviceaccount.com", "--staging-location=gs://example-bucket/staging",
		"--disable-public-ips", "--additional-experiments=trial", "--additional-user-labels=team=data",
	}
	environmentAttributes = []string{
		"max_workers = 3", "num_workers = 2", `machine_type = "e2-small"`, `network = "shared"`,
		`subnetwork = "regions/us-central1/subnetworks/private"`,
		`service_account_email = "etl@example-project.iam.gserviceaccount.com"`, `staging_location = "gs://example-bucket/staging"`,
		`ip_configuration = "WORKER_IP_PRIVATE"`, `additional_experiments = ["trial"]`, `labels = { team = "data" }`,
	}
)

// decodeLaunchWithoutProviderLabels returns the first job's launch request. It omits false, which gcloud sends and the API
// treats as unset.
func decodeLaunchWithoutProviderLabels(t *testing.T, sim *acctest.Service) map[string]any {
	t.Helper()
	launch, _ := acctest.Decode[map[string]any](t, sim.Jobs()[0].Request)["launchParameter"].(map[string]any)
	environment, _ := launch["environment"].(map[string]any)
	maps.DeleteFunc(environment, func(_ string, value any) bool { return value == false })
	labels, _ := environment["additionalUserLabels"].(map[string]any)
	maps.DeleteFunc(labels, func(key string, _ any) bool { return strings.HasPrefix(key, "terraform-beam-") })
	return launch
}

func TestYAMLJob_SendsSameRequestAsGcloud(t *testing.T) {
	t.Parallel()
	w, providerService, gcloudService := acctest.NewWorkspace(t), acctest.NewService(t, simulator.Config{}), startSimulator(t)
	pipeline := acctest.WriteFile(t, filepath.Join(w.Dir, "pipeline.yaml"),
		"pipeline:\r\n  name: \"{{ label }} é\"\r\noptions:\r\n  streaming: true\r\n  region: us-central1\r\n")

	peers.Gcloud(t, gcloudService.URL).Run(t, append([]string{
		"dataflow", "yaml", "run", "orders", "--yaml-pipeline-file=" + pipeline, `--jinja-variables={"label":"a"}`,
		"--temp-location=gs://example-bucket/tmp",
	}, environmentFlags...)...)
	w.Apply(t, providerService.Provider(`region = "europe-west1"`)+acctest.FormatBlock("resource", "beam_yaml_job", "orders", append([]string{
		`name = "orders"`, `pipeline = file("pipeline.yaml")`, `jinja_variables = { label = "a" }`, `temp_location = "gs://example-bucket/tmp"`,
	}, environmentAttributes...)...))

	acctest.AssertEqual(t, "launch", decodeLaunchWithoutProviderLabels(t, providerService),
		decodeLaunchWithoutProviderLabels(t, gcloudService))
	acctest.AssertEqual(t, "region", providerService.Jobs()[0].Region, gcloudService.Jobs()[0].Region)
}

func TestFlexSpec_MatchesGcloudAndKeepsStreaming(t *testing.T) {
	t.Parallel()
	const image, specPath = "example.com/pipelines/orders:1", "gs://example-bucket/built.json"
	w, sim := acctest.NewWorkspace(t), acctest.NewService(t, simulator.Config{})
	metadata := acctest.WriteFile(t, filepath.Join(w.Dir, "metadata.json"),
		`{"name": "Orders", "description": "a < b", "streaming": true, "mainClass": "x",
		"parameters": [{"name": "topic", "label": "Topic", "helpText": "The input.", "isOptional": true,
			"regexes": ["\\w+"], "paramType": "TEXT", "extra": "kept"}]}`)

	peers.Gcloud(t, sim.URL).Run(t, append([]string{
		"dataflow", "flex-template", "build", specPath, "--image=" + image, "--sdk-language=JAVA", "--metadata-file=" + metadata,
	}, environmentFlags...)...)
	w.Apply(t, acctest.FormatBlock("data", "beam_flex_template_spec", "orders", append([]string{
		fmt.Sprintf("image = %q", image), `sdk = "java"`, `metadata = file("metadata.json")`,
	}, environmentAttributes...)...)+`output "spec" { value = data.beam_flex_template_spec.orders.json }`)

	const lastParameterEnd = "\n        ]\n    },"
	built := string(sim.ListObjects(specPath)[specPath])
	expected := strings.Replace(built, lastParameterEnd, "\n        ],\n        \"streaming\": true\n    },", 1)
	acctest.AssertEqual(t, "gcloud keeps streaming", strings.Contains(built, "streaming"), false)
	acctest.AssertEqual(t, "spec", w.Run(t, "output", "-raw", "spec"), expected)
}

// copyGoogleExample returns a workspace with an example that needs hashicorp/google.
func copyGoogleExample(t *testing.T, directory string, sim *acctest.Service) acctest.Workspace {
	t.Helper()
	w := peers.GoogleWorkspace(t)
	if err := errors.Join(
		os.Remove(filepath.Join(w.Dir, "providers.tf")), os.CopyFS(w.Dir,
			os.DirFS(filepath.Join(acctest.GetRepositoryRoot(), "examples", directory))),
	); err != nil {
		t.Fatal(err)
	}
	acctest.WriteFile(t, filepath.Join(w.Dir, "simulator.tf"), sim.Provider()+peers.GoogleProvider(sim.URL))
	w.Env = append(w.Env, "TF_VAR_bucket=example-bucket")
	return w
}

func TestExample_PublishesAndLaunchesFlexTemplate(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	w := copyGoogleExample(t, "publish-flex-template", sim)

	w.Run(t, "apply", "-auto-approve")
	w.ExpectEmptyPlan(t)
	w.Env = append(w.Env, "TF_VAR_image=example.com/pipelines/orders:2")
	w.Run(t, "apply", "-auto-approve")
	w.ExpectEmptyPlan(t)

	acctest.AssertEqual(t, "image", sim.ExpectJobsNamed(t, "orders", "UPDATED", "RUNNING").Image, "example.com/pipelines/orders:2")
	w.Run(t, "destroy", "-auto-approve")
	sim.ExpectJobsNamed(t, "orders", "UPDATED", "DRAINED")
}

func TestExample_NightlyBatchIsValid(t *testing.T) {
	t.Parallel()
	copyGoogleExample(t, "nightly-batch", acctest.NewService(t, simulator.Config{})).Run(t, "validate")
}
