package job_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestBuildPlan_NeverStartsWithEmptyStateUnasked(t *testing.T) {
	resolve := func(changes options.Config) *options.Resolved {
		config := options.Config{"name": "orders", "jar": "a.jar", "jar_sha256": "1"}
		maps.Copy(config, changes)
		return options.Resolve(options.FlinkJar, config)
	}
	saved, forgotten := job.PrivateState{Observation: job.Observation{SavedState: &job.RestorePoint{ID: "file:/chk-4"}}},
		job.PrivateState{Observation: job.Observation{NotFound: true}}
	newJar, stopped, restoreFrom := options.Config{"jar_sha256": "2"}, options.Config{"desired_state": "stopped"},
		options.Config{"restore_from": "file:/s"}
	for name, c := range map[string]struct {
		state           job.State
		private         job.PrivateState
		current, change options.Config
		action          job.Action
		hasRollback     bool
		message         string
	}{
		"moved jar": {job.Running, job.PrivateState{}, nil, options.Config{"jar": "b.jar"}, job.ActionNone, false, "[]"},
		"new jar": {
			job.Running, job.PrivateState{}, nil, newJar, job.ActionUpdate, true, "stopped and restored from a savepoint",
		},
		"rollback disabled": {
			job.Running, job.PrivateState{}, nil, options.Config{"jar_sha256": "2", "rollout": map[string]any{"rollback": false}},
			job.ActionUpdate, false, "savepoint",
		},
		"stopped by killed apply": {job.Cancelled, saved, nil, newJar, job.ActionUpdate, true, "starts from file:/chk-4"},
		"failed":                  {job.Failed, saved, nil, nil, job.ActionUpdate, false, "starts from file:/chk-4"},
		"restart_policy": {
			job.Failed, saved, nil, options.Config{"restart_policy": "never"}, job.ActionNone, false, "not launched again",
		},
		"resumed with a change": {job.Cancelled, saved, stopped, newJar, job.ActionUpdate, false, "starts from file:/chk-4"},
		"resumed after a drain": {job.Drained, saved, stopped, nil, job.ActionRelaunch, false, "without pipeline state"},
		"checkpoint lost": {
			job.Failed, job.PrivateState{Observation: job.Observation{SavedState: &job.RestorePoint{LossReason: "Not retained."}}}, nil, nil,
			job.ActionUpdate, false, "no state to continue from",
		},
		"forgotten":         {job.Unknown, forgotten, nil, nil, job.ActionUpdate, false, "no state to continue from"},
		"new restore_from":  {job.Unknown, forgotten, nil, restoreFrom, job.ActionUpdate, false, "restored from restore_from"},
		"used restore_from": {job.Unknown, forgotten, restoreFrom, restoreFrom, job.ActionUpdate, false, "no state to continue from"},
	} {
		current := &job.Record{Platform: new(flink.Driver), Options: resolve(c.current), ID: "1", State: c.state, Type: job.Streaming,
			PrivateState: c.private}
		plan := job.BuildPlan(current, resolve(c.change))
		diagnostics, hasRollback := fmt.Sprint(plan.BuildDiagnostics()), plan.GetRollbackRelease() != nil
		if plan.GetAction() != c.action || hasRollback != c.hasRollback || !strings.Contains(diagnostics, c.message) {
			t.Errorf("%s: action %s, rollback to %v, diagnostics %s", name, plan.GetAction(), plan.GetRollbackRelease(), diagnostics)
		}
	}
}
