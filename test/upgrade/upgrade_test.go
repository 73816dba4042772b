//go:build unix

package upgrade_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	fixtureDirectory = "testdata/v0"
	// recordedRoot is the path of fixtureDirectory during the recording, which abspath wrote into the state.
	recordedRoot = "/tmp/recording"
)

// listRecordings returns the directories that hold a state, relative to fixtureDirectory.
func listRecordings(t *testing.T) (directories []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(fixtureDirectory), ".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "state.json" {
			directories = append(directories, filepath.Dir(path))
		}
		return err
	})
	if err != nil || len(directories) == 0 {
		t.Fatalf("found %d recordings in %s: %v", len(directories), fixtureDirectory, err)
	}
	return directories
}

// restoreRecording returns a workspace with a recording's configuration and state, and a simulator with its jobs.
func restoreRecording(t *testing.T, directory string) (acctest.Workspace, *acctest.Service) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, os.DirFS(fixtureDirectory))
	}
	// The programs fail, so that running one fails the test.
	for _, name := range []string{"python3", "wordcount"} {
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte("#!/bin/sh\nexit 1\n"), 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}

	// The recorded snapshot requests omit ttl or location.
	service := acctest.NewService(t, simulator.Config{Objects: os.DirFS(filepath.Join(root, "templates")), AcceptSnapshotDefaults: true})
	cli := acctest.NewWorkspace(t)
	cli.Dir = filepath.Join(root, directory)
	cli.Env = append(cli.Env, "PATH="+root+":"+os.Getenv("PATH"), "TF_VAR_simulator="+service.URL)
	cli.Env = append(cli.Env, service.GetProviderEnvironment()...)
	state := strings.ReplaceAll(service.ReplayRecording(t, cli.Dir), recordedRoot, root)
	acctest.WriteFile(t, filepath.Join(cli.Dir, acctest.StateFileName), state)
	cli.Run(t, "init")
	return cli, service
}

func TestUpgrade_FirstPlanIsEmpty(t *testing.T) {
	t.Parallel()
	for _, directory := range listRecordings(t) {
		t.Run(directory, func(t *testing.T) {
			t.Parallel()
			cli, service := restoreRecording(t, directory)
			writeCount, snapshotCount := service.CountWrites(), len(service.Snapshots())

			cli.Run(t, "plan", "-detailed-exitcode", "-refresh=false")
			cli.ExpectEmptyPlan(t)

			service.ExpectWrites(t, writeCount)
			acctest.AssertEqual(t, "snapshot count", len(service.Snapshots()), snapshotCount)
		})
	}
}
