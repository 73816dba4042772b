package backend

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestCheckScript_ReadsOnlyEntryScript(t *testing.T) {
	const (
		parser = "parser = argparse.ArgumentParser()\nparser.parse_known_args()\n"
		flag   = "parser.add_argument('--labels_path')\n"
		tool   = parser + "parser.add_argument('--project_id')\n"
	)
	type files = map[string]string
	for name, test := range map[string]struct {
		arguments []any
		files     files
		// expected is a part of the only error, or "" for no diagnostic.
		expected string
	}{
		"script":           {[]any{"main.py"}, files{"main.py": parser + flag}, "main.py defines --labels_path"},
		"module":           {[]any{"-m", "etl.jobs.run"}, files{"etl/jobs/run.py": parser + flag}, "run.py defines --labels_path"},
		"package":          {[]any{"-m", "etl"}, files{"etl/__main__.py": parser + flag}, "__main__.py defines --labels_path"},
		"PYTHONPATH":       {[]any{"-m", "etl"}, files{"lib/etl.py": parser + flag}, "etl.py defines --labels_path"},
		"shadowed module":  {[]any{"-m", "etl"}, files{"etl.py": parser, "lib/etl.py": parser + flag}, ""},
		"missing script":   {[]any{"main.py"}, files{"other.py": parser + flag}, ""},
		"imported module":  {[]any{"main.py"}, files{"main.py": "import tool\n" + parser, "tool.py": tool}, ""},
		"own --project_id": {[]any{"tool.py"}, files{"tool.py": tool}, "tool.py defines --project_id"},
		"--update_schema":  {[]any{"main.py"}, files{"main.py": parser + "parser.add_argument('--update_schema')"}, "provider's --update "},
		"--labels":         {[]any{"main.py"}, files{"main.py": parser + "parser.add_argument('--labels')"}, "main.py defines --labels,"},
		"options class":    {[]any{"main.py"}, files{"main.py": "def _add_argparse_args(cls, parser):\n " + flag}, ""},
	} {
		directory, tree := t.TempDir(), fstest.MapFS{}
		for path, source := range test.files {
			tree[path] = &fstest.MapFile{Data: []byte(source)}
		}
		if err := os.CopyFS(directory, tree); err != nil {
			t.Fatal(err)
		}
		actual := CheckScript(options.Resolve(options.Program, options.Config{
			options.Command: append([]any{"python3"}, test.arguments...), "sdk": "python", options.Runner: "dataflow",
			options.Project: "example-project", options.Streaming: true,
			options.WorkingDirectory: directory, options.Environment: map[string]any{"PYTHONPATH": "lib"},
		}))
		isExpectedError := len(actual) == 1 && !actual[0].Warning && strings.Contains(actual[0].Detail, test.expected)
		if len(actual) != min(1, len(test.expected)) || len(actual) > 0 && !isExpectedError {
			t.Errorf("%s: actual %v, expected an error with %q", name, actual, test.expected)
		}
	}
}
