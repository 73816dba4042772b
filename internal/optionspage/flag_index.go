package main

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
)

//go:embed introduction.md
var introduction string

// renderFlagIndex returns the guide that lists every option and flag.
func renderFlagIndex() string {
	var page strings.Builder
	page.WriteString(introduction)
	reserved := options.Filter(options.All, func(option *options.Option) bool { return option.Presence == options.Reserved })
	topLevel := options.Filter(options.All, func(option *options.Option) bool {
		return option.IsPipelineOption() && option.Type != options.Group && option.On(options.DataflowKinds) && !option.IsNested()
	})
	page.WriteString("\n## Top-level attributes\n\n" + formatOptionTable(topLevel))
	for _, group := range options.All {
		if group.Type == options.Group && group.IsPipelineOption() {
			page.WriteString("\n## " + formatCode(group.Name) + "\n\n" + group.Help + "\n\n" + formatOptionTable(group.Members))
		}
	}
	page.WriteString("\n## Checked names without an attribute\n\n" + formatRawOnlyTable())
	page.WriteString("\n## Options that a job resource rejects\n\n" + formatReservedTable(reserved))
	page.WriteString("\n## Flags that are not checked\n\n" + formatExcludedTable())
	return page.String()
}

func formatOptionTable(entries []*options.Option) string {
	rows := options.MapSlice(entries, func(option *options.Option) string {
		return formatRow(formatCode(option.Name), formatFlagCells(option), formatResources(option))
	})
	slices.Sort(rows)
	return formatTable(rows, "Attribute", "Java", "Python", "Go", "Resources")
}

// formatRawOnlyTable has one row for each raw list, SDK and rule.
func formatRawOnlyTable() string {
	names := map[[2]string][]string{}
	for _, option := range options.All {
		if option.Presence != options.RawOnly {
			continue
		}
		list, value := "`additional_pipeline_options`, Python", cmp.Or(option.Rule.Expect, typeDescriptions[option.Type])
		if option.Item != nil {
			list = "`additional_experiments` or `dataflow_service_options`"
		} else if option.Java.Name != "" {
			list = "`additional_pipeline_options`, Java"
		}
		if option.Python.Switches != nil || option.Item != nil && option.Item.Name == "" {
			value = "none"
		}
		names[[2]string{list, value}] = append(names[[2]string{list, value}], option.Name)
	}
	var rows []string
	for key, group := range names {
		rows = append(rows, formatRow(key[0], key[1], formatCode(group...)))
	}
	slices.Sort(rows)
	return formatTable(rows, "List", "Value", "Names")
}

var typeDescriptions = map[options.Type]string{options.String: "any text", options.Bool: "`true` or `false`", options.Map: "a JSON object"}

func formatReservedTable(entries []*options.Option) string {
	rows := options.MapSlice(entries, func(option *options.Option) string { return formatRow(formatFlagCells(option), option.Help) })
	return formatTable(rows, "Java", "Python", "Go", "Reason")
}

func formatExcludedTable() string {
	rows := options.MapSlice(slices.Sorted(maps.Keys(options.ExcludedFlags)), func(reason string) string {
		return formatRow(formatCode(options.ExcludedFlags[reason]...), reason)
	})
	return formatTable(rows, "Flags", "Reason")
}

// formatFlagCells returns one cell for each SDK.
func formatFlagCells(option *options.Option) string {
	var cells []string
	for _, sdk := range options.SDKs {
		spellings := option.Spellings(sdk)
		for _, alias := range option.Flag(sdk).Aliases {
			if !slices.Contains(spellings, "--"+alias) {
				spellings = append(spellings, "--"+alias)
			}
		}
		cells = append(cells, formatCode(spellings...))
	}
	return strings.Join(cells, " | ")
}

var kindLabels = map[options.Kind]string{options.Classic: "classic", options.Flex: "Flex", options.Program: "program"}

func formatResources(option *options.Option) string {
	var names []string
	for _, kind := range options.Kinds {
		if !option.On(kind) {
			continue
		}
		name := kindLabels[kind]
		if option.ViaPipelineOptions(kind) {
			name += "†"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
