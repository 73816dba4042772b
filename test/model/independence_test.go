package model

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

var headingPattern = regexp.MustCompile(`(?m)^#+ `)

func TestLimits_AreDocumented(t *testing.T) {
	for _, documented := range documentedLimits {
		page, err := os.ReadFile(filepath.Join(acctest.GetRepositoryRoot(), documented.page))
		if err != nil {
			t.Fatal(err)
		}
		sections := headingPattern.Split(string(page), -1)
		index := slices.IndexFunc(sections, func(section string) bool { return strings.HasPrefix(section, documented.heading+"\n") })
		if index < 0 {
			t.Errorf("%s has no heading %q", documented.page, documented.heading)
		} else if !strings.Contains(sections[index], documented.quote) {
			t.Errorf("%q in %s does not contain %q; delete the exemption if the limit is gone",
				documented.heading, documented.page, documented.quote)
		}
	}
}

func TestOracle_ReadsOnlyJobsAndAttributes(t *testing.T) {
	paths, err := filepath.Glob("*_test.go")
	if err != nil || !slices.Contains(paths, "oracle_test.go") {
		t.Fatalf("test files %v: %v", paths, err)
	}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		isOracle := strings.HasPrefix(path, "oracle")
		for _, spec := range file.Imports {
			_, name, isInternal := strings.Cut(strings.Trim(spec.Path.Value, `"`), "/internal/")
			if isInternal && (name == "job" || name == "lifecycle" || isOracle && name != "simulator") {
				t.Errorf("%s imports %s", path, spec.Path.Value)
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			forbidden := []string{"Private", "Warnings", "Errors", "knownFaults", "exposure", "world", "resource"}
			if identifier, ok := node.(*ast.Ident); ok && isOracle && slices.Contains(forbidden, identifier.Name) {
				t.Errorf("%s refers to %s", path, identifier.Name)
			}
			return true
		})
	}
}
