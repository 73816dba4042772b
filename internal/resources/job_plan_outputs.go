package resources

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
)

// planOutputs returns the planned value of each output except planned_action.
func (r *jobResource) planOutputs(ctx context.Context, change lifecycle.Change, plan job.Plan, prior options.Config) options.Config {
	outputs, mayChangeJob, readsJob := options.Config{}, plan.MayChangeJob() || change.Current == nil, !plan.IsStateOnly()
	// Only an update can complete the journal entry of an interrupted creation, and Terraform needs a diff to run one.
	hasOpenEntry := change.Current != nil && change.Current.OpenLaunchToken != ""
	for name := range outputAttributes {
		changesOnRead := name == stateAttribute || name == typeAttribute && prior[name] == nil
		if outputs[name] = prior[name]; mayChangeJob || (readsJob || hasOpenEntry) && changesOnRead {
			outputs[name] = options.Unknown{}
		}
	}
	submits := plan.SubmitsJob()
	// At apply, these plans can keep a job that was launched with other values.
	mayKeepJob := job.HasStep[job.ResumeStep](plan.Steps) || change.Current != nil && change.Current.Type == ""
	if submits && !mayKeepJob && !change.Desired.IsUnknown(options.DesiredState) {
		outputs[labelsAttribute] = r.planEffectiveLabels(change.Desired)
		outputs[jobNameAttribute] = planJobName(change, plan)
	}
	if outputs[templateDigestAttribute] = prior[templateDigestAttribute]; submits && r.kind.IsTemplate() {
		outputs[templateDigestAttribute] = r.provider.Executor.PlanTemplateDigest(ctx, change.Current, change.Desired)
	}
	outputs[optionsAttribute] = r.planEffectiveOptions(change, plan)
	maps.DeleteFunc(outputs, func(name string, _ any) bool { return !hasOutput(r.kind, name) })
	return outputs
}

// planJobName returns job_name for a plan that submits a job.
func planJobName(change lifecycle.Change, plan job.Plan) any {
	switch submit, _ := job.FindStep[job.SubmitStep](plan.Steps); {
	case change.Desired.IsUnknown(options.Rollout) || change.Desired.IsUnknown(options.RolloutStrategy):
	case submit.Mode == job.SubmitUpdate && !job.HasStep[job.RestoreStep](plan.Steps):
		return change.Current.Name()
	case submit.Mode == job.SubmitNew && !change.Desired.IsUnknown(options.Name):
		return change.Desired.Text(options.Name)
	}
	return options.Unknown{}
}

func (r *jobResource) planEffectiveLabels(desired *options.Resolved) any {
	defaults := r.provider.Defaults
	areLabelsUnknown := desired.IsUnknown(options.Labels) || desired.MayHideOptions() || defaults.UnknownAttributes[job.DefaultLabelsAttribute]
	if areLabelsUnknown || desired.IsUnknown(options.Runner) {
		return options.Unknown{}
	}
	return encodeLabels(defaults.GetEffectiveLabels(desired, r.provider.Executor.SelectDriver(desired)))
}

// policyAttributes can give a plan a third action, beside those for a changed and for an unchanged value.
var policyAttributes = []string{
	options.Rollout, options.HealthCheck, options.RestartPolicy, options.OnExternalUpdate,
	options.OnIncompatibleUpdate, options.DeletionPolicy,
}

// planAction returns planned_action. It keeps its prior value if planned, the other attributes, equals prior, so
// it causes no diff by itself.
func (r *jobResource) planAction(change lifecycle.Change, plan job.Plan, prior, planned options.Config) any {
	switch {
	case change.Desired.IsUnknown(options.DesiredState):
		return options.Unknown{}
	case change.Current == nil:
		return string(plan.GetAction())
	case hasSameAttributes(prior, planned):
		return prior[plannedActionAttribute]
	}
	// The plan assumes that each unknown input changes. Its action is final if it is the same when none does.
	knownInputs := maps.Clone(change.Desired.Config())
	for name, value := range knownInputs {
		if !containsUnknown(value) {
			continue
		}
		if slices.Contains(policyAttributes, name) || change.Current.Successor != nil || r.usesDefaultOptions(change) {
			return options.Unknown{}
		}
		knownInputs[name] = replaceUnknown(value, prior[name])
	}
	if !containsUnknown(map[string]any(change.Desired.Config())) {
		return string(plan.GetAction())
	}
	action := job.BuildPlan(change.Current, options.Resolve(r.kind, knownInputs)).GetAction()
	if action == plan.GetAction() && action != job.ActionNone {
		return string(action)
	}
	return options.Unknown{}
}

// replaceUnknown returns value with the part of prior in place of each map entry, or other value, that is not fully known.
func replaceUnknown(value, prior any) any {
	entries, isMap := value.(map[string]any)
	switch {
	case !containsUnknown(value):
		return value
	case !isMap:
		return prior
	}
	priorEntries, _ := prior.(map[string]any)
	replaced := map[string]any{}
	for key, entry := range entries {
		if entry = replaceUnknown(entry, priorEntries[key]); entry != nil {
			replaced[key] = entry
		}
	}
	return replaced
}

func hasSameAttributes(prior, planned options.Config) bool {
	for _, attributes := range []options.Config{prior, planned} {
		for name := range attributes {
			if name != plannedActionAttribute && !reflect.DeepEqual(prior[name], planned[name]) {
				return false
			}
		}
	}
	return true
}

func containsUnknown(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, containsUnknown)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), containsUnknown)
	}
	return value == options.Unknown{}
}

// usesDefaultOptions reports whether the provider has default_options, or the job was launched with some.
func (r *jobResource) usesDefaultOptions(change lifecycle.Change) bool {
	return r.provider.Defaults.Options != nil || change.Current != nil && change.Current.Options.GetDefaults() != nil
}

// planEffectiveOptions returns effective_options. It is unknown if the apply could select other defaults than the plan did.
func (r *jobResource) planEffectiveOptions(change lifecycle.Change, plan job.Plan) any {
	desired := change.Desired
	switch {
	case !r.usesDefaultOptions(change):
		return desired.FormatEffectiveOptions()
	case plan.SubmitsJob() && desired.DefaultsDependOnTemplate(r.provider.Defaults.Options):
		return options.Unknown{} // the same apply may upload the template
	}
	inputs := maps.Clone(desired.Config())
	delete(inputs, options.Name)
	if change.Current == nil && !desired.MayHideOptions() {
		// A creation launches whatever these hold, and an option among them is unknown in desired too.
		for _, name := range []string{options.Parameters, options.Labels, options.Triggers, options.SecretParameters, options.SecretEnvironment} {
			delete(inputs, name)
		}
	}
	if containsUnknown(map[string]any(inputs)) {
		return options.Unknown{}
	}
	return desired.FormatEffectiveOptions()
}
