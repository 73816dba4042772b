package options_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// expectedEnvironments gives a case's environment for each template language that changes it.
func expectedEnvironments(c optionCase, resourceType string) map[string]string {
	bySDK := map[string]string{}
	switch members := c.environment(resourceType); {
	case members == "" || members == outsideEnvironment:
	case members == asFlags:
		for _, sdk := range sdks {
			if flags := c.flags(sdk); flags != "" {
				items, _ := json.Marshal(splitFlags(flags))
				bySDK[sdk] = `"additionalPipelineOptions": ` + string(items)
			}
		}
	case c.inFlight != "":
		bySDK["python"] = members // always on Streaming Engine
	default:
		bySDK["java"] = members
	}
	return bySDK
}

func TestLaunch_SendsEveryOption(t *testing.T) {
	for resourceType := range acctest.TemplateAttribute {
		t.Run(resourceType, func(t *testing.T) {
			t.Parallel()
			service := acctest.NewService(t, simulator.Config{})
			config, expected := service.Provider(), map[string]optionCase{}
			requests := map[string]string{}
			for i, c := range append([]optionCase{{classic: sendsNothing, flex: sendsNothing}}, optionCases...) {
				for sdk, members := range expectedEnvironments(c, resourceType) {
					name := fmt.Sprintf("%s-%s-%d", sdk, strings.ReplaceAll(c.attribute(), "_", "-"), i)
					template := "gs://example-bucket/" + name
					service.PutTemplate(template, simulator.Template{
						Flex: resourceType == flex, Streaming: c.attribute() != "flexrs_goal", SDK: strings.ToUpper(sdk), NoMetadata: true,
					})
					config += acctest.FormatTemplateJob(resourceType, name, template, c.config)
					expected[name], requests[name] = c, `{"environment": {`+members+`}}`
					if members == sendsNothing {
						requests[name] = "{}"
					}
				}
			}
			acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{{Config: config, Check: checkWith(func() {
				for name, c := range expected {
					assertLaunches(t, service, name, requests[name])
					assertScalingUpdates(t, service, name, c.inFlight)
				}
			})}}})
		})
	}
}

func assertScalingUpdates(t *testing.T, service *acctest.Service, name, body string) {
	t.Helper()
	var expected, actual []object
	if body != "" {
		expected = append(expected, acctest.Decode[object](t, body))
	}
	for _, call := range service.Calls() {
		if call.Op == simulator.OpScale && call.JobName == name {
			actual = append(actual, acctest.Decode[object](t, call.Body))
		}
	}
	acctest.AssertEqual(t, "the in-flight updates of "+name, actual, expected)
}

func TestLaunch_SendsRequestFields(t *testing.T) {
	t.Parallel()
	service := acctest.NewService(t, simulator.Config{})
	config := func(input string) string {
		lines := fmt.Sprintf(`project = "other-project"
			region = "europe-west1"
			parameters = { input = %q }
			transform_name_mapping = { Read = "Load", Gone = "" }`, input)
		return service.Provider() + acctest.FormatTemplateJob(classic, "classic", acctest.ClassicStreaming, lines) +
			acctest.FormatTemplateJob(flex, "flex", acctest.FlexStreaming, lines, `launch_options = { ft_launch_timeout_secs = 900 }`) + `
			resource "beam_flex_template_job" "inline" {
				name = "inline"
				image = "example.com/beam/launcher:1"
				sdk = "Python"
			}`
	}
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{{Config: config("a b,c=d")}, {Config: config("e"), Check: checkWith(func() {
		assertLaunches(t, service, "classic", `{"parameters": {"input": "a b,c=d"}}`,
			`{"parameters": {"input": "e"}, "update": true, "transformNameMapping": {"Read": "Load", "Gone": ""}}`)
		assertLaunches(t, service, "flex", `{"parameters": {"input": "a b,c=d"}, "launchOptions": {"ft_launch_timeout_secs": "900"}}`,
			`{"parameters": {"input": "e"}, "launchOptions": {"ft_launch_timeout_secs": "900"}, `+
				`"update": true, "transformNameMappings": {"Read": "Load", "Gone": ""}}`)
		assertLaunches(t, service, "inline", `{"containerSpec": {"image": "example.com/beam/launcher:1", "sdkInfo": {"language": "PYTHON"}}}`)

		actual := map[string]string{}
		for _, job := range service.Jobs() {
			actual[job.Name] = job.Project + " " + job.Region + " " + job.Template
		}
		if diff := cmp.Diff(map[string]string{
			"classic": "other-project europe-west1 gs://example-bucket/classic-streaming",
			"flex":    "other-project europe-west1 gs://example-bucket/flex-streaming.json",
			"inline":  "example-project us-central1 example.com/beam/launcher:1",
		}, actual); diff != "" {
			t.Errorf("the jobs (-expected +actual):\n%s", diff)
		}
	})}}})
}
