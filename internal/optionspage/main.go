// Command optionspage writes the documentation templates that derive from the option table, for `make docs`: the flag
// index, and a reference page for each resource and data source that has pipeline options.
//
// Usage: optionspage SCHEMA_JSON TEMPLATE_DIRECTORY
package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/options"
)

// schemaPlaceholder is the part of a page's template that the attribute reference replaces.
const schemaPlaceholder = "{{ .SchemaMarkdown | trimspace }}"

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: optionspage SCHEMA_JSON TEMPLATE_DIRECTORY")
	}
	if err := writeTemplates(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func writeTemplates(schemaPath, directory string) error {
	content, err := os.ReadFile(schemaPath)
	if err != nil {
		return err
	}
	var schemas tfjson.ProviderSchemas
	if err := json.Unmarshal(content, &schemas); err != nil {
		return err
	}
	provider := schemas.Schemas["beam"]
	errs := []error{os.WriteFile(filepath.Join(directory, "guides", "options.md.tmpl"), []byte(renderFlagIndex()), 0o600)}
	for name, kind := range map[string]options.Kind{"beam_pipeline_options": options.Program, "beam_template_launch": options.Flex} {
		reference := renderReference(provider.DataSourceSchemas[name].Block, kind)
		errs = append(errs, writeReference(filepath.Join(directory, "data-sources"), name, reference))
	}
	for _, kind := range options.ListResourceKinds() {
		reference := renderReference(provider.ResourceSchemas[kind.Resource()].Block, kind)
		errs = append(errs, writeReference(filepath.Join(directory, "resources"), kind.Resource(), reference))
	}
	return errors.Join(errs...)
}

// writeReference writes the template of typeName into directory. It starts from the type's own template, if there is
// one, and else from the directory's shared template.
func writeReference(directory, typeName, reference string) error {
	path := filepath.Join(directory, strings.TrimPrefix(typeName, "beam_")+".md.tmpl")
	template, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		template, err = os.ReadFile(directory + ".md.tmpl")
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(directory, 0o750); err != nil {
		return err
	}
	escaped := strings.ReplaceAll(strings.TrimSpace(reference), "{{", `{{"{{"}}`)
	return os.WriteFile(path, []byte(strings.Replace(string(template), schemaPlaceholder, escaped, 1)), 0o600)
}

func formatCode(words ...string) string {
	if len(words) == 0 {
		return "–"
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

func formatRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func formatTable(rows []string, headings ...string) string {
	return formatRow(headings...) + strings.Repeat("|---", len(headings)) + "|\n" + strings.Join(rows, "")
}
