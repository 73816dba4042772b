package promise_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const subnetwork = "regions/us-central1/subnetworks/etl"

func TestExternalUpdate_IsDrift(t *testing.T) {
	for name, edit := range map[string]func(*simulator.ExternalLaunch){
		"removed parameter":  func(launch *simulator.ExternalLaunch) { delete(launch.Parameters, "version") },
		"added parameter":    func(launch *simulator.ExternalLaunch) { launch.Parameters["filter"] = "none" },
		"changed parameter":  func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "9" },
		"removed subnetwork": func(launch *simulator.ExternalLaunch) { launch.Environment.Subnetwork = "" },
		"added machine type": func(launch *simulator.ExternalLaunch) { launch.Environment.MachineType = "n2-standard-8" },
		"another template": func(launch *simulator.ExternalLaunch) {
			launch.Template, launch.Labels = "gs://example-bucket/other", nil
		},
	} {
		launchAndEdit := func(f *fixture, policy config) config {
			f.Sim.PutTemplate("gs://example-bucket/other", simulator.Template{
				Flex: f.kind.isFlex, Streaming: true, NoMetadata: true, Revision: "other",
			})
			desired := f.buildStreaming(version1, config{"subnetwork": subnetwork}, policy)
			f.Apply(desired)
			f.updateExternally(edit)
			return desired
		}
		runKinds(t, name+"/revert", simulator.Config{}, func(f *fixture) {
			desired := launchAndEdit(f, nil)
			// The drift must survive a refresh that is saved to state.
			f.State = f.RequireAction(desired, protocol.ActionUpdate).Prior
			f.Apply(desired)
			f.ExpectJobs("updated updated *running")
			job := f.Sim.GetNewestJob()
			acctest.AssertEqual(f, "launch", []any{job.Parameters, job.Environment.Subnetwork, job.Template},
				[]any{map[string]string{"version": "1"}, subnetwork, f.kind.streaming})
		})
		runKinds(t, name+"/keep", simulator.Config{}, func(f *fixture) {
			f.Apply(launchAndEdit(f, config{"on_external_update": "keep"}))
			f.ExpectJobs("updated *running")
		})
	}
}

func TestImport_LaunchKeepsProtectedOptions(t *testing.T) {
	const account, key = "etl@example-project.iam.gserviceaccount.com",
		"projects/example-project/locations/us-central1/keyRings/ring/cryptoKeys/key"
	importJob := func(f *fixture, environment simulator.Environment) {
		id, err := f.Sim.LaunchExternalJob(simulator.ExternalLaunch{
			Project: acctest.Project, Name: "orders", Template: f.kind.streaming, Environment: environment,
		})
		if err != nil {
			f.Fatal(err)
		}
		time.Sleep(time.Minute)
		f.Import(id)
	}
	for attribute, test := range map[string]struct {
		environment  simulator.Environment
		value, unset any
	}{
		"service_account_email":   {simulator.Environment{ServiceAccountEmail: account}, account, ""},
		"ip_configuration":        {simulator.Environment{IpConfiguration: "WORKER_IP_PRIVATE"}, "WORKER_IP_PRIVATE", ""},
		"network":                 {simulator.Environment{Network: "etl"}, "etl", ""},
		"subnetwork":              {simulator.Environment{Subnetwork: subnetwork}, subnetwork, ""},
		"kms_key_name":            {simulator.Environment{KmsKeyName: key, TempLocation: tempLocation}, key, ""},
		"enable_streaming_engine": {simulator.Environment{EnableStreamingEngine: true}, true, false},
	} {
		for name, value := range map[string]any{"set": test.value, "unset": test.unset} {
			runKinds(t, attribute+"/"+name, simulator.Config{}, func(f *fixture) {
				importJob(f, test.environment)
				f.ExpectPlanError(f.buildStreaming(version2), attribute)
				f.Apply(f.buildStreaming())
				f.ExpectPlanError(f.buildStreaming(version2), attribute)
				f.ForceReplace = true
				f.ExpectPlanError(f.buildStreaming(), attribute)
				f.ExpectJobs("*running")

				f.Apply(f.buildStreaming(version2, sharedBucket, config{attribute: value}))
				acctest.AssertEqual(f, "version", f.Sim.GetNewestJob().Parameters["version"], "2")
			})
		}
	}
	runKinds(t, "other option", simulator.Config{}, func(f *fixture) {
		importJob(f, simulator.Environment{MachineType: "n2-standard-8"})
		f.Apply(f.buildStreaming())
		f.RequireAction(f.buildStreaming(version2), protocol.ActionUpdate, "will lose options", "machine_type")
	})
}

