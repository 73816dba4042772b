//go:build unix

package program

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func init() {
	helperPrograms["ignore-sigterm"] = func() {
		signal.Ignore(syscall.SIGTERM)
		hang()
	}
	helperPrograms["leave-child"] = func() { startOrphanChild(&syscall.SysProcAttr{}) }
	helperPrograms["leave-daemon"] = func() { startOrphanChild(&syscall.SysProcAttr{Setsid: true}) }
	helperPrograms["provider"] = func() {
		spec := newHelperSpec("ignore-sigterm")
		spec.OnLine = func(line string) {
			fmt.Println(line)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		process, err := Start(spec)
		if err != nil {
			panic(err)
		}
		<-process.Done()
	}
}

// startOrphanChild starts a child that holds stderr open, and prints its ID.
func startOrphanChild(attributes *syscall.SysProcAttr) {
	child := &exec.Cmd{Path: getExecutablePath(), Env: []string{helperVariable + "=hang"}, Stderr: os.Stderr, SysProcAttr: attributes}
	if err := child.Start(); err != nil {
		panic(err)
	}
	fmt.Println(child.Process.Pid)
}

// startForPID starts a helper program and returns the process ID that it prints.
func startForPID(t *testing.T, helperName string) (*Process, int) {
	t.Helper()
	lines := make(chan string, 100)
	spec := newHelperSpec(helperName)
	spec.OnLine = func(line string) { lines <- line }
	process := startProcess(t, spec)
	pid, err := strconv.Atoi(<-lines)
	if err != nil {
		t.Fatal(err)
	}
	return process, pid
}

func isRunning(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func TestStop_EndsProgram(t *testing.T) {
	t.Parallel()
	for helperName, expected := range map[string]string{"hang": "signal: terminated", "ignore-sigterm": "signal: killed"} {
		process, pid := startForPID(t, helperName)

		process.Stop()
		process.Stop()

		assertExitError(t, process, expected)
		if isRunning(pid) {
			t.Errorf("%s still runs", helperName)
		}
	}
}

func TestProcess_StopsOrphanedChild(t *testing.T) {
	t.Parallel()
	process, child := startForPID(t, "leave-child")

	assertExitError(t, process, "<nil>")
	if isRunning(child) {
		t.Error("the child still runs")
	}
}

func TestProcess_DoesNotWaitForDaemon(t *testing.T) {
	t.Parallel()
	process, daemon := startForPID(t, "leave-daemon")

	assertExitError(t, process, "<nil>")
	if !isRunning(daemon) {
		t.Fatal("Done waited for the daemon to end")
	}
	if err := syscall.Kill(daemon, syscall.SIGKILL); err != nil {
		t.Error(err)
	}
}

func TestProcess_ExitsWhenProviderIsKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a parent-death signal")
	}
	t.Parallel()
	provider, program := startForPID(t, "provider")

	assertExitError(t, provider, "signal: killed")
	for deadline := time.Now().Add(10 * time.Second); isRunning(program); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatal("the program outlived the provider")
		}
	}
}

// Not parallel: a fork in another test would hold a script open for writing, which stops it from running.
func TestStart_ReportsUnexecutableFile(t *testing.T) {
	for expected, file := range map[string]struct {
		content string
		mode    os.FileMode
	}{
		"not executable: permission denied": {"#!/bin/sh\n", 0o600},
		"script with no #! line":            {"echo\n", 0o700},
		"interpreter was not found":         {"#!/no/such/shell\n", 0o700},
	} {
		path := filepath.Join(t.TempDir(), "script")
		if err := os.WriteFile(path, []byte(file.content), file.mode); err != nil {
			t.Fatal(err)
		}
		assertStartError(t, Spec{Command: []string{path}}, expected)
	}
	assertStartError(t, Spec{Command: []string{getExecutablePath(), strings.Repeat("x", 8<<20)}}, "argument list too long")
}
