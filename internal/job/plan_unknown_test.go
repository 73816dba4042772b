package job_test

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const planFails = "error"

// buildUnknownChange returns a change that makes one attribute, or one member of a group, unknown.
func buildUnknownChange(name string) config {
	if group, member, isNested := strings.Cut(name, "."); isNested {
		return config{group: map[string]any{member: options.Unknown{}}}
	}
	return config{name: options.Unknown{}}
}

// describeOutcome returns the plan's action, or planFails.
func describeOutcome(current *job.Record, change config) string {
	plan := job.BuildPlan(current, current.Options.With(change))
	if diagnostic.HasError(plan.BuildDiagnostics()) {
		return planFails
	}
	return string(plan.GetAction())
}

// An unknown attribute of a running job is planned as a change of its class, unless it decides a stop or a wait.
func TestBuildPlan_ForEachUnknownAttribute(t *testing.T) {
	expectedByName := map[string]string{
		"desired_state": planFails, "rollout": planFails, "rollout.strategy": planFails, "wait_until": "wait",
		"create_from_snapshot": "launch",
		// A documented limit: Terraform cannot cancel a replacement, so a member of that class is assumed to be unchanged.
		"service_options": "update",
	}
	for _, kind := range options.ListResourceKinds() {
		current := buildRecord(func(r *job.Record) {
			r.Options, r.StreamingEngine = options.Resolve(kind, config{"name": "orders", "runner": "dataflow", "sdk": "java"}), true
		})
		if kind == options.FlinkJar {
			moveToFlink(current)
		}
		for _, option := range options.All {
			if !option.On(kind) {
				continue
			}
			expected, isListed := expectedByName[option.Name]
			switch {
			case kind == options.FlinkJar && option.Name == "rollout":
				expected = "none" // it has no strategy
			case !isListed:
				expected = getActionOfClass(option, kind)
			}
			if actual := describeOutcome(current, buildUnknownChange(option.Name)); actual != expected {
				t.Errorf("%s.%s: actual %s, expected %s", kind.Resource(), option.Name, actual, expected)
			}
		}
	}
}

// getActionOfClass returns the action that the option table promises for a change. A group has that of its most disruptive member.
func getActionOfClass(option *options.Option, kind options.Kind) string {
	actions := []string{"none", "scale", "update", "launch"}
	classes := []options.ChangeClass{options.StateOnly, options.InFlight, options.Update, options.Replace}
	rank := slices.Index(classes, option.Change)
	if option.Type == options.Group {
		rank = 0
		for _, member := range option.ListMembers(kind) {
			rank = max(rank, slices.Index(classes, member.Change))
		}
	}
	return actions[rank]
}

func TestBuildPlan_GivesUnknownPolicyItsMostDisruptiveMeaning(t *testing.T) {
	parameter, drains := config{"parameters": map[string]any{"version": "2"}}, config{"on_incompatible_update": "drain_and_relaunch"}
	updatedExternally := func(r *job.Record) { r.Successor = &job.Successor{Hash: "other"} }
	const updateOrDrain = update + " | prepare stop:drain " + launch
	for name, c := range map[string]struct {
		edits    []edit
		change   config
		expected string
	}{
		"on_incompatible_update": {nil, parameter, updateOrDrain},
		"deletion_policy":        {nil, merge(parameter, drains), updateOrDrain},
		"restart_policy":         {[]edit{setState(job.Cancelled)}, nil, launch},
		"on_external_update":     {[]edit{updatedExternally}, nil, update},
		"health_check":           {nil, parameter, "submit:update promote record scale checkhealth commit wait"},
	} {
		current := buildRecord(c.edits...)
		plan := job.BuildPlan(current, current.Options.With(merge(c.change, buildUnknownChange(name))))
		if actual := formatPlan(plan); actual != c.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, c.expected)
		}
	}
}
