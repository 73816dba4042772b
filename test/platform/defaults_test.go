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
	f.t.Helper()
	acctest.AssertEqual(f.t, "effective_options", f.state.GetValue("effective_options"), expected)
}

func TestDefaults_MergeWithResource(t *testing.T) {
	for name, c := range map[string]struct{ defaults, config, expected object }{
		"resource wins": {
			object{"machine_type": smallMachine, "max_workers": 5}, object{"machine_type": largeMachine}, object{"machine_type": largeMachine, "max_workers": "5"},
		},
		"raw form wins": {
			object{"service_options": object{"network_tags": []any{"base"}, "enable_secure_boot": true}}, object{"additional_experiments": []any{"use_network_tags=own"}},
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
		"zone overrides worker_region": {object{"worker_region": "us-east1"}, object{"zone": "us-central1-a"}, object{"worker_zone": "us-central1-a"}},
		"another network drops the subnetwork": {
			object{"network": "shared", "subnetwork": "jobs"}, object{"network": "own"}, object{"network": "own"},
		},
		"the same network keeps the subnetwork": {
			object{"network": "shared", "subnetwork": "jobs"}, object{"network": "shared"}, object{"network": "shared", "subnetwork": "regions/us-central1/subnetworks/jobs"},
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
				f.defaults = c.defaults
				f.set(c.config)
				f.apply("launch")
				f.expectEffectiveOptions(c.expected)
			})
		})
	}
}

func TestDefaults_KeyInAnotherRegionFailsPlan(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"kms_key_name": firstKey, "temp_location": tempLocation}
		f.set(object{"region": "europe-west1"})
		acctest.AssertContains(t, f.getPlanErrors(), "default_options.kms_key_name is in us-central1, but must be in europe-west1")
	})
}

func TestDefaults_ChangeWaitsForNextLaunch(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.apply("launch")
		f.defaults = object{"machine_type": smallMachine, "max_workers": 5, "temp_location": tempLocation}
		f.expectEmptyPlan()
		f.expectEffectiveOptions(nil)

		f.setVersion("2")
		f.apply("update")
		acctest.AssertEqual(f.t, "machine type", f.getJob().Environment.MachineType, smallMachine)

		f.defaults = object{"max_workers": 9, "kms_key_name": firstKey, "temp_location": tempLocation}
		f.expectEmptyPlan()
		f.set(object{"on_delete": "cancel"})
		f.apply("none")
		f.set(object{"min_workers": 2})
		f.apply("scale")
		f.expectEffectiveOptions(object{"machine_type": smallMachine, "max_workers": "5", "temp_location": tempLocation})

		f.setVersion("3")
		acctest.AssertEqual(f.t, "action with a new key", f.plan().Action, protocol.ActionReplace)
		f.apply("launch")
		f.expectEffectiveOptions(object{"kms_key_name": firstKey, "max_workers": "9", "temp_location": tempLocation})

		f.defaults = nil
		f.expectEmptyPlan()
		f.expectJobStates("UPDATED", "CANCELLED", "RUNNING")
	})
}

func TestDefaults_ChangeDoesNotRerunBatchJob(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.resourceType, f.config = "beam_dataflow_job", object{"template_gcs_path": acctest.ClassicBatch, "wait_until": "done"}
		f.defaults = object{"machine_type": smallMachine, "launcher_machine_type": smallMachine, "number_of_worker_harness_threads": 4}
		f.apply("launch")
		f.expectEffectiveOptions(object{"machine_type": smallMachine})

		f.defaults = object{"sdk_container_image": "us-docker.pkg.dev/example-project/beam/sdk:2", "worker_zone": "us-central1-a"}
		f.expectEmptyPlan()
		f.set(object{"on_delete": "cancel"})
		f.apply("none")
		f.expectJobStates("DONE")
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
			f.defaults, f.config = forms[index].defaults, object{"name": "orders", "container_spec_gcs_path": acctest.FlexStreaming}
			f.set(forms[index].config)
			f.apply(action)
			action = "none"
		}
		f.expectJobStates("RUNNING")
	})
}

func TestDefaults_ResourceChangesApplyAtOnce(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"machine_type": smallMachine, "max_workers": 5}
		f.set(object{"machine_type": largeMachine, "max_workers": 8})
		f.apply("launch")

		f.set(object{"max_workers": nil})
		f.apply("scale")
		acctest.AssertEqual(f.t, "max_workers", f.getJob().MaxWorkers, 5)
		f.set(object{"machine_type": nil})
		f.apply("update")
		acctest.AssertEqual(f.t, "machine type", f.getJob().Environment.MachineType, smallMachine)
		f.set(object{"use_default_options": false})
		f.apply("update")
		acctest.AssertEqual(f.t, "machine type without defaults", f.getJob().Environment.MachineType, "")
		f.expectEffectiveOptions(nil)
		f.set(object{"use_default_options": nil})
		f.apply("update")
		f.expectEffectiveOptions(object{"machine_type": smallMachine, "max_workers": "5"})
	})
}

