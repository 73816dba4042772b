package actions_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) { os.Exit(acctest.RunWithTemporaryCache(m)) }

type config = protocol.Config

const undeclaredStreaming = "gs://example-bucket/undeclared.json"

// fixture invokes actions on the job "orders".
type fixture struct {
	*protocol.Fixture
	// progress holds the messages of the last invocation.
	progress string
}

func runFixture(t *testing.T, name string, run func(f *fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		protocol.Simulate(t, "beam_dataflow_job", simulator.Config{StateDuration: time.Minute}, func(f *protocol.Fixture) {
			f.Sim.PutTemplate(acctest.ClassicBatch, simulator.Template{
				Parameters: []simulator.Parameter{{Name: "date", Optional: true, Regexes: []string{"[0-9-]+"}}},
			})
			f.Sim.PutTemplate(acctest.FlexStreaming, simulator.Template{
				Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: "date", Optional: true}},
			})
			f.Sim.PutTemplate(undeclaredStreaming, simulator.Template{Flex: true, Streaming: true, NoMetadata: true})
			run(&fixture{Fixture: f})
		})
	})
}

func (f *fixture) invoke(ctx context.Context, actionType string, attributes config) {
	all := config{"name": "orders"}
	maps.Copy(all, attributes)
	f.progress = strings.Join(f.InvokeAction(ctx, actionType, all), "\n")
}

// expectResult invokes an action and checks the states of all jobs. The action must fail if and only if errors are given.
func (f *fixture) expectResult(actionType string, attributes config, states string, errors ...string) {
	f.Helper()
	f.invoke(f.Context(), actionType, attributes)
	acctest.AssertEqual(f, "job states", strings.Join(f.Sim.ListJobStates(), " "), states)
	acctest.AssertEqual(f, "the action failed: "+f.Errors, f.Errors != "", errors != nil)
	acctest.AssertContains(f, f.Errors, errors...)
}

func (f *fixture) launchJob(template string, script simulator.Script) string {
	id, err := f.Sim.LaunchExternalJob(simulator.ExternalLaunch{
		Project: protocol.Project, Region: protocol.Region, Name: "orders", Template: template, StreamingEngine: template != acctest.ClassicBatch,
	})
	if err != nil {
		f.Fatal(err)
	}
	f.Sim.ScriptJob(id, script)
	return id
}

func TestStopJob(t *testing.T) {
	const stop = "beam_stop_job"
	cancel, forceCancel := config{"mode": " Cancel"}, config{"mode": "force_cancel"}
	runFixture(t, "drains a starting job", func(f *fixture) {
		id := f.launchJob(acctest.FlexStreaming, simulator.Script{})
		f.expectResult(stop, nil, "DRAINED")
		acctest.AssertContains(f, f.progress, `job "orders": stopping; job `+id+" is draining; ", " left", "job "+id+" is drained")

		f.expectResult(stop, nil, "DRAINED")
		acctest.AssertContains(f, f.Warnings, "Nothing was stopped")
	})
	runFixture(t, "cancels a batch job only on request", func(f *fixture) {
		f.launchJob(acctest.ClassicBatch, simulator.Script{HoldRun: true})
		f.Sim.RunPendingEvents()
		f.expectResult(stop, nil, "RUNNING", "batch job cannot be drained", `mode = "cancel"`)
		f.expectResult(stop, cancel, "CANCELLED")
	})
	runFixture(t, "escalates", func(f *fixture) {
		f.launchJob(acctest.ClassicStreaming, simulator.Script{HoldDrain: true, HoldCancel: true})
		f.Sim.RunPendingEvents()
		f.expectResult(stop, forceCancel, "RUNNING", "The job is running", "cancelling for 30 minutes")
		f.expectResult(stop, nil, "DRAINING", `still draining: timeout = "1h" expired`)
		f.expectResult(stop, config{"mode": "cancel", "timeout": "10m"}, "CANCELLING", `timeout = "10m" expired`, "force_cancel")
		f.expectResult(stop, forceCancel, "CANCELLING", "HTTP 400", "cancelling for 30 minutes")

		time.Sleep(30 * time.Minute)
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpStop, After: true, Times: 1})
		f.expectResult(stop, forceCancel, "CANCELLED")
		acctest.AssertContains(f, f.Warnings, "A force cancel can leave worker VMs", `Job "orders" may have left worker VMs`)
	})
	runFixture(t, "invalid input", func(f *fixture) {
		f.expectResult(stop, nil, "", `No job is named "orders" in project example-project, region us-central1`)
		f.launchJob(acctest.ClassicStreaming, simulator.Script{})
		f.Sim.RunPendingEvents()
		f.expectResult(stop, config{"region": "europe-west1"}, "RUNNING", "region europe-west1")
		f.expectResult(stop, config{"name": " "}, "RUNNING", "name")
		f.expectResult(stop, config{"mode": "kill"}, "RUNNING", "mode must be one of drain, cancel, force_cancel")
		f.expectResult(stop, config{"timeout": "soon"}, "RUNNING", "timeout must be")
	})
}

