package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

func newCommand(spec Spec) (*exec.Cmd, error) {
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		return nil, errors.New("the command is empty")
	}
	dir, err := resolveWorkingDirectory(spec.Dir)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Dir: dir}
	cmd.Env = slices.DeleteFunc(cmd.Environ(), isPluginHandshake)
	searchPath := os.Getenv("PATH")
	for name, value := range spec.Env {
		cmd.Env = append(cmd.Env, name+"="+value) // of two entries with one name, exec keeps the last
		if name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			searchPath = value
		}
	}
	cmd.Path, err = findExecutable(spec.Command[0], dir, searchPath)
	cmd.Args = append([]string{cmd.Path}, spec.Command[1:]...)
	return cmd, err
}

func resolveWorkingDirectory(dir string) (string, error) {
	info, err := os.Stat(filepath.Clean(dir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the working directory %q does not exist", dir)
	case err != nil:
		return "", fmt.Errorf("the working directory cannot be used: %w", err)
	case !info.IsDir():
		return "", fmt.Errorf("the working directory %q is not a directory", dir)
	}
	return filepath.Abs(dir)
}

// findExecutable is exec.LookPath with the program's working directory and PATH instead of the provider's.
func findExecutable(name, dir, searchPath string) (string, error) {
	if filepath.Base(name) == name {
		for _, entry := range filepath.SplitList(searchPath) {
			if path, err := exec.LookPath(ResolvePath(dir, filepath.Join(entry, name))); err == nil {
				return path, nil
			}
		}
		return "", fmt.Errorf("%q was not found in PATH; for a file in the working directory, write %q", name, "./"+name)
	}

	absolutePath := ResolvePath(dir, name)
	path, err := exec.LookPath(absolutePath)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%q was not found: there is no file %s", name, absolutePath)
	case err != nil:
		return "", fmt.Errorf("%q is not executable: %w", name, errors.Unwrap(err))
	}
	return path, nil
}

// ResolvePath returns path as a program with the working directory dir sees it.
func ResolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// isPluginHandshake reports whether Terraform set the environment entry NAME=VALUE for the provider alone.
func isPluginHandshake(entry string) bool {
	return strings.HasPrefix(entry, "TF_PLUGIN_MAGIC_COOKIE=") || strings.HasPrefix(entry, "PLUGIN_")
}

func wrapStartError(name string, err error) error {
	switch {
	case errors.Is(err, syscall.E2BIG):
		return fmt.Errorf("%q cannot start: %w; pass large values in a file", name, syscall.E2BIG)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%q is not executable: it is built for another platform, or is a script with no #! line", name)
	case errors.Is(err, fs.ErrNotExist):
		// findExecutable found the file, so the missing file is its interpreter.
		return fmt.Errorf("%q cannot start: its interpreter was not found; check its #! line", name)
	case errors.Is(err, syscall.EINVAL):
		return fmt.Errorf("%q cannot start: %w; check its arguments for a NUL character", name, syscall.EINVAL)
	}
	return fmt.Errorf("%q cannot start: %w", name, err)
}
