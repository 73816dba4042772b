package job_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestBuildPlan_FollowsReleasePolicy(t *testing.T) {
	const (
		verify          = "promote record scale checkhealth"
		undoUpdate      = " | submit:new promote scale wait | submit:update promote scale wait"
		undoParallel    = " | restore stop:drain"
		undoSnapshot    = " | stop:cancel submit:snapshot promote scale wait commit"
		parallelRelease = "submit:parallel " + verify + " overlap stop:drain commit wait" + undoParallel + undoParallel
	)
	base := config{"name": "orders", "project": "example-project", "region": "us-central1",
		"container_spec_gcs_path": "gs://example-bucket/orders.json"}
	parameter, zone := config{"parameters": map[string]any{"version": "2"}}, config{"worker_zone": "us-central1-a"}
	healthCheck, stopped := config{"health_check": map[string]any{"stable_for": "1m"}}, config{"desired_state": "stopped"}
	rollout := func(name string, value any) config { return config{"rollout": map[string]any{name: value}} }
	for name, c := range map[string]struct {
		state           job.State
		current, change config
		action          job.Action
		expected        string
	}{
		"new health_check": {job.Running, nil, healthCheck, job.ActionNone, stateOnly},
		"update with health_check": {
			job.Running, nil, merge(parameter, healthCheck), job.ActionUpdate, "submit:update " + verify + " commit wait" + undoUpdate,
		},
		"rollback disabled": {
			job.Running, nil, merge(parameter, healthCheck, rollout("rollback", false)), job.ActionUpdate,
			"submit:update " + verify + " commit wait",
		},
		"overwritten code": {
			job.Running, nil, merge(config{"triggers": map[string]any{"build": "2"}}, healthCheck), job.ActionUpdate,
			"submit:update " + verify + " commit wait",
		},
		"parallel, update option":  {job.Running, nil, merge(parameter, rollout("strategy", "parallel")), job.ActionRelaunch, parallelRelease},
		"parallel, replace option": {job.Running, nil, merge(zone, rollout("strategy", "parallel")), job.ActionRelaunch, parallelRelease},
		"snapshot, update option": {
			job.Running, nil, merge(parameter, rollout("strategy", "snapshot")), job.ActionUpdate,
			"submit:update promote record scale wait commit wait" + undoUpdate,
		},
		"snapshot, replace option": {
			job.Running, nil, merge(zone, rollout("strategy", "snapshot")), job.ActionUpdate,
			"prepare snapshot stop:cancel submit:snapshot promote record scale wait commit wait" + undoSnapshot + undoSnapshot,
		},
		"stop":                      {job.Running, nil, stopped, job.ActionStop, "stop:drain commit record"},
		"change while stopped":      {job.Drained, stopped, merge(stopped, zone), job.ActionNone, stateOnly},
		"resume":                    {job.Drained, stopped, nil, job.ActionRelaunch, launch},
		"never restart":             {job.Failed, nil, config{"restart_policy": "never"}, job.ActionNone, stateOnly},
		"on_failure, cancelled job": {job.Cancelled, nil, config{"restart_policy": "on_failure"}, job.ActionNone, stateOnly},
		"on_failure, failed job":    {job.Failed, nil, config{"restart_policy": "on_failure"}, job.ActionRelaunch, launch + " commit"},
	} {
		current := &job.Record{
			Platform: &dataflow.Driver{}, Options: options.Resolve(options.Flex, merge(base, c.current)),
			ID: "1", State: c.state, Type: job.Streaming, PrivateState: job.PrivateState{Launch: job.Launch{Source: &job.Source{}}},
		}
		plan := job.BuildPlan(current, options.Resolve(options.Flex, merge(base, c.change)))
		if actual := formatPlan(plan); actual != c.expected || plan.GetAction() != c.action {
			t.Errorf("%s: actual %s %q, expected %s %q", name, plan.GetAction(), actual, c.action, c.expected)
		}
	}
}

func TestGetAction_IncludesFallbacksAndOtherStops(t *testing.T) {
	drains := config{"on_incompatible_update": "drain_and_relaunch"}
	addRetiringJob := func(state job.State) edit {
		return func(r *job.Record) { r.RetiringJobs = []job.RetiringJob{{ID: "1", State: state}} }
	}
	for name, c := range map[string]struct {
		edits    []edit
		change   config
		expected job.Action
	}{
		"drain_and_relaunch":             {nil, drains, job.ActionRelaunch},
		"unknown on_incompatible_update": {nil, config{"on_incompatible_update": options.Unknown{}}, job.ActionRelaunch},
		"drain that PREVENT forbids":     {nil, merge(drains, config{"deletion_policy": "PREVENT"}), job.ActionUpdate},
		"job of unknown type":            {[]edit{func(r *job.Record) { r.State, r.Type = job.Queued, "" }}, nil, job.ActionRerun},
		"another job is stopped":         {[]edit{addRetiringJob(job.Running)}, nil, job.ActionRelaunch},
		"another job already drains":     {[]edit{addRetiringJob(job.Draining)}, nil, job.ActionUpdate},
	} {
		current := buildRecord(c.edits...)
		desired := current.Options.With(merge(c.change, config{"parameters": map[string]any{"version": "2"}}))
		if actual := job.BuildPlan(current, desired).GetAction(); actual != c.expected {
			t.Errorf("%s: actual %s, expected %s", name, actual, c.expected)
		}
	}
}
