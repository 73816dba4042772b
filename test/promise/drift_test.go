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
			f.sim.PutTemplate("gs://example-bucket/other", simulator.Template{Flex: f.kind.isFlex, Streaming: true, NoMetadata: true, Revision: "other"})
			desired := f.buildStreaming(version1, config{"subnetwork": subnetwork}, policy)
			f.apply(desired)
			f.updateExternally(edit)
			return desired
		}
		runKinds(t, name+"/revert", simulator.Config{}, func(f *fixture) {
			desired := launchAndEdit(f, nil)
			// The drift must survive a refresh that is saved to state.
			f.state = f.requirePlan(desired, protocol.ActionUpdate).Prior
			f.apply(desired)
			f.expectJobs("updated updated *running")
			job := f.getNewestJob()
			acctest.AssertEqual(f, "launch", []any{job.Parameters, job.Environment.Subnetwork, job.Template}, []any{map[string]string{"version": "1"}, subnetwork, f.kind.streaming})
		})
		runKinds(t, name+"/keep", simulator.Config{}, func(f *fixture) {
			f.apply(launchAndEdit(f, config{"on_external_update": "keep"}))
			f.expectJobs("updated *running")
		})
	}
}

func TestImport_LaunchKeepsProtectedOptions(t *testing.T) {
	const account, key = "etl@example-project.iam.gserviceaccount.com", "projects/example-project/locations/us-central1/keyRings/ring/cryptoKeys/key"
	importJob := func(f *fixture, environment simulator.Environment) {
		id, err := f.sim.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Name: "orders", Template: f.kind.streaming, Environment: environment})
		if err != nil {
			f.Fatal(err)
		}
		time.Sleep(time.Minute)
		f.state = f.newDriver().Import(id)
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
				f.expectPlanError(f.buildStreaming(version2), attribute)
				f.apply(f.buildStreaming())
				f.expectPlanError(f.buildStreaming(version2), attribute)
				f.forceReplace = true
				f.expectPlanError(f.buildStreaming(), attribute)
				f.expectJobs("*running")

				f.apply(f.buildStreaming(version2, sharedBucket, config{attribute: value}))
				acctest.AssertEqual(f, "version", f.getNewestJob().Parameters["version"], "2")
			})
		}
	}
	runKinds(t, "other option", simulator.Config{}, func(f *fixture) {
		importJob(f, simulator.Environment{MachineType: "n2-standard-8"})
		f.apply(f.buildStreaming())
		f.requirePlan(f.buildStreaming(version2), protocol.ActionUpdate, "will lose options", "machine_type")
	})
}

func TestScaling_TemplateLimitIsNotDrift(t *testing.T) {
	for name, switches := range map[string]simulator.Config{"effective values": {}, "omitted values": {ScalingOmittedUntilUpdate: true}, "update resets": {UpdateResetsInFlight: true}} {
		for spelling, scaling := range map[string]config{"none": nil, "attribute": {"min_workers": 2}, "experiment": {"additional_experiments": []any{"min_num_workers=2"}}} {
			runKind(t, flex, name+"/"+spelling, switches, func(f *fixture) {
				f.sim.PutTemplate(flex.streaming, simulator.Template{Flex: true, Streaming: true, NoMetadata: true, DefaultEnvironment: &simulator.Environment{MaxWorkers: 5}})
				for _, triggers := range []string{"1", "2"} {
					f.apply(f.buildStreaming(engine, scaling, config{"triggers": object{"build": triggers}}))
					acctest.AssertEqual(f, "max workers", f.getNewestJob().MaxWorkers, 5)
				}
			})
		}
	}
	runKind(t, flex, "changed since launch", simulator.Config{}, func(f *fixture) {
		f.sim.PutTemplate(flex.streaming, simulator.Template{Flex: true, Streaming: true, NoMetadata: true, DefaultEnvironment: &simulator.Environment{MaxWorkers: 5}})
		f.apply(f.buildStreaming(engine))
		f.sim.ScaleJob(f.getNewestJob().ID, 50)
		f.apply(f.buildStreaming(engine))
		acctest.AssertEqual(f, "max workers", f.getNewestJob().MaxWorkers, 5)
	})
}

