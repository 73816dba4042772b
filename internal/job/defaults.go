package job

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// DefaultLabelsAttribute is the provider attribute that holds Defaults.Labels.
const DefaultLabelsAttribute = "default_labels"

// Defaults are the provider attributes that complete a job's configuration.
type Defaults struct {
	Location Location
	Labels   map[string]string
	// Options is nil if the provider has no default_options. Its values can be unknown.
	Options options.Defaults
	// DeletionPolicy is empty if the provider sets none.
	DeletionPolicy string
	// UnknownAttributes is the set of provider attributes that are unknown until apply.
	UnknownAttributes map[string]bool
}

// CanCallService is false while the provider's credentials or endpoints are unknown.
func (d Defaults) CanCallService() bool {
	for name := range d.UnknownAttributes {
		if name != options.Project && name != options.Region && name != DefaultLabelsAttribute && name != options.DeletionPolicy {
			return false
		}
	}
	return true
}

// ErrUnknownAttributes prevents a read that could find the wrong job.
var ErrUnknownAttributes = errors.New("unknown until apply")

// NewUnknownAttributesError returns ErrUnknownAttributes with the attributes' names.
func (d Defaults) NewUnknownAttributesError() error {
	return fmt.Errorf("provider attributes %s are %w", strings.Join(slices.Sorted(maps.Keys(d.UnknownAttributes)), ", "), ErrUnknownAttributes)
}

// GetEffectiveLabels returns the labels that a job launched with desired gets on platform.
func (d Defaults) GetEffectiveLabels(desired *options.Resolved, platform Platform) map[string]string {
	labels := map[string]string{}
	if platform.GetCapabilities().UsesDefaultLabels {
		maps.Copy(labels, d.Labels)
	}
	maps.Copy(labels, desired.Entries(options.Labels))
	return labels
}

// GetDefaultedAttributes returns the planned value of each computed attribute that configured omits.
// current is nil for a creation.
func (d Defaults) GetDefaultedAttributes(configured *options.Resolved, current *Record, platform Platform) options.Config {
	planned := options.Config{}
	for _, option := range defaultedOptions {
		name := option.Name
		if !option.On(configured.Kind) || configured.Config()[name] != nil {
			continue
		}
		switch {
		case configured.IsUnknown(name), name == options.DeletionPolicy && d.UnknownAttributes[name]:
			planned[name] = options.Unknown{}
		case name == options.DeletionPolicy && d.DeletionPolicy != "":
			planned[name] = d.DeletionPolicy
		case configured.Has(name):
			planned[name] = configured.Text(name)
		case current != nil && current.Options.Has(name):
			planned[name] = current.Options.Config()[name]
		case name == options.Name || configured.IsUnknown(options.Runner):
			planned[name] = options.Unknown{}
		case !platform.GetCapabilities().UsesLocation:
			planned[name] = nil
		case configured.MayHideOptions() && (name != options.Region || configured.Zone().Text == ""):
			planned[name] = options.Unknown{}
		default:
			planned[name] = d.GetDefaultLocation(name, configured)
		}
	}
	return planned
}

var defaultedOptions = slices.DeleteFunc(slices.Clone(options.All), func(o *options.Option) bool { return o.Presence != options.Defaulted })

// Location is a project and a region.
type Location struct{ Project, Region string }

// GetLocation returns the project and the region that config sets.
func GetLocation(config interface{ Text(name string) string }) Location {
	return Location{Project: config.Text(options.Project), Region: config.Text(options.Region)}
}

// ToConfig is the inverse of GetLocation.
func (l Location) ToConfig() options.Config {
	return options.Config{options.Project: l.Project, options.Region: l.Region}
}

// LocationAttributes are the attributes that GetDefaultLocation has a value for.
var LocationAttributes = []string{options.Project, options.Region}

