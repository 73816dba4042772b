package backend

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	maxScriptSize  = 4 << 20
	maxModuleCount = 1000
)

var (
	// importPattern captures the module after "from", if any, and the names after "import".
	importPattern = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^#;\n])+)`)
	// importedNamePattern captures one name of an import statement, and skips a comment.
	importedNamePattern = regexp.MustCompile(`#.*|([\w.]+)(?:\s+as\s+\w+)?`)
	// mainBlockPattern matches the block that an import does not run.
	mainBlockPattern = regexp.MustCompile(`(?m)^if __name__ *== *["']__main__["'] *:.*\n(?:(?:[ \t#].*|\r?)(?:\n|\z))*`)
)

// CheckScript checks the flags that a Python program defines in its entry point and in the local modules that this
// imports. It skips a file that cannot be read, which the same apply may create.
func CheckScript(desired *options.Resolved) []diagnostic.Diagnostic {
	if desired.Kind != options.Program || desired.SDK() != options.Python || desired.IsUnknown(options.Command) || desired.IsUnknown(options.WorkingDirectory) {
		return nil
	}
	directory, command := desired.Text(options.WorkingDirectory), desired.Items(options.Command)
	reader := moduleReader{sources: map[string]string{}}
	for _, path := range filepath.SplitList(cmp.Or(desired.Entries(options.Environment)["PYTHONPATH"], os.Getenv("PYTHONPATH"))) {
		reader.searchPath = append(reader.searchPath, resolvePath(directory, path))
	}
	for i, word := range command {
		if word == "-m" && i+1 < len(command) {
			reader.searchPath = slices.Insert(reader.searchPath, 0, directory)
			reader.readModule(reader.searchPath, command[i+1], true)
			reader.readModule(reader.searchPath, command[i+1]+".__main__", true)
			break
		}
		if strings.HasSuffix(word, ".py") && !strings.HasPrefix(word, "-") {
			script := resolvePath(directory, word)
			reader.searchPath = slices.Insert(reader.searchPath, 0, filepath.Dir(script))
			reader.readFile(script, true)
			break
		}
	}
	return desired.CheckScript(reader.sources)
}

func resolvePath(directory, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

// moduleReader follows import statements without running Python.
type moduleReader struct {
	searchPath []string
	// sources maps the path of each file that has been read to its text.
	sources map[string]string
}

// readModule reads the module with a dotted name, and the packages that contain it.
func (r *moduleReader) readModule(directories []string, name string, isMain bool) {
	for _, path := range directories {
		for part := range strings.SplitSeq(name, ".") {
			path = filepath.Join(path, part)
			r.readFile(filepath.Join(path, "__init__.py"), false)
		}
		r.readFile(path+".py", isMain)
	}
}

func (r *moduleReader) readFile(path string, isMain bool) {
	if _, isRead := r.sources[path]; isRead || len(r.sources) >= maxModuleCount {
		return
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptSize {
		return
	}
	source, _ := os.ReadFile(path) // an unreadable file defines no flags
	if !isMain {
		source = mainBlockPattern.ReplaceAll(source, nil)
	}
	r.sources[path] = string(source)
	for _, statement := range importPattern.FindAllStringSubmatch(r.sources[path], -1) {
		directories, parent := r.searchPath, strings.TrimLeft(statement[1], ".")
		if level := len(statement[1]) - len(parent); level > 0 {
			directories = []string{filepath.Join(path, strings.Repeat("../", level))}
		}
		if parent != "" {
			r.readModule(directories, parent, false)
		}
		for _, name := range importedNamePattern.FindAllStringSubmatch(statement[2], -1) {
			if name[1] != "" {
				r.readModule(directories, parent+"."+name[1], false)
			}
		}
	}
}
