package options_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
)

// summarizeTemplateFindings checks a configuration, given as JSON, and marks each warning with a question mark.
func summarizeTemplateFindings(t *testing.T, template *options.Template, attributes string) string {
	t.Helper()
	config := options.Config{options.TemplatePath: "gs://example-bucket/t", options.ContainerSpecPath: "gs://example-bucket/t"}
	if err := json.Unmarshal([]byte("{"+attributes+"}"), &config); err != nil {
		t.Fatal(err)
	}
	var alias []string
	for _, finding := range options.Resolve(template.Kind, config).CheckTemplate(template) {
		alias = append(alias, strings.TrimSpace(finding.Summary+" "+finding.Key)+map[bool]string{true: "?"}[finding.Warning])
	}
	return strings.Join(alias, "; ")
}

func TestCheckTemplate_Findings(t *testing.T) {
	const metadata = `{"parameters": [{"name": "inputTopic", "isOptional": true}, {"name": "id", "isOptional": true},
		{"name": "format", "defaultValue": "csv"}, {"name": "schema", "parentName": "format"}]}`
	flex := parseTemplate(t, `{"image": "i", "sdkInfo": {"language": "JAVA"}, "metadata": `+metadata+`}`)
	withoutSDK := parseTemplate(t, `{"image": "i", "metadata": {"streaming": true, "parameters": [{"name": "tempLocation"}]}}`)
	const built = `{"type": "JOB_TYPE_BATCH", "steps": [], "environment": {"userAgent": {"name": "Apache Beam SDK for Java"}}}`
	bare, classic := parseTemplate(t, built), parseTemplate(t, built)
	if err := templates.AddMetadata(classic, []byte(metadata)); err != nil {
		t.Fatal(err)
	}
	const temp = `"temp_location": "gs://example-bucket/tmp"`
	for _, c := range []struct {
		template             *options.Template
		attributes, expected string
	}{
		{flex, ``, ""},
		{flex, `"parameters": {"input_topic": "a"}`, "Misspelt parameter input_topic"},
		{flex, `"parameters": {"InputTopic": "a"}`, "Misspelt parameter InputTopic"},
		{flex, `"parameters": {"inputTopic": "a", "inputTopic2": "b"}`, "Undeclared parameter inputTopic2?"},
		{flex, `"parameters": {"ip": "a"}`, "Undeclared parameter ip?"},
		{flex, `"parameters": {"streaming": "true"}`, "Option cannot be a parameter streaming"},
		{flex, `"sdk": "python"`, "Wrong sdk"},
		{flex, `"min_workers": 2`, "Streaming Engine may be off?"},
		{classic, `"parameters": {"autoscaling_algorithm": "NONE"}`, "Option cannot be a parameter autoscaling_algorithm"},
		{bare, `"parameters": {"autoscaling_algorithm": "NONE", "other": "a"}`, "Option cannot be a parameter autoscaling_algorithm?"},
		{classic, `"min_workers": 2`, "Option has no effect?"},
		{withoutSDK, ``, "Missing parameter"},
		{withoutSDK, temp, ""},
		{withoutSDK, temp + `, "worker_disk_type": "pd-ssd"`, "Missing sdk"},
		{withoutSDK, temp + `, "wait_until": "done"`, "A streaming job is never done"},
	} {
		if actual := summarizeTemplateFindings(t, c.template, c.attributes); actual != c.expected {
			t.Errorf("a %s with {%s} gives %q, expected %q", c.template.Kind, c.attributes, actual, c.expected)
		}
	}
}

func TestCheckTemplate_PatternMatchesTheWholeValue(t *testing.T) {
	for _, pattern := range []string{`a|ab`, `a.*?`, `^a|b$`, `(?i)A+`, `[^\n]+`, `b*`, `(a|ab)(c|bcd)?`} {
		template := parseTemplate(t,
			fmt.Sprintf(`{"image": "i", "metadata": {"parameters": [{"name": "p", "regexes": [".*|(?s).*", %q]}]}}`, pattern))
		for _, value := range []string{"a", "b", "ab", "aa", "ba", "abcd", "a\nb", "a\n"} {
			rejected := summarizeTemplateFindings(t, template, fmt.Sprintf(`"parameters": {"p": %q}`, value)) != ""
			if rejected == regexp.MustCompile(`^(?:`+pattern+`)$`).MatchString(value) {
				t.Errorf("%s with %q: refused = %v", pattern, value, rejected)
			}
		}
	}
}