func TestLabels_ChangeOnQueuedStreamingJobIsUpdate(t *testing.T) {
	for _, reportsBatch := range []bool{false, true} {
		runKind(t, flex, fmt.Sprint("reports batch ", reportsBatch), simulator.Config{QueuedReportsBatch: reportsBatch}, func(f *fixture) {
			f.scriptNextJob(simulator.Script{SlowStart: time.Minute})
			f.apply(f.buildStreaming(noWait))
			f.apply(f.buildStreaming(noWait, config{"labels": object{"team": "data"}}))
			f.expectJobs("updated *running")
			acctest.AssertEqual(f, "label", f.getNewestJob().Labels["team"], "data")
		})
	}
}

func TestImport_VerifiesCopiedHashLabel(t *testing.T) {
	setVersion := func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "9" }
	importNewestJob := func(f *fixture) { f.state = f.newDriver().Import(f.getNewestJob().ID) }
	runKinds(t, "update with another parameter", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(version1))
		f.updateExternally(setVersion)
		importNewestJob(f)
		f.apply(f.buildStreaming(version1))
		f.expectJobs("updated updated *running")
		acctest.AssertEqual(f, "version", f.getNewestJob().Parameters["version"], "1")
	})
	runKinds(t, "new job with another parameter", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(version1))
		original := f.getNewestJob()
		f.sim.SetState(original.ID, "CANCELLED")
		clone := simulator.ExternalLaunch{Project: acctest.Project, Name: original.Name, Template: original.Template, Labels: original.Labels, Parameters: original.Parameters}
		setVersion(&clone)
		if _, err := f.sim.LaunchExternalJob(clone); err != nil {
			f.Fatal(err)
		}
		time.Sleep(time.Minute)
		importNewestJob(f)
		f.apply(f.buildStreaming(version1))
		f.expectJobs("cancelled updated *running")
		acctest.AssertEqual(f, "version", f.getNewestJob().Parameters["version"], "1")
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
			f.apply(f.buildStreaming(version1, secret))
			firstID := f.getNewestJob().ID
			f.updateExternally(test.edit)
			f.updateExternally(func(*simulator.ExternalLaunch) {})
			if test.purgesFirstJob {
				f.sim.PurgeJob(firstID)
			}
			importedID := f.getNewestJob().ID
			importNewestJob(f)
			plan := f.requirePlan(f.buildStreaming(version1, secret), protocol.ActionUpdate, test.expectedWarning...)
			if test.expectedWarning == nil {
				acctest.AssertEqual(f, "warnings", f.warnings, "")
			}
			f.applyPlan(f.Context(), plan)
			acctest.AssertEqual(f, "job in state", f.state.GetString("job_id"), importedID)
		})
	}
}

func TestExternalUpdate_IsDriftAfterPrivateStateIsDiscarded(t *testing.T) {
	runKinds(t, "copied labels", simulator.Config{}, func(f *fixture) {
		desired := f.buildStreaming(version1)
		f.apply(desired)
		f.updateExternally(func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "9" })
		// The failed replacement of a tainted resource stores the update's job without the earlier private state.
		f.state.Tainted = true
		plan := f.requirePlan(desired, protocol.ActionReplace)
		f.sim.InjectFault(simulator.Fault{Op: simulator.OpStop, Status: http.StatusForbidden})
		f.expectApplyError(plan)
		f.sim.ClearFaults()
		f.state.Tainted = false

		f.apply(desired)

		f.expectJobs("updated updated *running")
		acctest.AssertEqual(f, "version", f.getNewestJob().Parameters["version"], "1")
	})
}
