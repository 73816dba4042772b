package platform_test

import (
	"context"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	firstKey       = "projects/example-project/locations/us-central1/keyRings/jobs/cryptoKeys/first"
	secondKey      = "projects/example-project/locations/us-central1/keyRings/jobs/cryptoKeys/second"
	tempLocation   = "gs://example-bucket/temp"
	smallMachine   = "n2-standard-2"
	largeMachine   = "n2-standard-8"
	serviceAccount = "workers@example-project.iam.gserviceaccount.com"
)

func (f *fixture) expectEffectiveOptions(expected any) {
	f.Helper()
	acctest.AssertEqual(f, "effective_options", f.State.GetValue("effective_options"), expected)
}

func TestDefaults_MergeWithResource(t *testing.T) {
	for name, c := range map[string]struct{ defaults, config, expected object }{
		"resource wins": {
			object{"machine_type": smallMachine, "max_workers": 5}, object{"machine_type": largeMachine},
			object{"machine_type": largeMachine, "max_workers": "5"},
		},
		"raw form wins": {
			object{"service_options": object{"network_tags": []any{"base"}, "enable_secure_boot": true}},
			object{"additional_experiments": []any{"use_network_tags=own"}},
			object{"service_options.network_tags": `["own"]`, "service_options.enable_secure_boot": "true"},
		},
		"empty value removes a default": {
			object{"network": "shared", "service_options": object{"enable_secure_boot": true, "network_tags": []any{"base"}}},
			object{"network": "", "service_options": object{"enable_secure_boot": false, "network_tags": []any{}}}, object{},
		},
		"maps merge by key": {
			object{"service_options": object{"secure_tags": object{"tagKeys/1": "tagValues/1", "tagKeys/2": "tagValues/2"}}},
			object{"service_options": object{"secure_tags": object{"tagKeys/2": "tagValues/9"}}},
			object{"service_options.secure_tags": `{"tagKeys/1":"tagValues/1","tagKeys/2":"tagValues/9"}`},
		},
		"zone overrides worker_region": {
			object{"worker_region": "us-east1"}, object{"zone": "us-central1-a"}, object{"worker_zone": "us-central1-a"},
		},
		"another network drops the subnetwork": {
			object{"network": "shared", "subnetwork": "jobs"}, object{"network": "own"}, object{"network": "own"},
		},
		"the same network keeps the subnetwork": {
			object{"network": "shared", "subnetwork": "jobs"}, object{"network": "shared"},
			object{"network": "shared", "subnetwork": "regions/us-central1/subnetworks/jobs"},
		},
		"Prime drops machine_type":      {object{"machine_type": smallMachine}, object{"enable_prime": true}, object{"enable_prime": "true"}},
		"max_workers drops num_workers": {object{"num_workers": 5}, object{"max_workers": 2}, object{"max_workers": "2"}},
		"template's type and SDK": {
			object{"service_options": object{"pause_on_failure": true, "use_multiple_sdk_containers": false, "enable_otel_defaults": true}}, nil,
			object{"service_options.enable_otel_defaults": "true"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.setDefaults(c.defaults)
				f.set(c.config)
				f.applyWithAction("launch")
				f.expectEffectiveOptions(c.expected)
			})
		})
	}
}

func TestDefaults_KeyInAnotherRegionFailsPlan(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"kms_key_name": firstKey, "temp_location": tempLocation})
		f.set(object{"region": "europe-west1"})
		f.ExpectPlanError(f.config, "default_options.kms_key_name is in us-central1, but must be in europe-west1")
	})
}

func TestDefaults_ChangeWaitsForNextLaunch(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.applyWithAction("launch")
		f.setDefaults(object{"machine_type": smallMachine, "max_workers": 5, "temp_location": tempLocation})
		f.expectEmptyPlan()
		f.expectEffectiveOptions(nil)

		f.setVersion("2")
		f.applyWithAction("update")
		acctest.AssertEqual(f, "machine type", f.GetJob().Environment.MachineType, smallMachine)

		f.setDefaults(object{"max_workers": 9, "kms_key_name": firstKey, "temp_location": tempLocation})
		f.expectEmptyPlan()
		f.set(object{"on_delete": "cancel"})
		f.applyWithAction("none")
		f.set(object{"min_workers": 2})
		f.applyWithAction("scale")
		f.expectEffectiveOptions(object{"machine_type": smallMachine, "max_workers": "5", "temp_location": tempLocation})

		f.setVersion("3")
		acctest.AssertEqual(f, "action with a new key", f.RequirePlan(f.config).Action, protocol.ActionReplace)
		f.applyWithAction("launch")
		f.expectEffectiveOptions(object{"kms_key_name": firstKey, "max_workers": "9", "temp_location": tempLocation})

		f.setDefaults(nil)
		f.expectEmptyPlan()
		f.Sim.ExpectJobs(f, "UPDATED", "CANCELLED", "RUNNING")
	})
}

