package job

import (
	"cmp"
	"maps"
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// getInheritedScaling returns the value of Private.InheritedScaling once desired is applied.
func (r *Record) getInheritedScaling(desired *options.Resolved) map[string]string {
	values := map[string]string{}
	for _, option := range options.InFlightOptions {
		value := r.Private.InheritedScaling[option.Name]
		if r.Private.Imported != nil && r.Private.Scaled {
			value = r.Options.Text(option.Name)
		}
		if value != "" && !desired.Has(option.Name) {
			values[option.Name] = value
		}
	}
	return values
}

// captureScalingBaseline stores the first reported value of each in-flight option that the configuration omits.
// That value can come from the template, so it is not drift.
func (r *Record) captureScalingBaseline(scaling map[string]string) {
	baseline := map[string]string{}
	for name, value := range scaling {
		if !r.Options.Has(name) && !slices.Contains(r.Private.PendingScalingOptions, name) && r.Private.InheritedScaling[name] == "" {
			baseline[name] = value
		}
	}
	maps.Copy(baseline, r.Private.ScalingBaseline)
	r.Private.ScalingBaseline = baseline
}

// FindScalingDrift returns the values in scaling that differ from the configured, inherited or baseline value.
func (r *Record) FindScalingDrift(desired *options.Resolved, scaling map[string]string) map[string]string {
	drift, inherited := map[string]string{}, r.getInheritedScaling(desired)
	for name, actual := range scaling {
		if expected := cmp.Or(desired.Text(name), inherited[name], r.Private.ScalingBaseline[name]); expected != "" && expected != actual {
			drift[name] = actual
		}
	}
	return drift
}

// BuildScalingTarget returns the in-flight options to send, and desired with the value to send for each that it omits.
func (r *Record) BuildScalingTarget(desired *options.Resolved, changed []string, scaling map[string]string) (names []string, target *options.Resolved) {
	resets := map[string]string{}
	names = slices.Concat(changed, r.Private.PendingScalingOptions, slices.Collect(maps.Keys(r.FindScalingDrift(desired, scaling))))
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		if desired.Has(name) || name == options.AutoscalingSchedules {
			return false
		}
		option := options.Lookup(desired.Kind, name)
		baseline := cmp.Or(r.Private.ScalingBaseline[name], option.Live.Default)
		if baseline != option.Live.Default {
			resets[name] = baseline
		}
		neverSent := !r.Private.Scaled && option.SetAfterLaunch(desired.Kind)
		return neverSent || scaling[name] == baseline
	})
	return names, desired.WithActualValues(resets)
}

// SetScaled records that the named options have been sent with their values in desired.
func (r *Record) SetScaled(desired *options.Resolved, names []string) {
	baseline := map[string]string{}
	for _, name := range names {
		if !desired.Has(name) && name != options.AutoscalingSchedules {
			baseline[name] = options.Lookup(desired.Kind, name).Live.Default
		}
	}
	maps.Copy(baseline, r.Private.ScalingBaseline)
	r.Private.ScalingBaseline, r.Private.PendingScalingOptions = baseline, nil
}

// ListScalingOptionsAfterLaunch returns the in-flight options that a job launched with desired still needs.
func (r *Record) ListScalingOptionsAfterLaunch(desired *options.Resolved, isUpdate bool) []string {
	var names []string
	changes := options.Diff(r.Options, desired)
	for _, option := range options.InFlightOptions {
		changed := slices.ContainsFunc(changes, func(change options.Change) bool { return change.Option == option })
		outdated := changed || slices.Contains(r.Private.PendingScalingOptions, option.Name) || r.Private.InheritedScaling[option.Name] != ""
		if isUpdate && r.Private.Scaled && outdated || option.SetAfterLaunch(desired.Kind) && desired.Has(option.Name) {
			names = append(names, option.Name)
		}
	}
	if r.needsSchedulesAfterLaunch(desired, isUpdate) {
		names = append(names, options.AutoscalingSchedules)
	}
	return names
}
