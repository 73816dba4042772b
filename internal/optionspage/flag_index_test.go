package main

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestFlagIndex_MapsFlagsToAttributes(t *testing.T) {
	text := renderFlagIndex()
	for _, expected := range []string{
		"| `max_workers` | `--maxNumWorkers` | `--max_num_workers` | `--max_num_workers` | classic, Flex, program |",
		"| `--workerDiskType` | `--worker_disk_type`, `--disk_type` | `--disk_type` | classic†, Flex†, program |",
		"| `setup_file` | – | `--setup_file` | – | program |",
		"| `min_workers` | `--dataflowServiceOptions=min_num_workers=VALUE` |",
		"\n| `--update` | `--update` | `--update` | ",
	} {
		if !strings.Contains(text, expected) {
			t.Errorf("the page lacks %q", expected)
		}
	}
}

func TestFlagIndex_ListsEveryOptionAndFlag(t *testing.T) {
	text := strings.TrimPrefix(renderFlagIndex(), introduction)
	for _, option := range options.All {
		hasRow := option.IsPipelineOption() && option.Type != options.Group && option.On(options.DataflowKinds)
		if count := strings.Count(text, "\n| `"+option.Name+"` |"); hasRow && count != 1 {
			t.Errorf("%s has %d rows, expected 1", option.Name, count)
		}
		for _, sdk := range options.SDKs {
			for _, name := range option.Flag(sdk).ListNames() {
				if !strings.Contains(text, "`--"+name+"`") && !strings.Contains(text, "`"+name+"`") {
					t.Errorf("the page lacks the %s flag %s", sdk, name)
				}
			}
		}
	}
}
