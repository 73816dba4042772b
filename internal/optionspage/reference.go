package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/terraform-provider-beam/internal/options"
)

// attributeRow is one attribute of a reference page, with its description split into columns.
type attributeRow struct {
	name, typeName, description, sdks, defaultValue string
	// change is the label of the attribute's change class, and effect is the sentence that describes a change.
	change, effect string
	order          int
}

// section is one table of a reference page.
type section struct {
	heading, introduction string
	rows                  []attributeRow
}

const (
	pipelineHeading  = "Pipeline"
	lifecycleHeading = "Lifecycle"
	readOnlyHeading  = "Read-only"
)

var changeLabels = map[options.ChangeClass]string{
	options.StateOnly: "none", options.InFlight: "in flight", options.Update: "update", options.Replace: "replace",
}

// renderReference returns the attributes of block as one table for each subject and each nested attribute.
func renderReference(block *tfjson.SchemaBlock, kind options.Kind) string {
	sections := listSections(block, kind)
	legend := findCommonEffects(sections)
	page := "## Attributes\n\n"
	if len(legend) > 0 {
		var rows []string
		for _, class := range slices.Sorted(maps.Keys(changeLabels)) {
			if label := changeLabels[class]; legend[label] != "" {
				rows = append(rows, formatRow(label, legend[label]))
			}
		}
		page += "The Change column gives the effect of changing an attribute, unless its description gives another.\n\n" +
			formatTable(rows, "Change", "Effect") + "\n"
	}
	for _, section := range sections {
		page += "### " + section.heading + "\n\n" + strings.TrimLeft(section.introduction+"\n\n", "\n") +
			formatAttributeTable(section.rows, legend) + "\n"
	}
	return page
}

// listSections returns the subjects in table order, then the nested attributes and blocks, then the read-only attributes.
func listSections(block *tfjson.SchemaBlock, kind options.Kind) []section {
	headings := []string{pipelineHeading}
	for _, option := range options.ListOptions(kind) {
		if option.Subject != "" && !slices.Contains(headings, option.Subject) {
			headings = append(headings, option.Subject)
		}
	}
	rowsByHeading := map[string][]attributeRow{}
	var nested []section
	for _, row := range listRows(block.Attributes, kind, "") {
		attribute := block.Attributes[row.name]
		if attribute.AttributeNestedType != nil && (attribute.Optional || attribute.Required) {
			nested = append(nested, listNestedSections(row.name, attribute.Description, attribute.AttributeNestedType.Attributes, kind)...)
			continue
		}
		option := cmp.Or(options.Lookup(kind, row.name), options.Lookup(options.Classic, row.name)) // beam_template_launch has both kinds
		heading := getHeading(attribute, option)
		rowsByHeading[heading] = append(rowsByHeading[heading], row)
	}
	for _, name := range slices.Sorted(maps.Keys(block.NestedBlocks)) {
		inner := block.NestedBlocks[name].Block
		introduction := strings.TrimSpace("A block, written without `=`. " + inner.Description)
		nested = append(nested, listNestedSections(name, introduction, inner.Attributes, kind)...)
	}
	var sections []section
	for _, heading := range append(headings, lifecycleHeading) {
		sections = append(sections, section{heading: heading, rows: rowsByHeading[heading]})
	}
	sections = slices.Concat(sections, nested, []section{{heading: readOnlyHeading, rows: rowsByHeading[readOnlyHeading]}})
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.rows) == 0 })
}

func getHeading(attribute *tfjson.SchemaAttribute, option *options.Option) string {
	switch {
	case !attribute.Optional && !attribute.Required:
		return readOnlyHeading
	case option == nil:
		return lifecycleHeading
	case option.Subject != "":
		return option.Subject
	case option.Change != options.StateOnly || option.Presence == options.WriteOnly || option.Name == options.Language ||
		option.Name == options.LaunchOptions:
		return pipelineHeading
	}
	return lifecycleHeading
}