func TestSnapshotJob(t *testing.T) {
	const snapshot = "beam_snapshot_job"
	runFixture(t, "prints the ID", func(f *fixture) {
		f.launchJob(acctest.ClassicStreaming, simulator.Script{})
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpSnapshot, After: true, Times: 1})

		f.expectResult(snapshot, config{"ttl": "2d", "snapshot_sources": true, "description": "before maintenance"}, "RUNNING")

		taken := f.Sim.Snapshots()[0]
		acctest.AssertEqual(f, "snapshot", []any{len(f.Sim.Snapshots()), taken.TTL, taken.Sources, taken.Description},
			[]any{1, 48 * time.Hour, true, "before maintenance"})
		acctest.AssertContains(f, f.progress, "taking a snapshot", "snapshot "+taken.ID+" is READY")
	})
	runFixture(t, "fails", func(f *fixture) {
		f.launchJob(acctest.ClassicStreaming, simulator.Script{FailSnapshot: "The source does not support snapshots."})
		f.expectResult(snapshot, nil, "RUNNING", `Unable to snapshot job "orders"`, "does not support snapshots")
		f.expectResult(snapshot, config{"ttl": "31d"}, "RUNNING", "ttl must be")
	})
}

func TestResumeJob(t *testing.T) {
	const resume = "beam_resume_job"
	runFixture(t, "continues a paused run", func(f *fixture) {
		f.Sim.AddScript(simulator.Script{WorkerError: "The table is locked."})
		run := config{"template_gcs_path": acctest.ClassicBatch, "additional_experiments": []any{"pause_on_failure"}}
		f.expectResult(runTemplate, run, "PAUSED", "is paused", "The table is locked.", resume)

		f.expectResult(resume, nil, "RUNNING")
		f.expectResult(resume, nil, "RUNNING")
		acctest.AssertContains(f, f.Warnings, "is not paused")

		f.expectResult(runTemplate, run, "DONE")
	})
	runFixture(t, "rejects a terminated job", func(f *fixture) {
		f.Sim.SetState(f.launchJob(acctest.ClassicBatch, simulator.Script{}), "FAILED")
		f.expectResult(resume, nil, "FAILED", "only a paused job can be resumed")
	})
}

const runTemplate = "beam_run_template"

func TestRunTemplate_RunsOncePerInvocation(t *testing.T) {
	for attribute, template := range map[string]string{
		"template_gcs_path": acctest.ClassicBatch, "container_spec_gcs_path": acctest.FlexBatch,
	} {
		run := config{attribute: template, "parameters": config{"date": "2026-01-31"}, "max_workers": 7}
		runFixture(t, attribute+"/two invocations", func(f *fixture) {
			f.expectResult(runTemplate, run, "DONE")
			job := f.Sim.Jobs()[0]
			acctest.AssertEqual(f, "launch", []any{job.Parameters["date"], job.MaxWorkers}, []any{"2026-01-31", int64(7)})
			acctest.AssertContains(f, f.progress, "waiting for the job", "job "+job.ID+" is done")
			f.expectResult(runTemplate, run, "DONE DONE")
		})
		for name, fault := range map[string]simulator.Fault{
			"lost response": {After: true, Drop: true}, "error after launch": {After: true}, "lost request": {Drop: true},
		} {
			runFixture(t, attribute+"/"+name, func(f *fixture) {
				fault.Op, fault.Times = simulator.OpLaunch, 1
				f.Sim.InjectFault(fault)
				f.expectResult(runTemplate, run, "DONE")
			})
		}
		runFixture(t, attribute+"/interrupt", func(f *fixture) {
			f.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Delay: time.Hour, Times: 1})
			ctx, cancel := context.WithCancel(f.Context())
			time.AfterFunc(time.Second, cancel)
			f.invoke(ctx, runTemplate, run)
			acctest.AssertContains(f, f.Errors, "interrupted")
			time.Sleep(time.Hour)

			f.expectResult(runTemplate, run, "DONE")
			acctest.AssertContains(f, f.Warnings, "no new job was launched")
		})
	}
}

