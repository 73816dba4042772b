//go:build flink && linux

// Package flink_test runs the provider against a real Flink session cluster on loopback.
// The tests share one cluster and run one at a time. `make test-flink` installs what they need.
package flink_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/flink"
)

const (
	slotCount        = 3
	heartbeatTimeout = 20 * time.Second
	cacheTimeout     = time.Second
)

var (
	flinkHome   = os.Getenv("FLINK_HOME")
	counterJar  = filepath.Join(flinkHome, "counter.jar")
	flinkScript = filepath.Join(acctest.GetRepositoryRoot(), "tools", "flink.sh")

	// sharedCluster is nil until a test needs it.
	sharedCluster *cluster
)

func TestMain(m *testing.M) {
	acctest.Main(m, removeSharedCluster)
}

func removeSharedCluster() {
	if sharedCluster != nil {
		sharedCluster.killProcess("taskmanager")
		sharedCluster.killProcess("jobmanager")
		_ = os.RemoveAll(sharedCluster.directory) // a leftover temporary directory is harmless
		sharedCluster = nil
	}
}

type cluster struct {
	*flink.Client
	layout jarLayout
	// jarPath is the pipeline's jar for that layout.
	jarPath, directory string
	processes          map[string]*exec.Cmd
}

// getCluster returns the shared cluster with all its slots free. The test's jobs are cancelled after it.
// A change of layout replaces the cluster, so tests with the same layout are adjacent.
func getCluster(tb testing.TB, layout jarLayout) *cluster {
	tb.Helper()
	if sharedCluster == nil || sharedCluster.layout != layout {
		removeSharedCluster()
		sharedCluster = configureCluster(tb, layout)
	}
	c := sharedCluster
	c.startProcesses(tb)
	c.waitUntilFreeSlotCount(tb, slotCount)
	tb.Cleanup(func() {
		jobs, _ := c.ListJobs(context.Background()) // if a job survives, the next test fails
		for _, job := range jobs {
			_ = c.CancelJob(context.Background(), job.ID)
		}
	})
	return c
}

func configureCluster(tb testing.TB, layout jarLayout) *cluster {
	tb.Helper()
	if flinkHome == "" {
		tb.Fatal("FLINK_HOME is not set; run these tests with `make test-flink`")
	}
	directory, err := os.MkdirTemp("", "beam-flink-") //nolint:usetesting // outlives the test
	acctest.RequireNoError(tb, err)
	restPort := findFreePort(tb)
	acctest.Program{Path: flinkScript, Env: []string{
		fmt.Sprint("FLINK_SLOTS=", slotCount), fmt.Sprint("FLINK_HEARTBEAT_TIMEOUT_MS=", heartbeatTimeout.Milliseconds()),
		fmt.Sprint("FLINK_CACHE_TIMEOUT_MS=", cacheTimeout.Milliseconds()),
	}}.Run(tb, "configure", directory, restPort, findFreePort(tb))
	connector, err := flink.NewConnector(flink.Credentials{})
	acctest.RequireNoError(tb, err)
	jarPath := counterJar
	if layout == providedBeam {
		acctest.RequireNoError(tb, os.Mkdir(filepath.Join(directory, "lib"), 0o700))
		copyJar(tb, counterJar, filepath.Join(directory, "lib", "beam.jar"), func(name string) bool { return !isPipelineEntry(name) }, 0)
		jarPath = copyJar(tb, counterJar, filepath.Join(directory, "counter.jar"), isPipelineEntry, 0)
	}
	return &cluster{connector.NewClient("http://127.0.0.1:" + restPort), layout, jarPath, directory, map[string]*exec.Cmd{}}
}

// startProcesses starts the JobManager and the TaskManager, unless they are running.
func (c *cluster) startProcesses(tb testing.TB) {
	tb.Helper()
	for _, role := range []string{"jobmanager", "taskmanager"} {
		if c.processes[role] != nil {
			continue
		}
		log, err := os.Create(filepath.Join(c.directory, role+".log"))
		acctest.RequireNoError(tb, err)
		process := exec.Command("nice", "-n", "5", flinkScript, role, c.directory) //nolint:noctx // outlives the test
		process.Stdout, process.Stderr = log, log
		process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		acctest.RequireNoError(tb, process.Start())
		acctest.RequireNoError(tb, log.Close())
		c.processes[role] = process
	}
	acctest.WaitUntil(tb, "the JobManager responds", func() bool {
		_, err := c.GetOverview(tb.Context())
		return err == nil
	})
}

func (c *cluster) killProcess(role string) {
	if process := c.processes[role]; process != nil {
		_ = process.Process.Kill() // it may have exited
		_ = process.Wait()         // reports the signal
		delete(c.processes, role)
	}
}

// waitUntilFreeSlotCount waits until the cluster has expected slots, all of them free.
func (c *cluster) waitUntilFreeSlotCount(tb testing.TB, expected int) {
	tb.Helper()
	acctest.WaitUntil(tb, fmt.Sprintf("the cluster has %d slots, all free", expected), func() bool {
		overview, err := c.GetOverview(tb.Context())
		return err == nil && overview.SlotCount == expected && overview.FreeSlotCount == expected
	})
}

// listActiveJobIDs lists the jobs named name that have not terminated.
func (c *cluster) listActiveJobIDs(tb testing.TB, name string) (jobIDs []string) {
	tb.Helper()
	jobs, err := c.ListJobs(tb.Context())
	acctest.RequireNoError(tb, err)
	for _, job := range jobs {
		if job.Name == name && !job.State.IsTerminal() {
			jobIDs = append(jobIDs, job.ID)
		}
	}
	return jobIDs
}

func (c *cluster) waitUntilState(tb testing.TB, jobID string, expected flink.JobState) {
	tb.Helper()
	acctest.WaitUntil(tb, "job "+jobID+" is "+string(expected), func() bool {
		actual, _ := c.GetJobState(tb.Context(), jobID)
		return actual == expected
	})
}

func findFreePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	acctest.RequireNoError(tb, err)
	acctest.RequireNoError(tb, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port) //nolint:forcetypeassert // a TCP listener has a TCP address
}