func TestDefaults_ChangeDoesNotRerunBatchJob(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.ResourceType, f.config = "beam_dataflow_job", object{"template_gcs_path": acctest.ClassicBatch, "wait_until": "done"}
		f.setDefaults(object{"machine_type": smallMachine, "launcher_machine_type": smallMachine, "number_of_worker_harness_threads": 4})
		f.applyWithAction("launch")
		f.expectEffectiveOptions(object{"machine_type": smallMachine})

		f.setDefaults(object{"sdk_container_image": "us-docker.pkg.dev/example-project/beam/sdk:2", "worker_zone": "us-central1-a"})
		f.expectEmptyPlan()
		f.set(object{"on_delete": "cancel"})
		f.applyWithAction("none")
		f.Sim.ExpectJobs(f, "DONE")
	})
}

func TestDefaults_MovingAnOptionLaunchesNothing(t *testing.T) {
	tags := object{"network_tags": []any{"etl"}, "secure_tags": object{"tagKeys/1": "tagValues/1"}}
	attributes := object{"worker_zone": "us-central1-a", "max_workers": 5, "subnetwork": "jobs", "service_options": tags}
	forms := []struct {
		defaults any
		config   object
	}{
		{nil, object{
			"zone": "us-central1-a", "additional_pipeline_options": []any{"maxNumWorkers=5", "subnetwork=jobs"},
			"additional_experiments": []any{"use_network_tags=etl", "use_vm_tags=tagKeys/1:tagValues/1"},
		}},
		{nil, attributes},
		{attributes, nil},
	}
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		action := "launch"
		for _, index := range []int{0, 2, 1, 2, 0} {
			f.setDefaults(forms[index].defaults)
			f.config = object{"name": "orders", "container_spec_gcs_path": acctest.FlexStreaming}
			f.set(forms[index].config)
			f.applyWithAction(action)
			action = "none"
		}
		f.Sim.ExpectJobs(f, "RUNNING")
	})
}

func TestDefaults_ResourceChangesApplyAtOnce(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"machine_type": smallMachine, "max_workers": 5})
		f.set(object{"machine_type": largeMachine, "max_workers": 8})
		f.applyWithAction("launch")

		f.set(object{"max_workers": nil})
		f.applyWithAction("scale")
		acctest.AssertEqual(f, "max_workers", f.GetJob().MaxWorkers, 5)
		f.set(object{"machine_type": nil})
		f.applyWithAction("update")
		acctest.AssertEqual(f, "machine type", f.GetJob().Environment.MachineType, smallMachine)
		f.set(object{"use_default_options": false})
		f.applyWithAction("update")
		acctest.AssertEqual(f, "machine type without defaults", f.GetJob().Environment.MachineType, "")
		f.expectEffectiveOptions(nil)
		f.set(object{"use_default_options": nil})
		f.applyWithAction("update")
		f.expectEffectiveOptions(object{"machine_type": smallMachine, "max_workers": "5"})
	})
}

func TestDefaults_ScalingDriftReturnsToLaunchedDefault(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"max_workers": 5})
		f.applyWithAction("launch")
		f.setDefaults(object{"max_workers": 9})
		f.Sim.ScaleJob(f.GetJob().ID, 20)
		f.applyWithAction("scale")
		acctest.AssertEqual(f, "max_workers", f.GetJob().MaxWorkers, 5)
	})
}

func TestDefaults_RollbackKeepsPreviousDefaults(t *testing.T) {
	for _, strategy := range []string{"update", "parallel"} {
		t.Run(strategy, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.setDefaults(object{"machine_type": smallMachine})
				f.set(object{"health_check": object{}, "rollout": object{"strategy": strategy}})
				f.applyWithAction("launch")

				f.setDefaults(object{"machine_type": largeMachine})
				f.set(object{"labels": object{"release": "broken"}})
				f.Sim.AddScript(simulator.Script{Labels: map[string]string{"release": "broken"}, WorkerError: "NullPointerException"})
				f.ExpectApplyError(f.RequirePlan(f.config), "The release was rolled back.")

				acctest.AssertEqual(f, "machine type", f.GetJob().Environment.MachineType, smallMachine)
				f.expectEffectiveOptions(object{"machine_type": smallMachine})
				f.set(object{"labels": nil})
				f.expectEmptyPlan()
			})
		})
	}
}

