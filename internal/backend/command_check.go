package backend

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/program"
)

const maxScriptSize = 4 << 20

// CheckScript checks the flags that a Python program defines in its entry script. It skips a script that cannot be
// read, which the same apply may create.
func CheckScript(desired *options.Resolved) []diagnostic.Diagnostic {
	isPython := desired.Kind == options.Program && desired.SDK() == options.Python
	if !isPython || desired.IsUnknown(options.Command) || desired.IsUnknown(options.WorkingDirectory) {
		return nil
	}
	for _, candidate := range listScriptCandidates(desired) {
		path := program.ResolvePath(desired.Text(options.WorkingDirectory), candidate)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxScriptSize {
			source, _ := os.ReadFile(path) // an unreadable file defines no flags
			return desired.CheckScript(path, string(source))
		}
	}
	return nil
}

// listScriptCandidates returns the paths at which Python looks for the script or the -m module of command, in order.
func listScriptCandidates(desired *options.Resolved) (paths []string) {
	command := desired.Items(options.Command)
	for i, word := range command {
		if strings.HasSuffix(word, ".py") && !strings.HasPrefix(word, "-") {
			return []string{word}
		}
		if word == "-m" && i+1 < len(command) {
			searchPath := filepath.SplitList(cmp.Or(desired.Entries(options.Environment)["PYTHONPATH"], os.Getenv("PYTHONPATH")))
			for _, directory := range slices.Insert(searchPath, 0, ".") {
				module := filepath.Join(directory, strings.ReplaceAll(command[i+1], ".", "/"))
				paths = append(paths, filepath.Join(module, "__main__.py"), module+".py")
			}
			return paths
		}
	}
	return nil
}
