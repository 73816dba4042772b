// Package options_test follows each option from a configuration, through a real CLI, to the service.
package options_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	classic = "beam_dataflow_job"
	flex    = "beam_flex_template_job"
	program = "beam_pipeline_job"
)

// checkWith runs assertions as a step's check.
func checkWith(assertions func()) resource.TestCheckFunc {
	return func(*terraform.State) error {
		assertions()
		return nil
	}
}

type object = map[string]any

// listLaunchRequests returns the launch requests for name, oldest first, without the job name, the template path and
// the provider's labels.
func listLaunchRequests(t *testing.T, service *acctest.Service, name string) []object {
	t.Helper()
	var requests []object
	for _, call := range service.Calls() {
		if call.Op != simulator.OpLaunch || call.JobName != name {
			continue
		}
		request := acctest.Decode[object](t, call.Body)
		if inner, ok := request["launchParameter"].(object); ok {
			request = inner
		}
		delete(request, "jobName")
		delete(request, "containerSpecGcsPath")
		environment, _ := request["environment"].(object)
		labels, _ := environment["additionalUserLabels"].(object)
		delete(labels, "terraform-beam-launch")
		delete(labels, "terraform-beam-hash")
		if len(labels) == 0 {
			delete(environment, "additionalUserLabels")
		}
		if len(environment) == 0 {
			delete(request, "environment")
		}
		requests = append(requests, request)
	}
	return requests
}

// assertLaunches compares whole requests, so it also shows that nothing else was sent.
func assertLaunches(t *testing.T, service *acctest.Service, name string, requests ...string) {
	t.Helper()
	var expected []object
	for _, request := range requests {
		expected = append(expected, acctest.Decode[object](t, request))
	}
	acctest.AssertEqual(t, "the launches of "+name, listLaunchRequests(t, service, name), expected)
}
