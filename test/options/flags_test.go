package options_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var localRunner = map[string]string{"java": "--runner=DirectRunner", "python": "--runner=DirectRunner", "go": "--runner=prism"}

func TestPipelineOptions_RendersEveryOption(t *testing.T) {
	t.Parallel()
	service := acctest.NewService(t, simulator.Config{})
	step := resource.TestStep{Config: service.Provider()}
	for i, c := range append([]optionCase{{java: sendsNothing, python: sendsNothing, golang: sendsNothing}}, optionCases...) {
		for _, sdk := range sdks {
			flags := c.flags(sdk)
			if flags == "" {
				continue
			}
			if !strings.Contains(flags, "--runner=") {
				flags += " " + localRunner[sdk]
			}
			var expected []knownvalue.Check
			for _, flag := range splitFlags(flags) {
				expected = append(expected, knownvalue.StringExact("--"+flag))
			}
			name := fmt.Sprintf("%s_%s_%d", sdk, c.attribute(), i)
			step.Config += acctest.FormatBlock("data", "beam_pipeline_options", name, fmt.Sprintf("sdk = %q", sdk), c.config)
			step.ConfigStateChecks = append(step.ConfigStateChecks,
				statecheck.ExpectKnownValue("data.beam_pipeline_options."+name, tfjsonpath.New("args"), knownvalue.SetExact(expected)))
		}
	}
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{step}})
	if calls := service.Calls(); len(calls) > 0 {
		t.Errorf("spelling flags made %d calls", len(calls))
	}
}
