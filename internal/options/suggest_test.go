package options

import (
	"fmt"
	"testing"
)

func TestFindClosestName(t *testing.T) {
	names := []string{"id", "inputTopic", "inputTopics", "output_table", "aabb"}
	for name, expected := range map[string]int{
		"ID": 0, "ip": -1, "input-topic": 1, "inptuTopic": 1, "inputTopisc": 1, "inputTopicss": 2, "nputTopi": 1, "putTopi": -1,
		"outputTabel": 3, "outputTabxy": 3, "outputTaxyz": -1, "abab": 4, "baba": -1, "é": -1,
	} {
		if actual := findClosestName(name, foldNames(names)); actual != expected {
			t.Errorf("findClosestName(%q) = %d, expected %d", name, actual, expected)
		}
	}
}

func BenchmarkCheckTemplate_UndeclaredParameters(b *testing.B) {
	for _, undeclaredCount := range []int{100, 1000, 10000} {
		template, parameters := &Template{Kind: Flex, SDK: Java, HasMetadata: true}, map[string]any{}
		for i := range 10000 {
			template.Parameters = append(template.Parameters, TemplateParameter{Name: fmt.Sprint("declared", i), Optional: true})
		}
		for i := range undeclaredCount {
			parameters[fmt.Sprint("missing", i)] = "value"
		}
		config := Resolve(Flex, Config{ContainerSpecPath: "gs://example-bucket/spec.json", Parameters: parameters})
		b.Run(fmt.Sprint(undeclaredCount), func(b *testing.B) {
			for b.Loop() {
				if count := len(config.CheckTemplate(template)); count != undeclaredCount {
					b.Fatalf("%d diagnostics, expected %d", count, undeclaredCount)
				}
			}
		})
	}
}
