package job

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// ApplyDefaultOptions returns desired with the provider's default_options if its plan launches a job, and otherwise with
// the defaults that the job has. A changed default therefore never causes a launch. current is nil for a creation.
// getTemplate is called only for a launch, and returns nil if there is no template to read.
func (d Defaults) ApplyDefaultOptions(current *Record, desired *options.Resolved, getTemplate func() *options.Template) *options.Resolved {
	if d.Options == nil && (current == nil || !current.hasDefaultOptions()) {
		return desired
	}
	provided := d.Options
	if desired.IsUnknown(options.UseDefaultOptions) {
		provided = markUnknown(provided, current)
	}
	selectForLaunch := func(previous *options.Resolved) *options.Resolved {
		var template *options.Template
		if desired.DefaultsDependOnTemplate(provided) {
			template = getTemplate()
		}
		return desired.SelectDefaults(provided, template, previous)
	}
	switch {
	case current == nil && GetPolicy(desired).Stopped:
		return desired
	case current == nil:
		return selectForLaunch(nil)
	case desired.IsUnknown(options.UseDefaultOptions):
		return desired.WithDefaults(provided)
	}
	if launch := current.PendingLaunch; launch != nil {
		if resumed := desired.RetainDefaults(provided, options.Resolve(desired.Kind, launch.Config)); launch.Matches(resumed) {
			return resumed
		}
	}
	if successor := current.Successor; successor != nil {
		// A killed apply, or another workspace, may have launched the job with the present defaults.
		if selected := selectForLaunch(current.Options); successor.Hash.Matches(selected.ComputeLaunchHash(), false) {
			return selected
		}
	}
	for _, retained := range current.listRetainedOptions(desired, provided) {
		if !BuildPlan(current, retained).SubmitsJob() {
			return retained
		}
	}
	return selectForLaunch(current.Options)
}

func (r *Record) hasDefaultOptions() bool {
	hasDefaults := func(release *Release) bool { return release.Config[options.DefaultOptions] != nil }
	return r.Options.GetDefaults() != nil || r.PendingLaunch != nil && r.PendingLaunch.Config[options.DefaultOptions] != nil ||
		slices.ContainsFunc(r.ListPreviousReleases(), hasDefaults)
}

// listRetainedOptions returns desired with the defaults of each job that the plan could keep.
func (r *Record) listRetainedOptions(desired *options.Resolved, provided options.Defaults) []*options.Resolved {
	if r.Imported != nil && provided != nil && !desired.DisablesDefaults() {
		// State holds the job's own values, so each one that has a default counts as an earlier value of that default.
		return []*options.Resolved{desired.WithDefaults(r.Options.ExtractDefaults(func(name string) bool { return provided[name] != nil }))}
	}
	retained := []*options.Resolved{desired.RetainDefaults(provided, r.Options)}
	if r.CanRestorePrevious() {
		retained = append(retained, desired.RetainDefaults(provided, options.Resolve(desired.Kind, r.Rollout.Previous.Config)))
	}
	return retained
}

// markUnknown returns an unknown value for each default of the provider or of current, which may be nil.
func markUnknown(provided options.Defaults, current *Record) options.Defaults {
	unknown := options.Defaults{}
	for name := range provided {
		unknown[name] = options.Unknown{}
	}
	if current != nil {
		for name := range current.Options.GetDefaults() {
			unknown[name] = options.Unknown{}
		}
	}
	return unknown
}

// CheckUnknownDefaults fails if only unknown defaults make the plan replace the job. They may turn out to be unchanged,
// and Terraform cannot cancel a replacement at apply.
func (p Plan) CheckUnknownDefaults() []diagnostic.Diagnostic {
	names, defaults := p.changes.byClass[options.Replace], p.desired.GetDefaults()
	isCertain := func(name string) bool { return defaults[name] == nil || !p.desired.IsUnknown(name) }
	if len(names) == 0 || !p.StopsCurrentJob() || slices.ContainsFunc(names, isCertain) {
		return nil
	}
	return p.current.NewErrors("could be replaced because of unknown defaults",
		fmt.Sprintf("The job needs a new launch, and these options from the provider's %s are not known until apply: %s. "+
			"An update cannot change them.",
			options.DefaultOptions, strings.Join(names, ", ")),
		"Apply the resources that they depend on first, with -target, or set the options on the job.")
}
