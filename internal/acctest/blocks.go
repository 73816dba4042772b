package acctest

import (
	"fmt"
	"strings"
)

// TemplateAttribute names the attribute that holds the template's path, by resource type.
var TemplateAttribute = map[string]string{"beam_dataflow_job": "template_gcs_path", "beam_flex_template_job": "container_spec_gcs_path"}

// FormatBlock returns an HCL block with two labels, such as a resource or a data source.
func FormatBlock(keyword, typeName, label string, lines ...string) string {
	return fmt.Sprintf("%s %q %q {\n  %s\n}\n", keyword, typeName, label, strings.Join(lines, "\n  "))
}

// FormatTemplateJob returns a resource block that launches template, with label as the job name.
func FormatTemplateJob(resourceType, label, template string, lines ...string) string {
	required := []string{fmt.Sprintf("name = %q", label), fmt.Sprintf("%s = %q", TemplateAttribute[resourceType], template)}
	return FormatBlock("resource", resourceType, label, append(required, lines...)...)
}