func TestRunTemplate_Waits(t *testing.T) {
	runFixture(t, "until running", func(f *fixture) {
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch, "wait_until": "running"}, "RUNNING")
	})
	runFixture(t, "until the timeout", func(f *fixture) {
		f.Sim.AddScript(simulator.Script{HoldRun: true})
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch, "timeout": "10m"}, "RUNNING", `timeout = "10m" expired`,
			"was not stopped")
		f.Sim.ReleaseJob("")
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch, "timeout": "1h"}, "DONE")
	})
	runFixture(t, "until a failure", func(f *fixture) {
		f.Sim.AddScript(simulator.Script{FailRun: "No files matched.", Times: 1})
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch}, "FAILED", "No files matched.")
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch}, "FAILED DONE")
	})
}

func TestRunTemplate_RejectsInvalidLaunch(t *testing.T) {
	runFixture(t, "at plan", func(f *fixture) {
		for expected, attributes := range map[string]config{
			"classic-streaming is a streaming template":   {"template_gcs_path": acctest.ClassicStreaming},
			"flex-streaming.json is a streaming template": {"container_spec_gcs_path": acctest.FlexStreaming},
			"Missing template":                            nil,
			"[0-9-]+":                                     {"template_gcs_path": acctest.ClassicBatch, "parameters": config{"date": "yesterday"}},
			"wait_until must be one of done, running":     {"template_gcs_path": acctest.ClassicBatch, "wait_until": "submitted"},
		} {
			f.expectResult(runTemplate, attributes, "", expected)
		}
	})
	runFixture(t, "template that is unknown at plan", func(f *fixture) {
		driver := f.NewDriver()
		acctest.AssertEqual(f, "the plan succeeds", driver.PlanAction(runTemplate, config{
			"name": "orders", "template_gcs_path": options.Unknown{},
		}), true)
		driver.InvokeAction(f.Context(), runTemplate, config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming})
		acctest.AssertContains(f, fmt.Sprint(driver.Errors), "is a streaming template")
		acctest.AssertEqual(f, "job count", len(f.Sim.Jobs()), 0)
	})
	runFixture(t, "spec that does not declare its type", func(f *fixture) {
		f.expectResult(runTemplate, config{"container_spec_gcs_path": undeclaredStreaming}, "CANCELLED", "launched a streaming job",
			"It was cancelled")
	})
	runFixture(t, "name of an active job", func(f *fixture) {
		f.launchJob(acctest.ClassicStreaming, simulator.Script{})
		f.Sim.RunPendingEvents()
		f.expectResult(runTemplate, config{"template_gcs_path": acctest.ClassicBatch}, "RUNNING", `already has the name "orders"`)
		acctest.AssertEqual(f, "suggests an import", strings.Contains(f.Errors, "import"), false)
	})
	runFixture(t, "error that quotes a password", func(f *fixture) {
		const password = "example-password"
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, Status: http.StatusBadRequest, Message: "Invalid value " + password})
		f.expectResult(runTemplate, config{"container_spec_gcs_path": acctest.FlexBatch, "parameters": config{"password": password}}, "",
			"Invalid value")
		acctest.AssertEqual(f, "quotes the password", strings.Contains(f.Errors, password), false)
	})
}
