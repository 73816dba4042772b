package lifecycle_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// The fixture is state as the first release wrote it. Never edit it: add one for each new format.
func TestState_Version0KeepsAllAttributes(t *testing.T) {
	t.Parallel()
	cli, fixture := acctest.NewWorkspace(t), filepath.Join("testdata", "state-v0")
	acctest.WriteFile(t, filepath.Join(cli.Dir, acctest.StateFileName), acctest.ReadFile(t, fixture, "state.json"))
	cli.Write(t, acctest.NewService(t, simulator.Config{}).Provider()+acctest.ReadFile(t, fixture, "main.tf"))

	plan := cli.RunJSON(t, nil, "plan", "-refresh=false", "-out="+planFileName)
	acctest.AssertEqual(t, "actions", fmt.Sprint(plan.Actions),
		"map[beam_dataflow_job.imported:update beam_flex_template_job.updating:update]")
	acctest.AssertContains(t, plan.Output, `\"updating\" has a launch in progress`)

	saved := acctest.Decode[tfjson.Plan](t, cli.Run(t, "show", "-json", planFileName))
	stored, decoded := cli.ReadState(t), saved.PriorState.Values.RootModule.Resources
	acctest.AssertEqual(t, "resources", len(decoded), 5)
	for _, resource := range decoded {
		for name, expected := range stored[resource.Address].Attributes {
			if actual, kept := resource.AttributeValues[name]; !kept || !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s.%s: actual %v, expected %v", resource.Address, name, actual, expected)
			}
		}
	}
}
