//go:build bench && linux

package bench_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// workspace is a CLI workspace with its own simulator.
type workspace struct {
	acctest.Workspace
	service *service
}

func newWorkspace(t *testing.T, mirrors ...string) workspace {
	t.Helper()
	return workspace{acctest.NewWorkspace(t, mirrors...), newService(t)}
}

// runOnBothCLIs runs a subtest for each CLI, which gets the CLI's name and a way to make its workspaces.
func runOnBothCLIs(t *testing.T, run func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace)) {
	for _, path := range []string{"terraform/bin/terraform", "opentofu/bin/tofu"} {
		cli := filepath.Base(path)
		t.Run(cli, func(t *testing.T) {
			run(t, cli, func(t *testing.T) workspace {
				w := newWorkspace(t)
				w.Path = filepath.Join(acctest.GetRepositoryRoot(), ".tools", path)
				w.Run(t, "init")
				if *baselineFlag != "" && *onlyFlag == baseline {
					w.installExecutable(t, *baselineFlag)
				}
				return w
			})
		})
	}
}

// clone returns a workspace with the simulator of w and a copy of its configuration and state.
func (w workspace) clone(t *testing.T) workspace {
	t.Helper()
	cloned := workspace{acctest.NewWorkspace(t), w.service}
	for _, file := range []string{"main.tf", stateFileName} {
		acctest.WriteFile(t, filepath.Join(cloned.Dir, file), acctest.ReadFile(t, w.Dir, file))
	}
	return cloned
}

// installExecutable makes w use the provider at path.
func (w workspace) installExecutable(t *testing.T, path string) {
	t.Helper()
	mirror := t.TempDir()
	target := acctest.GetPluginPath(mirror)
	if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Symlink(path, target)); err != nil {
		t.Fatal(err)
	}
	w.installMirror(t, mirror)
}

func (w workspace) installBuild(t *testing.T, packageDirectory, flag string) {
	t.Helper()
	mirror := t.TempDir()
	if err := acctest.BuildProvider(packageDirectory, mirror, flag); err != nil {
		t.Fatal(err)
	}
	w.installMirror(t, mirror)
}

func (w workspace) installMirror(t *testing.T, mirror string) {
	t.Helper()
	w.remove(t, ".terraform")
	w.remove(t, ".terraform.lock.hcl")
	w.Run(t, "init", "-plugin-dir="+mirror)
}

func (w workspace) remove(t *testing.T, file string) {
	t.Helper()
	if err := os.RemoveAll(filepath.Join(w.Dir, file)); err != nil {
		t.Fatal(err)
	}
}

// removeState deletes the state file without stopping any job.
func (w workspace) removeState(t *testing.T) {
	t.Helper()
	w.remove(t, stateFileName)
}

// sample is one measured command.
type sample struct {
	usage
	traffic
	output string
}

// measure runs the CLI with latency enabled, and fails the test unless it succeeds and prints substring.
func (w workspace) measure(t *testing.T, substring string, args ...string) sample {
	t.Helper()
	var output bytes.Buffer
	command := w.Command(t, args...)
	command.Stdout, command.Stderr = &output, &output
	m := new(meter)
	w.service.meter.Store(m)
	defer w.service.meter.Store(nil)
	used, err := runWithUsage(command)
	if err != nil || !strings.Contains(output.String(), substring) {
		t.Fatalf("%s: expected success and %q, got error %v and:\n%s", strings.Join(args, " "), substring, err, &output)
	}
	return sample{used, m.getTotal(), output.String()}
}

func (w workspace) measureApply(t *testing.T, substring string) sample {
	t.Helper()
	return w.measure(t, substring, "apply", "-auto-approve")
}

func (w workspace) measureEmptyPlan(t *testing.T) sample {
	t.Helper()
	return w.measure(t, "No changes.", "plan", "-detailed-exitcode")
}

// canQuery is false for OpenTofu, which has no such command, and for programs, which have no list resource.
func (w workspace) canQuery(k kind) bool { return filepath.Base(w.Path) == "terraform" && k != program }

// measureQuery lists limit jobs of kind k, and fails the test if it finds fewer.
func (w workspace) measureQuery(t *testing.T, k kind, limit int) sample {
	t.Helper()
	acctest.WriteFile(t, filepath.Join(w.Dir, "main.tfquery.hcl"),
		fmt.Sprintf("list %q \"all\" {\n  provider = beam\n  limit    = %d\n}\n", k.resource, limit))
	run := w.measure(t, "list."+k.resource, "query")
	if found := strings.Count(run.output, "job_id="); found != limit {
		t.Fatalf("the query found %d jobs, expected %d:\n%s", found, limit, run.output)
	}
	return run
}

// keepIfRequested serves the workspaces, with latency on, until Ctrl-C.
func keepIfRequested(t *testing.T, workspaces ...workspace) {
	if !*keepFlag {
		return
	}
	interrupted, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	fmt.Printf("%s is kept until Ctrl-C. In another shell:\n\n", t.Name())
	for _, w := range workspaces {
		w.service.meter.Store(new(meter))
		fmt.Printf("    cd %s && export CHECKPOINT_DISABLE=1 %s && %s plan\n\n", w.Dir, strings.Join(w.Env, " "), w.Path)
	}
	fmt.Printf("To try another build there:\n\n"+
		"    make -C %s install PLUGIN_DIR=$PWD/build && rm .terraform.lock.hcl && %s init -plugin-dir=build\n\n",
		acctest.GetRepositoryRoot(), workspaces[0].Path)
	<-interrupted.Done()
}