func TestScaling_TemplateLimitIsNotDrift(t *testing.T) {
	for name, switches := range map[string]simulator.Config{
		"effective values": {}, "omitted values": {ScalingOmittedUntilUpdate: true}, "update resets": {UpdateResetsInFlight: true},
	} {
		for spelling, scaling := range map[string]config{
			"none": nil, "attribute": {"min_workers": 2}, "experiment": {"additional_experiments": []any{"min_num_workers=2"}},
		} {
			runKind(t, flex, name+"/"+spelling, switches, func(f *fixture) {
				f.Sim.PutTemplate(flex.streaming, simulator.Template{
					Flex: true, Streaming: true, NoMetadata: true, DefaultEnvironment: &simulator.Environment{MaxWorkers: 5},
				})
				for _, triggers := range []string{"1", "2"} {
					f.Apply(f.buildStreaming(engine, scaling, config{"triggers": object{"build": triggers}}))
					acctest.AssertEqual(f, "max workers", f.Sim.GetNewestJob().MaxWorkers, 5)
				}
			})
		}
	}
	runKind(t, flex, "changed since launch", simulator.Config{}, func(f *fixture) {
		f.Sim.PutTemplate(flex.streaming, simulator.Template{
			Flex: true, Streaming: true, NoMetadata: true, DefaultEnvironment: &simulator.Environment{MaxWorkers: 5},
		})
		f.Apply(f.buildStreaming(engine))
		f.Sim.ScaleJob(f.Sim.GetNewestJob().ID, 50)
		f.Apply(f.buildStreaming(engine))
		acctest.AssertEqual(f, "max workers", f.Sim.GetNewestJob().MaxWorkers, 5)
	})
}

func TestLabels_ChangeOnQueuedStreamingJobIsUpdate(t *testing.T) {
	for _, reportsBatch := range []bool{false, true} {
		runKind(t, flex, fmt.Sprint("reports batch ", reportsBatch), simulator.Config{QueuedReportsBatch: reportsBatch}, func(f *fixture) {
			f.Sim.ScriptNextJob(simulator.Script{SlowStart: time.Minute})
			f.Apply(f.buildStreaming(noWait))
			f.Apply(f.buildStreaming(noWait, config{"labels": object{"team": "data"}}))
			f.ExpectJobs("updated *running")
			acctest.AssertEqual(f, "label", f.Sim.GetNewestJob().Labels["team"], "data")
		})
	}
}

func TestImport_VerifiesCopiedHashLabel(t *testing.T) {
	setVersion := func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "9" }
	importNewestJob := func(f *fixture) { f.Import(f.Sim.GetNewestJob().ID) }
	runKinds(t, "update with another parameter", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(version1))
		f.updateExternally(setVersion)
		importNewestJob(f)
		f.Apply(f.buildStreaming(version1))
		f.ExpectJobs("updated updated *running")
		acctest.AssertEqual(f, "version", f.Sim.GetNewestJob().Parameters["version"], "1")
	})
	runKinds(t, "new job with another parameter", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(version1))
		original := f.Sim.GetNewestJob()
		f.Sim.SetState(original.ID, "CANCELLED")
		clone := simulator.ExternalLaunch{
			Project: acctest.Project, Name: original.Name, Template: original.Template, Labels: original.Labels, Parameters: original.Parameters,
		}
		setVersion(&clone)
		if _, err := f.Sim.LaunchExternalJob(clone); err != nil {
			f.Fatal(err)
		}
		time.Sleep(time.Minute)
		importNewestJob(f)
		f.Apply(f.buildStreaming(version1))
		f.ExpectJobs("cancelled updated *running")
		acctest.AssertEqual(f, "version", f.Sim.GetNewestJob().Parameters["version"], "1")
	})

	// An import reads no parameter of a job with write-only values, so only the replaced jobs show a difference.
	secret := config{"secret_parameters_wo": object{"password": "example-password"}, "secret_parameters_wo_version": 1}
	for name, test := range map[string]struct {
		edit            func(*simulator.ExternalLaunch)
		purgesFirstJob  bool
		expectedWarning []string
	}{
		"same parameters":   {func(*simulator.ExternalLaunch) {}, false, nil},
		"another parameter": {setVersion, false, []string{"is assumed to match", "parameters"}},
		"purged first job":  {func(*simulator.ExternalLaunch) {}, true, []string{"is assumed to match", "parameters"}},
	} {
		runKinds(t, "write-only values/"+name, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildStreaming(version1, secret))
			firstID := f.Sim.GetNewestJob().ID
			f.updateExternally(test.edit)
			f.updateExternally(func(*simulator.ExternalLaunch) {})
			if test.purgesFirstJob {
				f.Sim.PurgeJob(firstID)
			}
			importedID := f.Sim.GetNewestJob().ID
			importNewestJob(f)
			plan := f.RequireAction(f.buildStreaming(version1, secret), protocol.ActionUpdate, test.expectedWarning...)
			if test.expectedWarning == nil {
				acctest.AssertEqual(f, "warnings", f.Warnings, "")
			}
			f.ApplyPlan(f.Context(), plan)
			acctest.AssertEqual(f, "job in state", f.State.GetString("job_id"), importedID)
		})
	}
}

func TestExternalUpdate_IsDriftAfterPrivateStateIsDiscarded(t *testing.T) {
	runKinds(t, "copied labels", simulator.Config{}, func(f *fixture) {
		desired := f.buildStreaming(version1)
		f.Apply(desired)
		f.updateExternally(func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "9" })
		// The failed replacement of a tainted resource stores the update's job without the earlier private state.
		f.State.Tainted = true
		plan := f.RequireAction(desired, protocol.ActionReplace)
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpStop, Status: http.StatusForbidden})
		f.ExpectApplyError(plan)
		f.Sim.ClearFaults()
		f.State.Tainted = false

		f.Apply(desired)

		f.ExpectJobs("updated updated *running")
		acctest.AssertEqual(f, "version", f.Sim.GetNewestJob().Parameters["version"], "1")
	})
}
