package backend

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestCheckScript_FollowsImports(t *testing.T) {
	const (
		parser = "parser = argparse.ArgumentParser()\nparser.parse_known_args()\n"
		flag   = "parser.add_argument('--labels_path')\n"
	)
	type files = map[string]string
	for name, test := range map[string]struct {
		arguments []any
		files     files
		// expected is the file that the error names, or "" for no error.
		expected string
	}{
		"script":           {[]any{"main.py"}, files{"main.py": parser + flag}, "main.py"},
		"import":           {[]any{"main.py"}, files{"main.py": "import os, flags as f\r\n" + parser, "flags.py": "import main\n" + flag}, "flags.py"},
		"from":             {[]any{"src/main.py"}, files{"src/main.py": "from etl import (\n a, # b\n flags,\n)", "src/etl/flags.py": parser + flag}, "flags.py"},
		"package":          {[]any{"main.py"}, files{"main.py": "import etl.io", "etl/__init__.py": parser + flag}, "__init__.py"},
		"relative":         {[]any{"-m", "etl.jobs.run"}, files{"etl/jobs/run.py": "from ..flags import *", "etl/flags.py": parser + flag}, "flags.py"},
		"main module":      {[]any{"-m", "etl"}, files{"etl/__main__.py": "from . import flags", "etl/flags.py": parser + flag}, "flags.py"},
		"PYTHONPATH":       {[]any{"main.py"}, files{"main.py": "import flags", "lib/flags.py": parser + flag}, "flags.py"},
		"another parser":   {[]any{"main.py"}, files{"main.py": "import tool\n" + parser + flag, "tool.py": "ArgumentParser(allow_abbrev=False)"}, "main.py"},
		"not imported":     {[]any{"main.py"}, files{"main.py": parser, "flags.py": flag}, ""},
		"no abbreviations": {[]any{"main.py"}, files{"main.py": "import flags\nArgumentParser(allow_abbrev=False).parse_known_args()", "flags.py": flag}, ""},
		"options class":    {[]any{"main.py"}, files{"main.py": "import flags\n" + parser, "flags.py": "def _add_argparse_args(cls, parser):\n " + flag}, ""},
		"main block":       {[]any{"main.py"}, files{"main.py": "import tool\n" + parser, "tool.py": "if __name__ == '__main__':\n  a = 1\n\n  " + flag}, ""},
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
			options.WorkingDirectory: directory, options.Environment: map[string]any{"PYTHONPATH": "lib"},
		}))
		if test.expected == "" && len(actual) > 0 || test.expected != "" && (len(actual) != 1 || !strings.Contains(actual[0].Detail, test.expected+" defines --labels_path")) {
			t.Errorf("%s: actual %v, expected an error in %q", name, actual, test.expected)
		}
	}
}
