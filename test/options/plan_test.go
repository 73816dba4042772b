package options_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestPlan_ValidatesAgainstProviderAndTemplate(t *testing.T) {
	t.Parallel()
	const declared, declaredFlex = "gs://example-bucket/declared", "gs://example-bucket/declared.json"
	service := acctest.NewService(t, simulator.Config{})
	service.PutTemplate(declared, simulator.Template{SDK: "PYTHON", Parameters: []simulator.Parameter{{Name: "input", Optional: true}}})
	service.PutTemplate(declaredFlex, simulator.Template{Flex: true, Streaming: true})
	config := service.Provider(`default_labels = { team = "data" }`)
	var phrases []string
	for _, c := range []struct{ job, expectedMessage string }{
		{acctest.FormatTemplateJob(flex, "flex_name", acctest.FlexStreaming), "name must be at most 1024 lower-case letters, digits and hyphens"},
		{
			acctest.FormatTemplateJob(classic, "classic_name", acctest.ClassicStreaming),
			`name = "classic_name" has characters other than lower-case letters`,
		},
		{
			acctest.FormatTemplateJob(flex, "key", acctest.FlexStreaming, tempLocationLine,
				`kms_key_name = "projects/p/locations/global/keyRings/r/cryptoKeys/k"`), "is in global, but must be in us-central1",
		},
		{
			acctest.FormatTemplateJob(flex, "network", acctest.FlexStreaming, `network = "projects/example-host/global/networks/shared"`),
			"network is in project example-host",
		},
		{
			acctest.FormatTemplateJob(flex, "labels", acctest.FlexStreaming, `labels = { for i in range(61) : "k${i}" => "v" }`),
			"default_labels included, but has 62",
		},
		{
			acctest.FormatTemplateJob(flex, "flexrs", declaredFlex, flexRS),
			"FlexRS is for batch jobs, and " + declaredFlex + " makes a streaming job",
		},
		{acctest.FormatTemplateJob(classic, "done", acctest.ClassicStreaming, `wait_until = "done"`), "A streaming job is never done"},
		{acctest.FormatTemplateJob(classic, "sdk", declared, "worker_cache_mb = 200"), "The Python SDK has no worker_cache_mb option"},
		{
			acctest.FormatTemplateJob(classic, "autoscaling", declared, `parameters = { autoscaling_algorithm = "NONE" }`),
			"cannot carry autoscaling_algorithm as a parameter. Set the attribute autoscaling_algorithm instead",
		},
		{
			acctest.FormatTemplateJob(classic, "streaming", declared, `parameters = { streaming = true }`),
			"cannot carry streaming as a parameter. The template fixed it when it was built",
		},
	} {
		config, phrases = config+c.job, append(phrases, c.expectedMessage)
	}
	workspace := acctest.NewWorkspace(t)
	workspace.Write(t, config)
	acctest.AssertContains(t, workspace.RunExpectingError(t, "plan"), phrases...)
}

func TestApply_ValidatesUnknownValues(t *testing.T) {
	t.Parallel()
	service := acctest.NewService(t, simulator.Config{})
	// Each step has a source of its own, whose output is unknown until that step applies.
	config := func(source, values string) string {
		return service.Provider() + `
			resource "terraform_data" "` + source + `" {
				input = merge({ name = "orders", team = "data", workers = 4, temp = "gs://b/t", extra = { input = "a" } }, ` + values + `)
			}
			locals { later = terraform_data.` + source + `.output }
			resource "beam_flex_template_job" "orders" {
				container_spec_gcs_path = "` + acctest.FlexStreaming + `"
				name          = local.later.name
				labels        = { team = local.later.team }
				num_workers   = 3
				max_workers   = local.later.workers
				temp_location = local.later.temp
				parameters    = local.later.extra
			}`
	}
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config("first", `{ team = "Data" }`), PlanOnly: true, ExpectNonEmptyPlan: true},
		{Config: config("first", `{ team = "Data" }`), ExpectError: matchPhrase(`labels["team"] must be at most 63 lower-case letters`)},
		{Config: config("second", `{ workers = 2 }`), ExpectError: matchPhrase("num_workers must be at most max_workers, which is 2")},
		{Config: config("third", `{ name = "Orders" }`), ExpectError: matchPhrase("name must be at most 1024 lower-case letters")},
		{
			Config:      config("fourth", `{ extra = { tempLocation = "gs://b/other" } }`),
			ExpectError: matchPhrase(`temp_location and parameters["tempLocation"]`),
		},
		{Config: config("fifth", `{}`), Check: checkWith(func() {
			if count := service.CountCalls(simulator.OpLaunch); count != 1 {
				t.Errorf("%d launches were sent, expected only the last step's", count)
			}
			assertLaunches(t, service, "orders", `{"parameters": {"input": "a"},
				"environment": {"additionalUserLabels": {"team": "data"}, "numWorkers": 3, "maxWorkers": 4, "tempLocation": "gs://b/t"}}`)
		})},
	}})
}