// ErrMissingProject is returned if neither a resource nor the provider sets project.
var ErrMissingProject = errors.New(`project is not set. ` +
	`Set it here or on the provider, such as project = "example-project", or set GOOGLE_PROJECT`)

// GetDefaultLocation returns the value of project or region for a configuration that omits it: a
// string, options.Unknown or nil. configured is nil for an object that has no zone.
func (d Defaults) GetDefaultLocation(attribute string, configured *options.Resolved) any {
	var zone options.Value
	if configured != nil && attribute == options.Region {
		zone = configured.Zone()
	}
	value := map[string]string{options.Project: d.Location.Project, options.Region: d.Location.Region}[attribute]
	switch {
	case zone.Text != "":
		return options.RegionOfZone(zone.Text)
	case zone.Unknown || d.UnknownAttributes[attribute]:
		return options.Unknown{}
	case value == "":
		return nil
	}
	return value
}

// ResolveLocation normalizes location, and fills its empty fields with GetDefaultLocation.
func (d Defaults) ResolveLocation(location Location, configured *options.Resolved) (Location, error) {
	if !d.CanCallService() {
		return location, d.NewUnknownAttributesError()
	}
	resolve := func(attribute, value string, rule options.Rule) (string, error) {
		if value == "" {
			switch fallback := d.GetDefaultLocation(attribute, configured).(type) {
			case string:
				value = fallback
			case options.Unknown:
				return "", d.NewUnknownAttributesError()
			default:
				return "", ErrMissingProject
			}
		}
		value, err := rule.Normalize(value)
		if err != nil {
			return "", fmt.Errorf("the %s %w", attribute, err)
		}
		return value, nil
	}
	project, err := resolve(options.Project, location.Project, options.ProjectRule)
	if err != nil {
		return location, err
	}
	region, err := resolve(options.Region, location.Region, options.RegionRule)
	return Location{project, region}, err
}

// CheckReplacementLocation fails if a replacement would move the job to the provider's project or
// region. Terraform plans the new job as a creation, without the old job's location.
func (d Defaults) CheckReplacementLocation(current *Record, configured *options.Resolved) []diagnostic.Diagnostic {
	var diagnostics []diagnostic.Diagnostic
	for _, attribute := range LocationAttributes {
		actual := current.Options.Text(attribute)
		hasZone := attribute == options.Region && (configured.Zone().Text != "" || configured.Zone().Unknown)
		if actual == "" || configured.Has(attribute) || hasZone {
			continue
		}
		detail := fmt.Sprintf("The job's %s is %s, but its replacement would get the provider's, which is ", attribute, actual)
		switch fallback := d.GetDefaultLocation(attribute, nil); {
		case fallback == options.Unknown{}:
			diagnostics = append(diagnostics, diagnostic.NewError(fmt.Sprintf("Job %q could move", current.Name()),
				detail+fmt.Sprintf("not known until apply. Set %s on the job, such as %[1]s = %q.", attribute, actual)).WithAttribute(attribute))
		case fallback != nil && fallback != actual:
			diagnostics = append(diagnostics, diagnostic.NewError(fmt.Sprintf("Job %q would move", current.Name()),
				detail+fmt.Sprintf("%[3]s. Set %[1]s = %[2]q to keep it there, or %[1]s = %[3]q to move it.", attribute, actual, fallback),
			).WithAttribute(attribute))
		}
	}
	return diagnostics
}

// SetMovedLocation completes the location of a job whose previous provider stored none. It uses
// desired if that is not nil, and otherwise the defaults.
func (d Defaults) SetMovedLocation(record *Record, desired *options.Resolved) {
	for _, attribute := range LocationAttributes {
		value, _ := d.GetDefaultLocation(attribute, record.Options).(string)
		if desired != nil {
			value = desired.Text(attribute)
		}
		if record.Moved && !record.Options.Has(attribute) && value != "" {
			record.Options = record.Options.With(options.Config{attribute: value})
		}
	}
}
