//go:build flink && linux

package flink_test

import (
	"fmt"
	"regexp"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// killPoint is a request of an apply, at which the CLI and the provider receive SIGKILL.
type killPoint struct {
	pattern       string
	afterResponse bool
}

func (w *counterWorkspace) applyUntilKilled(t *testing.T, proxy *recordingProxy, point killPoint) {
	t.Helper()
	w.Write(t, w.formatConfig(nil))
	command := w.Command(t, "apply", "-auto-approve")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	processID := make(chan int, 1)
	proxy.setBreakpoint(&breakpoint{regexp.MustCompile(point.pattern), point.afterResponse, func() {
		_ = syscall.Kill(-<-processID, syscall.SIGKILL)
	}})
	acctest.RequireNoError(t, command.Start())
	processID <- command.Process.Pid
	if err := command.Wait(); fmt.Sprint(err) != "signal: killed" {
		t.Fatalf("the apply did not reach %+v: %v", point, err)
	}
}

func TestKill_DuringCreate(t *testing.T) {
	for name, point := range map[string]killPoint{
		"after the upload": {"POST /jars/upload", true}, "during the run": {"POST .*/run", false}, "while waiting": {"GET .*/checkpoints", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := getCluster(t, providedBeam)
			otherJarIDs := c.listJarIDs(t, nil)
			w := newCounterWorkspace(t, c)
			w.attributes["on_delete"] = `"cancel"`
			w.applyUntilKilled(t, w.startRecordingProxy(t), point)
			w.UseEmptyCacheDirectory(t)
			w.applyAndVerify(t)
			w.destroyAndVerify(t)
			acctest.AssertEqual(t, "jars after the destroy", c.listJarIDs(t, otherJarIDs), nil)
		})
	}
}

func TestKill_BatchJobRunsOnce(t *testing.T) {
	w := newBatchWorkspace(t)
	w.applyUntilKilled(t, w.startRecordingProxy(t), killPoint{"POST .*/run", true})
	acctest.WaitUntil(t, "the job has finished", func() bool { return w.cluster.listActiveJobIDs(t, w.name) == nil })
	w.UseEmptyCacheDirectory(t)

	acctest.AssertContains(t, w.Apply(t, w.formatConfig(nil)), "continues from an earlier apply")

	acctest.AssertEqual(t, "record count", len(readRecords(t, w.outputPath)), 20)
	w.Run(t, "destroy", "-auto-approve")
}

func TestKill_DuringUpdate(t *testing.T) {
	w := newCounterWorkspace(t, getCluster(t, providedBeam))
	proxy := w.startRecordingProxy(t)
	w.applyAndVerify(t)

	for index, point := range []killPoint{{"POST .*/plan", true}, {"POST .*/stop", true}, {"POST .*/run", false}, {"POST .*/run", true}} {
		t.Logf("kill at %+v", point)
		w.parameters["release"] = fmt.Sprintf(`"v%d"`, index+2)
		w.applyUntilKilled(t, proxy, point)
		w.applyAndVerify(t)
	}

	t.Log("kill a bad release before its rollback, then apply another release")
	w.parameters["defect"] = `"THROWS"`
	w.applyUntilKilled(t, proxy, killPoint{"POST .*/run", true})
	w.parameters["defect"], w.parameters["release"] = "", `"fixed"`
	w.applyAndVerify(t)
	w.destroyAndVerify(t)
}
