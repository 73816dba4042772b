package job

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/options"
)

// getInheritedScaling returns the value of InheritedScaling once desired is applied.
func (r *Record) getInheritedScaling(desired *options.Resolved) map[string]string {
	values := map[string]string{}
	for _, option := range options.InFlightOptions {
		value := r.InheritedScaling[option.Name]
		if r.Imported != nil && r.Scaled {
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
		if !r.Options.Has(name) && !slices.Contains(r.PendingScalingOptions, name) && r.InheritedScaling[name] == "" {
			baseline[name] = value
		}
	}
	maps.Copy(baseline, r.ScalingBaseline)
	r.ScalingBaseline = baseline
}

// findScalingDrift returns the values in scaling that differ from the configured, inherited or baseline value.
func (r *Record) findScalingDrift(desired *options.Resolved, scaling map[string]string) map[string]string {
	drift, inherited := map[string]string{}, r.getInheritedScaling(desired)
	for name, actual := range scaling {
		if expected := cmp.Or(desired.Text(name), inherited[name], r.ScalingBaseline[name]); expected != "" && expected != actual {
			drift[name] = actual
		}
	}
	return drift
}

// BuildScalingTarget returns the in-flight options to send, and desired with the value to send for each that it omits.
func (r *Record) BuildScalingTarget(desired *options.Resolved, changed []string, actual map[string]string) ([]string, *options.Resolved) {
	resets := map[string]string{}
	names := slices.Concat(changed, r.PendingScalingOptions, slices.Collect(maps.Keys(r.findScalingDrift(desired, actual))))
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		if desired.Has(name) || name == options.AutoscalingSchedules {
			return false
		}
		option := options.Lookup(desired.Kind, name)
		baseline := cmp.Or(r.ScalingBaseline[name], option.Live.Default)
		if baseline != option.Live.Default {
			resets[name] = baseline
		}
		neverSent := !r.Scaled && option.SetAfterLaunch(desired.Kind)
		return neverSent || actual[name] == baseline
	})
	return names, desired.WithActualValues(resets)
}

// ApplyScalingDrift writes the job's actual in-flight values to the record's options.
func (r *Record) ApplyScalingDrift(scaling map[string]string) {
	if r.KeepsRunning() {
		drift := r.findScalingDrift(r.Options, scaling)
		r.Options = r.Options.WithActualValues(drift)
		r.Scaled = r.Scaled || len(drift) > 0
	}
}

// ApplySchedules writes the job's actual schedules to the record's options.
func (r *Record) ApplySchedules(actual []any) {
	if r.Options = r.Options.WithActualSchedules(actual); r.Imported != nil {
		r.UnmanagedOptions = r.UnmanagedOptions.WithSchedulesOf(r.Options.Config())
	}
}

// MarkScaled records that a request to scale the job may have taken effect.
func (r *Record) MarkScaled() { r.Scaled = true }

// MarkStreamingEngine records that the job can be scaled in flight.
func (r *Record) MarkStreamingEngine() { r.StreamingEngine = true }

// CompleteScaling records that the named options have been sent with their values in desired.
func (r *Record) CompleteScaling(desired *options.Resolved, names []string) {
	baseline := map[string]string{}
	for _, name := range names {
		if !desired.Has(name) && name != options.AutoscalingSchedules {
			baseline[name] = options.Lookup(desired.Kind, name).Live.Default
		}
	}
	maps.Copy(baseline, r.ScalingBaseline)
	r.ScalingBaseline = baseline
	r.PendingScalingOptions = nil
}

// getScalingAfterLaunch returns the in-flight options that a job launched with desired still needs, with their baselines.
func (r *Record) getScalingAfterLaunch(desired *options.Resolved, isUpdate bool) Scaling {
	var names []string
	changes := options.Diff(r.Options, desired)
	for _, option := range options.InFlightOptions {
		changed := slices.ContainsFunc(changes, func(change options.Change) bool { return change.Option == option })
		outdated := changed || slices.Contains(r.PendingScalingOptions, option.Name) || r.InheritedScaling[option.Name] != ""
		if isUpdate && r.Scaled && outdated || option.SetAfterLaunch(desired.Kind) && desired.Has(option.Name) {
			names = append(names, option.Name)
		}
	}
	// An update without schedules may inherit those of the job that it replaces.
	if desired.Has(options.AutoscalingSchedules) || isUpdate && (r.Options.Has(options.AutoscalingSchedules) || r.HasPendingSchedules()) {
		names = append(names, options.AutoscalingSchedules)
	}
	baseline := maps.Clone(r.ScalingBaseline)
	maps.DeleteFunc(baseline, func(name, value string) bool { return value == "" || !slices.Contains(names, name) })
	return Scaling{PendingScalingOptions: names, ScalingBaseline: baseline}
}

// HasPendingSchedules reports whether the job's schedules have not been set since its launch.
func (r *Record) HasPendingSchedules() bool {
	return slices.Contains(r.PendingScalingOptions, options.AutoscalingSchedules)
}

// OmitScheduledValues returns scaling without the values that may come from an active schedule. They are neither drift nor a baseline.
func (r *Record) OmitScheduledValues(scaling map[string]string, now time.Time) map[string]string {
	if r.HasPendingSchedules() {
		return nil // an update may have inherited schedules that state no longer holds
	}
	return r.Options.OmitScheduledValues(scaling, now)
}
