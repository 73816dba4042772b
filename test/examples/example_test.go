//go:build unix

package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var examplesDirectory = filepath.Join(acctest.GetRepositoryRoot(), "examples")

// example is a copy of one example directory, with a separate simulator.
type example struct {
	*acctest.CLIFixture
	// source is the original directory. bin is prepended to PATH.
	source, bin string
}

// copyExample copies an example without its import blocks. It adds the provider example to a snippet.
func copyExample(t *testing.T, directory string) example {
	t.Helper()
	e := example{
		acctest.NewCLIFixture(t, simulator.Config{Objects: os.DirFS(filepath.Join(examplesDirectory, "templates"))}),
		filepath.Join(examplesDirectory, directory), t.TempDir(),
	}
	root := t.TempDir()
	// The example has its own provider block, so it does not use the fixture's directory.
	e.Dir = filepath.Join(root, directory)
	acctest.RequireNoError(t, os.CopyFS(e.Dir, os.DirFS(e.source)))
	imports, _ := filepath.Glob(filepath.Join(e.Dir, "import-*.tf"))
	for _, path := range imports {
		acctest.RequireNoError(t, os.Remove(path))
	}
	if strings.Contains(directory, "/") {
		acctest.RequireNoError(t, os.CopyFS(e.Dir, os.DirFS(filepath.Join(examplesDirectory, "provider"))))
	}

	executable, err := os.Executable()
	acctest.RequireNoError(t, err)
	for link, target := range map[string]string{
		filepath.Join(root, "pipelines"): filepath.Join(examplesDirectory, "pipelines"),
		filepath.Join(root, "templates"): filepath.Join(examplesDirectory, "templates"),
		filepath.Join(e.bin, python):     executable, filepath.Join(e.bin, "terraform"): acctest.GetCLIPath(),
	} {
		acctest.RequireNoError(t, os.Symlink(target, link))
	}
	e.Env = append(e.Env, "PATH="+e.bin+":"+os.Getenv("PATH"))
	e.Env = append(e.Env, e.Sim.GetProviderEnvironment()...)
	e.Run(t, "init")
	return e
}

func (e example) apply(t *testing.T) {
	t.Helper()
	e.Run(t, "apply", "-auto-approve")
	e.ExpectEmptyPlan(t)
}

// runBash runs bash in the example's directory.
func (e example) runBash(t *testing.T, args ...string) string {
	t.Helper()
	return acctest.Program{Path: "bash", Dir: e.Dir, Env: e.Env}.Run(t, args...)
}

// launchExternalJob starts a streaming job that the example does not manage.
func (e example) launchExternalJob(t *testing.T, job simulator.ExternalLaunch) {
	t.Helper()
	job.Region, job.StreamingEngine = acctest.Region, true
	e.Sim.StartExternalJob(t, job)
}

// formatJobs returns every job as "NAME STATE", oldest first.
func (e example) formatJobs() (jobs []string) {
	for _, job := range e.Sim.Jobs() {
		jobs = append(jobs, job.Name+" "+acctest.FormatState(job))
	}
	return jobs
}
