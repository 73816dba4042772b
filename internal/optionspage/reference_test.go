package main

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestReference_GroupsBySubjectAndStatesEachEffectOnce(t *testing.T) {
	newAttribute := func(name string) *tfjson.SchemaAttribute {
		option := options.Lookup(options.Program, name)
		return &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true,
			Description: option.Description() + " " + option.Effect(options.Program)}
	}
	page := renderReference(&tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
		"network": newAttribute("network"), "machine_type": newAttribute("machine_type"),
		"job_id": {AttributeType: cty.String, Computed: true, Description: "The ID."},
		"spark": {Optional: true, Description: "Spark's options.", AttributeNestedType: &tfjson.SchemaNestedAttributeType{
			Attributes: map[string]*tfjson.SchemaAttribute{"checkpoint_dir": newAttribute("spark.checkpoint_dir")},
		}},
	}}, options.Program)

	rest := page
	for _, expected := range []string{
		"### Workers", "| `machine_type` |", "### Network and security", "| `network` |", "| `default` | update |",
		"### `spark`\n\nSpark's options.", "| `checkpoint_dir` | string | The checkpoint directory of a streaming job. | Java |",
		"### Read-only", "| `job_id` | string | The ID. |\n",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, expected); !found {
			t.Fatalf("the page lacks %q, or has it out of order:\n%s", expected, page)
		}
	}
	if count := strings.Count(page, options.Lookup(options.Program, "network").Effect(options.Program)); count != 1 {
		t.Errorf("the effect of an update appears %d times, expected 1", count)
	}
}