func listNestedSections(path, introduction string, attributes map[string]*tfjson.SchemaAttribute, kind options.Kind) []section {
	sections := []section{{heading: formatCode(path), introduction: introduction, rows: listRows(attributes, kind, path+".")}}
	for _, row := range sections[0].rows {
		if inner := attributes[row.name].AttributeNestedType; inner != nil {
			sections = append(sections, listNestedSections(path+"."+row.name, "", inner.Attributes, kind)...)
		}
	}
	return sections
}

var (
	defaultPattern = regexp.MustCompile(` ?Default: (.*)\.$`)
	sdkPattern     = regexp.MustCompile(` ((?:Java|Python|Go)(?: and \w+)?) only\.$`)
)

// listRows returns the required attributes, then those of the option table in its order, then the others by name.
func listRows(attributes map[string]*tfjson.SchemaAttribute, kind options.Kind, prefix string) (rows []attributeRow) {
	for name, attribute := range attributes {
		row := attributeRow{name: name, typeName: formatType(attribute), description: attribute.Description, order: len(options.All)}
		if option := options.Lookup(kind, prefix+name); option != nil {
			row.order = slices.Index(options.All, option)
			if description, hasEffect := strings.CutSuffix(row.description, " "+option.Effect(kind)); hasEffect {
				row.description, row.effect, row.change = description, option.Effect(kind), changeLabels[option.Change]
			}
		}
		row.description, row.defaultValue = cutPattern(row.description, defaultPattern)
		row.description, row.sdks = cutPattern(row.description, sdkPattern)
		if attribute.Required {
			row.order, row.defaultValue = -1, "**required**"
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b attributeRow) int { return cmp.Or(a.order-b.order, strings.Compare(a.name, b.name)) })
	return rows
}

// cutPattern removes the match of pattern from text, and returns its first submatch.
func cutPattern(text string, pattern *regexp.Regexp) (rest, submatch string) {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return strings.TrimSuffix(text, match[0]), match[1]
	}
	return text, ""
}

func formatType(attribute *tfjson.SchemaAttribute) string {
	if nested := attribute.AttributeNestedType; nested != nil {
		return strings.TrimPrefix(string(nested.NestingMode)+" of object", "single of ")
	}
	name := attribute.AttributeType.FriendlyName()
	if attribute.AttributeType.IsCollectionType() && attribute.AttributeType.ElementType() == cty.String {
		name = strings.TrimSuffix(name, " of string")
	}
	if attribute.WriteOnly {
		name += ", write-only"
	}
	return name
}

// findCommonEffects returns the most frequent effect of each change label.
func findCommonEffects(sections []section) map[string]string {
	counts, common := map[string]int{}, map[string]string{}
	for _, section := range sections {
		for _, row := range section.rows {
			if counts[row.effect]++; row.effect != "" && (common[row.change] == "" || counts[row.effect] > counts[common[row.change]]) {
				common[row.change] = row.effect
			}
		}
	}
	return common
}

// formatAttributeTable omits each column that is empty in all rows.
func formatAttributeTable(rows []attributeRow, legend map[string]string) string {
	headings := []string{"Attribute", "Type", "Description", "SDKs", "Default", "Change"}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		if row.effect != legend[row.change] {
			row.description += " " + row.effect
		}
		if row.sdks == "" && slices.ContainsFunc(rows, func(other attributeRow) bool { return other.sdks != "" }) {
			row.sdks = "all"
		}
		cells[i] = []string{formatCode(row.name), row.typeName, cellEscaper.Replace(row.description), row.sdks, row.defaultValue, row.change}
	}
	selectColumns := func(row []string) (selected []string) {
		for column, cell := range row {
			if slices.ContainsFunc(cells, func(other []string) bool { return other[column] != "" }) {
				selected = append(selected, cell)
			}
		}
		return selected
	}
	lines := options.MapSlice(cells, func(row []string) string { return formatRow(selectColumns(row)...) })
	return formatTable(lines, selectColumns(headings)...)
}

var cellEscaper = strings.NewReplacer("|", `\|`, "\n", " ")
