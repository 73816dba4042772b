//go:build unix

package examples_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/provider"
)

// `make demo` and `make demo-flink` test the demos, `make test-flink` the Flink snippet, and `make peers` the examples
// that need hashicorp/google. The provider example is copied into every snippet's directory.
var testedDirectories = slices.Concat(slices.Collect(maps.Keys(appliedExamples)), slices.Collect(maps.Keys(listExamples)),
	slices.Collect(maps.Keys(actionExamples)),
	[]string{
		platformModule, releasesExample, regionMoveExample, "demo", "flink", "resources/beam_flink_job", "provider", "publish-flex-template",
		"nightly-batch",
	})

func TestExamples_AreAllTested(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"*/*.tf", "*/*/*.tf", "*/*/*.tfquery.hcl"} {
		paths, _ := filepath.Glob(filepath.Join(examplesDirectory, pattern))
		for _, path := range paths {
			if directory, _ := filepath.Rel(examplesDirectory, filepath.Dir(path)); !slices.Contains(testedDirectories, directory) {
				t.Errorf("no test runs %s", path)
			}
		}
	}
}

func TestExamples_CoverTheSchema(t *testing.T) {
	t.Parallel()
	schemas := acctest.Decode[tfjson.ProviderSchemas](t, acctest.NewWorkspace(t).Run(t, "providers", "schema", "-json"))
	schema := schemas.Schemas[provider.Address]
	for directory, types := range map[string]map[string]*tfjson.Schema{
		"resources/": schema.ResourceSchemas, "data-sources/": schema.DataSourceSchemas, "list-resources/": schema.ListResourceSchemas,
	} {
		for name := range types {
			if !slices.Contains(testedDirectories, directory+name) {
				t.Errorf("examples/%s%s is missing or untested", directory, name)
			}
		}
	}
	for name := range schema.ActionSchemas {
		if !slices.Contains(testedDirectories, "actions/"+name) {
			t.Errorf("examples/actions/%s is missing or untested", name)
		}
	}
}

func TestExamples_AreFormatted(t *testing.T) {
	t.Parallel()
	acctest.Program{Path: acctest.GetCLIPath(), Dir: examplesDirectory}.Run(t, "fmt", "-check", "-recursive")
}