func TestDefaults_FailedCreateContinuesAfterChange(t *testing.T) {
	for name, isStateLost := range map[string]bool{"tainted": false, "state lost": true} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.setDefaults(object{"machine_type": smallMachine, "temp_location": tempLocation})
				f.set(object{"name": nil, "timeouts": object{"create": "1m"}})
				f.Sim.AddScript(simulator.Script{HoldStart: true, Times: 1})
				f.ExpectApplyError(f.RequirePlan(f.config), "timeouts.create")
				f.Sim.ReleaseJob(f.Sim.Jobs()[0].ID)
				f.Sim.RunPendingEvents()
				if isStateLost {
					f.State = nil
				}

				f.setDefaults(object{"machine_type": largeMachine, "temp_location": tempLocation})
				f.applyWithAction("launch")

				f.Sim.ExpectJobs(f, "RUNNING")
				f.expectEffectiveOptions(object{"machine_type": smallMachine, "temp_location": tempLocation})
			})
		})
	}
}

func TestDefaults_KilledUpdateIsNotRepeated(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"machine_type": smallMachine})
		f.applyWithAction("launch")
		stateBeforeKill := f.State
		f.setDefaults(object{"machine_type": largeMachine})
		f.setVersion("2")
		f.applyWithAction("update")

		f.State = stateBeforeKill
		f.applyWithAction("none")

		f.Sim.ExpectJobs(f, "UPDATED", "RUNNING")
		f.expectEffectiveOptions(object{"machine_type": largeMachine})
	})
}

func TestDefaults_InterruptedUpdateKeepsItsDefaults(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"machine_type": smallMachine})
		f.applyWithAction("launch")
		f.setVersion("2")
		f.Sim.AddScript(simulator.Script{SlowStart: 5 * time.Minute, Times: 1})
		ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
		defer cancel()
		f.ApplyPlan(ctx, f.RequirePlan(f.config))

		f.setDefaults(object{"machine_type": largeMachine})
		f.applyWithAction("update")

		f.Sim.ExpectJobs(f, "UPDATED", "RUNNING")
		f.expectEffectiveOptions(object{"machine_type": smallMachine})
	})
}

func TestDefaults_UnknownAtPlan(t *testing.T) {
	for name, unknown := range map[string]any{"whole": options.Unknown{}, "one option": object{"machine_type": options.Unknown{}}} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.setDefaults(unknown)
				plan := f.RequirePlan(f.config)
				acctest.AssertEqual(f, "effective_options is known", plan.Planned["effective_options"].IsKnown(), false)
				f.setDefaults(object{"machine_type": smallMachine})
				f.ApplyPlan(f.Context(), plan)
				acctest.AssertEqual(f, "errors", f.Errors, "")
				f.expectEffectiveOptions(object{"machine_type": smallMachine})

				f.setDefaults(unknown)
				f.expectEmptyPlan()
			})
		})
	}
}

func TestDefaults_UnknownKeyDoesNotReplaceJob(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"kms_key_name": secondKey, "temp_location": tempLocation})
		f.applyWithAction("launch")
		f.setVersion("2")
		for _, defaults := range []any{options.Unknown{}, object{"kms_key_name": options.Unknown{}, "temp_location": tempLocation}} {
			f.setDefaults(defaults)
			f.ExpectPlanError(f.config, "could be replaced because of unknown defaults", "kms_key_name", "-target")
		}
	})
}

func TestDefaults_UnknownInputMakesOutputsUnknown(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setDefaults(object{"machine_type": smallMachine})
		f.setVersion("1")
		f.applyWithAction("launch")
		f.setDefaults(object{"machine_type": largeMachine})
		f.set(object{"triggers": object{"version": options.Unknown{}}})

		planned := f.RequirePlan(f.config).Planned

		for _, name := range []string{"effective_options", "planned_action"} {
			acctest.AssertEqual(f, name+" is unknown", !planned[name].IsKnown(), true)
		}
	})
}
