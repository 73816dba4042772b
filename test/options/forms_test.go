package options_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// matchPhrase matches a phrase wherever the CLI wraps its lines.
func matchPhrase(phrase string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(phrase), " ", `\s+`))
}

func TestLaunch_NormalizesCommonForms(t *testing.T) {
	t.Parallel()
	const hostSubnetwork = "https://www.googleapis.com/compute/v1/projects/example-host/regions/us-central1/subnetworks/etl"
	forms := map[string]struct{ config, request string }{
		"module-defaults": {
			`subnetwork = ""; machine_type = ""; kms_key_name = null; labels = {}; max_workers = 0; additional_experiments = []; ` +
				`parameters = { filter = null, prefix = "", shards = 3, strict = true }`,
			`{"parameters": {"prefix": "", "shards": "3", "strict": "true"}}`,
		},
		"shared-vpc": {
			`subnetwork = "` + hostSubnetwork + `"`,
			`{"environment": {"subnetwork": "` + hostSubnetwork + `"}}`,
		},
		"resource-ids": {
			`network = "projects/example-host/global/networks/shared"; subnetwork = "projects/example-host/regions/us-central1/subnetworks/etl"; ` +
				`service_account_email = "projects/example-project/serviceAccounts/etl@example-project.iam.gserviceaccount.com"`,
			`{"environment": {"network": "shared", "subnetwork": "` + hostSubnetwork +
				`", "serviceAccountEmail": "etl@example-project.iam.gserviceaccount.com"}}`,
		},
		"short-names": {
			`subnetwork = "etl"; zone = "projects/example-project/zones/europe-west1-b"; ` +
				`temp_location = "gs://example-bucket\r\n"; ip_configuration = "private"`,
			`{"environment": {"subnetwork": "regions/europe-west1/subnetworks/etl", "zone": "europe-west1-b", "tempLocation": "gs://example-bucket/",
			  "ipConfiguration": "WORKER_IP_PRIVATE"}}`,
		},
		"java-parameters": {
			`parameters = { serviceAccount = "etl@example.com", subnetwork = "` + hostSubnetwork +
				`", tempLocation = "gs://b/t", maxNumWorkers = 4, ` +
				`dataflowKmsKey = "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k", usePublicIps = false, enableStreamingEngine = true }`,
			`{"environment": {"serviceAccountEmail": "etl@example.com", "subnetwork": "` + hostSubnetwork +
				`", "tempLocation": "gs://b/t", "maxWorkers": 4,
			  "kmsKeyName": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k",
			  "ipConfiguration": "WORKER_IP_PRIVATE", "enableStreamingEngine": true}}`,
		},
		"python-parameters": {
			`parameters = { max_num_workers = 4, no_use_public_ips = true, experiments = "b, a" }; additional_experiments = ["a", "c=1"]`,
			`{"environment": {"maxWorkers": 4, "ipConfiguration": "WORKER_IP_PRIVATE", "additionalExperiments": ["a", "b", "c=1"]}}`,
		},
	}
	service := acctest.NewService(t, simulator.Config{})
	config := service.Provider() + acctest.FormatTemplateJob(flex, "flex-only", acctest.FlexStreaming, `parameters = {
		launcherMachineType = "e2-standard-4", ipConfiguration = "WORKER_IP_PRIVATE",
		stagingLocation = "gs://b/s", defaultSdkHarnessLogLevel = "DEBUG"
	}`)
	for name, form := range forms {
		lines := strings.Split(form.config, "; ")
		config += acctest.FormatTemplateJob(classic, "classic-"+name, acctest.ClassicStreaming, lines...) +
			acctest.FormatTemplateJob(flex, "flex-"+name, acctest.FlexStreaming, lines...)
	}
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{{Config: config, Check: checkWith(func() {
		for name, form := range forms {
			assertLaunches(t, service, "classic-"+name, form.request)
			assertLaunches(t, service, "flex-"+name, form.request)
		}
		assertLaunches(t, service, "flex-only", `{"environment": {"launcherMachineType": "e2-standard-4", "ipConfiguration": "WORKER_IP_PRIVATE",
			"stagingLocation": "gs://b/s", "additionalPipelineOptions": ["defaultSdkHarnessLogLevel=DEBUG"]}}`)
	})}}})
}

func TestLaunch_ExtractsOptionsFromParameters(t *testing.T) {
	t.Parallel()
	const template = "gs://example-bucket/orders.json"
	service := acctest.NewService(t, simulator.Config{})
	service.PutTemplate(template, simulator.Template{Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: "input"}}})
	config := func(input string, lines ...string) string {
		return service.Provider() + acctest.FormatTemplateJob(flex, "orders", template, append(lines, fmt.Sprintf(
			`parameters = { input = %q, maxNumWorkers = 4, serviceAccount = "etl@example-project.iam.gserviceaccount.com", experiments = "a,b" }`,
			input))...)
	}
	const environment = `"environment": {"maxWorkers": 4, "serviceAccountEmail": "etl@example-project.iam.gserviceaccount.com", ` +
		`"additionalExperiments": ["a", "b"]}`
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config("old")},
		{
			Config: config("old", "max_workers = 8"), PlanOnly: true,
			ExpectError: matchPhrase(`max_workers and parameters["maxNumWorkers"] set the same option`),
		},
		{Config: config("new"), Check: checkWith(func() {
			assertLaunches(t, service, "orders", `{"parameters": {"input": "old"}, `+environment+`}`,
				`{"parameters": {"input": "new"}, "update": true, `+environment+`}`)
		})},
	}})
}

func TestLaunch_EquivalentSpellingsLaunchOnce(t *testing.T) {
	t.Parallel()
	service := acctest.NewService(t, simulator.Config{})
	var steps []resource.TestStep
	for _, spelling := range []string{"THROUGHPUT_BASED", "BASIC", "AUTOSCALING_ALGORITHM_BASIC"} {
		steps = append(steps, resource.TestStep{
			Config: service.Provider() + acctest.FormatTemplateJob(flex, "orders", acctest.FlexStreaming,
				fmt.Sprintf("autoscaling_algorithm = %q", spelling)),
			Check: checkWith(func() {
				assertLaunches(t, service, "orders", `{"environment": {"autoscalingAlgorithm": "AUTOSCALING_ALGORITHM_BASIC"}}`)
			}),
		})
	}
	acctest.Run(t, resource.TestCase{Steps: steps})
}
