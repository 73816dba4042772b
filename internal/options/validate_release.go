package options

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

func (v *validator) checkRelease() {
	strategy := v.Text(RolloutStrategy)
	if v.Kind == Program && !v.OnDataflow() && !v.IsUnknown(Runner) && !v.MayHideOptions() {
		for _, group := range []string{HealthCheck, Rollout} {
			if v.config[group] != nil {
				v.addError(group, "Option needs Dataflow", `%s needs runner = "dataflow". On another runner the apply waits for the program's exit status.`, group)
			}
		}
	}
	if v.isKnown(RolloutOverlap) && v.Duration(RolloutOverlap, "") > 0 && !v.IsUnknown(RolloutStrategy) && strategy != StrategyParallel {
		v.addError(RolloutOverlap, "Option needs another", `rollout.overlap needs rollout.strategy = "parallel".`)
	}
	if strategy == StrategySnapshot && (v.Kind.IsTemplate() || v.SDK() == Go) {
		v.addError(RolloutStrategy, "Invalid value for "+RolloutStrategy,
			`rollout.strategy = "snapshot" needs a beam_pipeline_job in Java or Python, since templates and the Go SDK cannot restore a snapshot. Use "parallel".`)
	}
	if (strategy == StrategyParallel || strategy == StrategySnapshot) && v.UsesServiceParallelUpdate() {
		v.addError(RolloutStrategy, "Conflicting options", "rollout.strategy = %s cannot be combined with the parallel_replace_job_* options. Remove those.", quote(strategy))
	}
	if !v.IsUnknown(HealthStableFor) && !v.IsUnknown(HealthTimeout) && v.Duration(HealthStableFor, DefaultStableFor) >= v.Duration(HealthTimeout, DefaultHealthTimeout) {
		v.addError(HealthCheck, "Invalid value for "+HealthCheck, "health_check.timeout (%s) must be longer than health_check.stable_for (%s).",
			cmp.Or(v.Text(HealthTimeout), DefaultHealthTimeout), cmp.Or(v.Text(HealthStableFor), DefaultStableFor))
	}
}

// UsesServiceParallelUpdate reports whether experiments make Dataflow drain the old job in an update,
// instead of passing its state to the new one.
func (r *Resolved) UsesServiceParallelUpdate() bool {
	items := slices.Concat(r.Items(Experiments), r.Items(ServiceOptions))
	return !slices.Contains(items, "update_strategy_in_place_update") && slices.ContainsFunc(items, func(item string) bool {
		return item == "update_strategy_parallel_job_update" || strings.HasPrefix(item, "parallel_replace_job_")
	})
}

// ValidateSnapshotRollout returns the errors that a launch from a snapshot would have.
func (r *Resolved) ValidateSnapshotRollout() []diagnostic.Diagnostic {
	findings := r.With(Config{CreateFromSnapshot: "snapshot"}).ValidateSince(r)
	for i := range findings {
		findings[i].Attribute = RolloutStrategy
		findings[i].Detail = `rollout.strategy = "snapshot" restores the job with create_from_snapshot. ` + findings[i].Detail
	}
	return findings
}
