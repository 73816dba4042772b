//go:build unix

package programs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	python    = `sdk = "python"`
	batch     = python + "\n" + `runner = "dataflow"`
	streaming = batch + "\nstreaming = true"
)

// fakeProgram is a scripted program. Its resource label and its job name are both name.
type fakeProgram struct{ name, steps, directory string }

// newFakeProgram returns a program that runs the space-separated steps. The test fails if one of its processes
// outlives the test.
func newFakeProgram(t *testing.T, name, steps string) fakeProgram {
	t.Helper()
	f := fakeProgram{name, steps, t.TempDir()}
	t.Cleanup(func() {
		for _, run := range f.listRuns(t) {
			if isRunning(run.PID) {
				t.Errorf("a process of %s is still running after the test", name)
				_ = syscall.Kill(run.PID, syscall.SIGKILL)
			}
		}
	})
	return f
}

func (f fakeProgram) address() string { return "beam_pipeline_job." + f.name }

// formatUnnamedResource returns the program's resource block with lines added and no name attribute.
func (f fakeProgram) formatUnnamedResource(lines ...string) string {
	executable, _ := os.Executable()
	command := fmt.Sprintf("command = [%q, %q, %q, %q]", executable, fakeArgument, f.directory, f.steps)
	return acctest.FormatBlock("resource", "beam_pipeline_job", f.name, append([]string{command}, lines...)...)
}

func (f fakeProgram) formatResource(lines ...string) string {
	return f.formatUnnamedResource(append(lines, fmt.Sprintf("name = %q", f.name))...)
}

// listRuns returns the program's runs so far, oldest first.
func (f fakeProgram) listRuns(t *testing.T) []programRun {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(f.directory, "*.json"))
	runs := make([]programRun, len(paths))
	for i, path := range paths {
		runs[i] = acctest.Decode[programRun](t, acctest.ReadFile(t, path))
	}
	return runs
}

// requireRunCount fails the test unless the program has run count times, and returns the latest run.
func (f fakeProgram) requireRunCount(t *testing.T, count int) programRun {
	t.Helper()
	runs := f.listRuns(t)
	if len(runs) != count {
		t.Fatalf("%s ran %d times, expected %d", f.name, len(runs), count)
	}
	return runs[count-1]
}

func (f fakeProgram) waitForRuns(t *testing.T, count int) {
	t.Helper()
	acctest.WaitUntil(t, f.name+" to run", func() bool { return len(f.listRuns(t)) >= count })
}

func (f fakeProgram) resume(t *testing.T) {
	t.Helper()
	acctest.WriteFile(t, filepath.Join(f.directory, "resume"), "")
}

func launchExternalJob(t *testing.T, fixture *acctest.CLIFixture, name string) string {
	t.Helper()
	return fixture.Sim.StartExternalJob(t, simulator.ExternalLaunch{Region: acctest.Region, Name: name, StreamingEngine: true})
}

// readAttributes returns the attributes in state, by resource address.
func readAttributes(t *testing.T, fixture *acctest.CLIFixture) map[string]map[string]any {
	t.Helper()
	attributes := map[string]map[string]any{}
	for address, instance := range fixture.ReadState(t) {
		attributes[address] = instance.Attributes
	}
	return attributes
}

// toStrings converts a list attribute to strings.
func toStrings(list any) (texts []string) {
	items, _ := list.([]any)
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// isRunning reports whether the process exists and is not a zombie.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
