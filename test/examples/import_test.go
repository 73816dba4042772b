//go:build unix

package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// exampleID is the placeholder ID in the import examples.
const exampleID = "2027-01-04_10_00_00-1234567890123456789"

// assertReimport removes address from state and imports it again, once with each import example.
func assertReimport(t *testing.T, e example, address string) {
	t.Helper()
	id := fmt.Sprint(e.GetResource(t, address).AttributeValues["id"])
	paths, _ := filepath.Glob(filepath.Join(e.source, "import*"))
	if len(paths) == 0 {
		t.Error("there is no import example")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if strings.Contains(path, "by-identity") {
				e.SkipBelowVersion(t, "1.12")
			}
			text := strings.ReplaceAll(acctest.ReadFile(t, path), exampleID, id)
			e.Run(t, "state", "rm", address)

			if filepath.Ext(path) == ".sh" {
				e.runBash(t, "-ec", text)
			} else {
				block := acctest.WriteFile(t, filepath.Join(e.Dir, "import.tf"), text)
				defer func() { acctest.RequireNoError(t, os.Remove(block)) }()
			}
			e.apply(t)

			acctest.AssertEqual[any](t, "ID", e.GetResource(t, address).AttributeValues["id"], id)
		})
	}
}