func TestDefaults_ScalingDriftReturnsToLaunchedDefault(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"max_workers": 5}
		f.apply("launch")
		f.defaults = object{"max_workers": 9}
		f.sim.ScaleJob(f.getJob().ID, 20)
		f.apply("scale")
		acctest.AssertEqual(f.t, "max_workers", f.getJob().MaxWorkers, 5)
	})
}

func TestDefaults_RollbackKeepsPreviousDefaults(t *testing.T) {
	for _, strategy := range []string{"update", "parallel"} {
		t.Run(strategy, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.defaults = object{"machine_type": smallMachine}
				f.set(object{"health_check": object{}, "rollout": object{"strategy": strategy}})
				f.apply("launch")

				f.defaults = object{"machine_type": largeMachine}
				f.set(object{"labels": object{"release": "broken"}})
				f.sim.AddScript(simulator.Script{Labels: map[string]string{"release": "broken"}, WorkerError: "NullPointerException"})
				acctest.AssertContains(f.t, f.applyPlan(f.plan()), "The release was rolled back.")

				acctest.AssertEqual(f.t, "machine type", f.getJob().Environment.MachineType, smallMachine)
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
				f.defaults = object{"machine_type": smallMachine, "temp_location": tempLocation}
				f.set(object{"name": nil, "timeouts": object{"create": "1m"}})
				f.sim.AddScript(simulator.Script{HoldStart: true, Times: 1})
				acctest.AssertContains(f.t, f.applyPlan(f.plan()), "timeouts.create")
				f.sim.ReleaseJob(f.sim.Jobs()[0].ID)
				f.sim.RunPendingEvents()
				if isStateLost {
					f.state = nil
				}

				f.defaults = object{"machine_type": largeMachine, "temp_location": tempLocation}
				f.apply("launch")

				f.expectJobStates("RUNNING")
				f.expectEffectiveOptions(object{"machine_type": smallMachine, "temp_location": tempLocation})
			})
		})
	}
}

func TestDefaults_KilledUpdateIsNotRepeated(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"machine_type": smallMachine}
		f.apply("launch")
		stateBeforeKill := f.state
		f.defaults = object{"machine_type": largeMachine}
		f.setVersion("2")
		f.apply("update")

		f.state = stateBeforeKill
		f.apply("none")

		f.expectJobStates("UPDATED", "RUNNING")
		f.expectEffectiveOptions(object{"machine_type": largeMachine})
	})
}

func TestDefaults_InterruptedUpdateKeepsItsDefaults(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"machine_type": smallMachine}
		f.apply("launch")
		f.setVersion("2")
		f.sim.AddScript(simulator.Script{SlowStart: 5 * time.Minute, Times: 1})
		ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
		defer cancel()
		f.state, _ = f.newDriver().Apply(ctx, f.plan())

		f.defaults = object{"machine_type": largeMachine}
		f.apply("update")

		f.expectJobStates("UPDATED", "RUNNING")
		f.expectEffectiveOptions(object{"machine_type": smallMachine})
	})
}

func TestDefaults_UnknownAtPlan(t *testing.T) {
	for name, unknown := range map[string]any{"whole": options.Unknown{}, "one option": object{"machine_type": options.Unknown{}}} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, simulator.Config{}, func(f *fixture) {
				f.defaults = unknown
				plan := f.plan()
				acctest.AssertEqual(f.t, "effective_options is known", plan.Planned["effective_options"].IsKnown(), false)
				f.defaults = object{"machine_type": smallMachine}
				acctest.AssertEqual(f.t, "errors", f.applyPlan(plan), "")
				f.expectEffectiveOptions(object{"machine_type": smallMachine})

				f.defaults = unknown
				f.expectEmptyPlan()
			})
		})
	}
}

func TestDefaults_UnknownKeyDoesNotReplaceJob(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"kms_key_name": secondKey, "temp_location": tempLocation}
		f.apply("launch")
		f.setVersion("2")
		for _, f.defaults = range []any{options.Unknown{}, object{"kms_key_name": options.Unknown{}, "temp_location": tempLocation}} {
			acctest.AssertContains(f.t, f.getPlanErrors(), "could be replaced because of unknown defaults", "kms_key_name", "-target")
		}
	})
}

func TestDefaults_UnknownInputMakesOutputsUnknown(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.defaults = object{"machine_type": smallMachine}
		f.setVersion("1")
		f.apply("launch")
		f.defaults = object{"machine_type": largeMachine}
		f.set(object{"triggers": object{"version": options.Unknown{}}})

		planned := f.plan().Planned

		for _, name := range []string{"effective_options", "planned_action"} {
			acctest.AssertEqual(f.t, name+" is unknown", !planned[name].IsKnown(), true)
		}
	})
}
