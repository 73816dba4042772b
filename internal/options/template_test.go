package options_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
)

const cleanSpec = `{
  "image": "registry.example/orders", "sdkInfo": {"language": "JAVA"},
  "metadata": {"name": "Orders", "streaming": true, "parameters": [
    {"name": "input", "helpText": "Où lire.", "regexes": ["gs://.+"]},
    {"name": "suffix", "isOptional": true}
  ]}
}`

func parseTemplate(t *testing.T, content string) *options.Template {
	t.Helper()
	template, err := templates.Parse([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func TestParseTemplate_AcceptsEncodingVariants(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanSpec)
	if err != nil {
		t.Fatal(err)
	}
	rewritten := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanSpec) }
	for name, content := range map[string]string{
		"clean":         cleanSpec,
		"BOM and CRLF":  "\ufeff" + rewritten("\n", "\r\n"),
		"UTF-16":        utf16,
		"snake case":    rewritten("sdkInfo", "sdk_info", "helpText", "help_text", "isOptional", "is_optional"),
		"one regex":     rewritten(`["gs://.+"]`, `"gs://.+"`),
		"quoted truths": rewritten("true", `"True"`),
		"nulls":         rewritten(`"isOptional"`, `"regexes": null, "label": null, "isOptional"`, `"parameters": [`, `"parameters": [null, {},`),
		"unknown keys":  rewritten(`"image"`, `"category": {"name": 1}, "image"`),
	} {
		template := parseTemplate(t, content)
		actual := []string{fmt.Sprintln(template.Kind, template.SDK, template.Name, template.Streaming)}
		for _, parameter := range template.Parameters {
			actual = append(actual, fmt.Sprintln(parameter.Name, parameter.Optional, parameter.Regexes, parameter.Help))
		}
		expected := []string{"Flex template java Orders true\n", "input false [gs://.+] Où lire.\n", "suffix true [] \n"}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestParseTemplate_ErrorMessages(t *testing.T) {
	for content, expected := range map[string]string{
		" \n":                     "it is empty",
		"{\n\"image\": \"x\",\n}": "not valid JSON: line 3",
		`{"image": `:              "not valid JSON: line 1",
		`["image"]`:               "not a JSON object",
		`null`:                    "neither a classic template nor a Flex spec",
		`{"parameters": []}`:      "metadata file",
	} {
		if _, err := templates.Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gives %v, expected %q", content, err, expected)
		}
	}
}
