package options

import (
	"fmt"
	"testing"
)

// BenchmarkResolve_LargeCollections shows whether the time for each list, set and map attribute is linear in its length.
func BenchmarkResolve_LargeCollections(b *testing.B) {
	for _, option := range ListOptions(Program) {
		if option.Type != List && option.Type != Set && option.Type != Map {
			continue
		}
		for _, length := range []int{1000, 10000} {
			items, entries := make([]any, length), map[string]any{}
			for i := range items {
				items[i] = fmt.Sprintf("item%d=value", i)
				entries[fmt.Sprint("key", i)] = fmt.Sprint("value", i)
			}
			config := Config{Command: []any{"python", "main.py"}, Runner: DataflowRunner, option.Name: items}
			if option.Type == Map {
				config[option.Name] = entries
			}
			b.Run(fmt.Sprint(option.Name, "/", length), func(b *testing.B) {
				for b.Loop() {
					Resolve(Program, config).Validate()
					config.FindLikelySecrets()
				}
			})
		}
	}
}

func TestValidate_LimitsElementCount(t *testing.T) {
	for length, expectedErrorCount := range map[int]int{maxElementCount: 0, maxElementCount + 1: 2} {
		items, entries := make([]any, length), map[string]any{}
		for i := range items {
			items[i], entries[fmt.Sprint("key", i)] = fmt.Sprint("argument", i), "value"
		}
		findings := Resolve(Program, Config{Language: "go", Command: items, Triggers: entries}).Validate()
		if len(findings) != expectedErrorCount ||
			expectedErrorCount > 0 && (findings[0].Attribute != Command || findings[1].Summary != "Too many elements") {
			t.Errorf("%d elements give %v, expected %d errors", length, findings, expectedErrorCount)
		}
	}
}
