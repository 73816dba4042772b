package job

import (
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Location is a project and a region.
type Location struct{ Project, Region string }

// GetLocation returns the project and the region that config sets.
func GetLocation(config interface{ Text(name string) string }) Location {
	return Location{Project: config.Text(options.Project), Region: config.Text(options.Region)}
}

// LocationAttributes are the attributes that GetDefaultLocation has a value for.
var LocationAttributes = []string{options.Project, options.Region}

// ErrMissingProject is returned if neither a resource nor the provider sets project.
var ErrMissingProject = errors.New(`project is not set. Set it here or on the provider, such as project = "example-project", or set GOOGLE_PROJECT`)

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
		if zone := configured.Zone(); actual == "" || configured.Has(attribute) || attribute == options.Region && (zone.Text != "" || zone.Unknown) {
			continue
		}
		detail := fmt.Sprintf("The job's %s is %s, but its replacement would get the provider's, which is ", attribute, actual)
		switch fallback := d.GetDefaultLocation(attribute, nil); {
		case fallback == options.Unknown{}:
			diagnostics = append(diagnostics, diagnostic.NewError(fmt.Sprintf("Job %q could move", current.Name()),
				detail+fmt.Sprintf("not known until apply. Set %s on the job, such as %[1]s = %q.", attribute, actual)).WithAttribute(attribute))
		case fallback != nil && fallback != actual:
			diagnostics = append(diagnostics, diagnostic.NewError(fmt.Sprintf("Job %q would move", current.Name()),
				detail+fmt.Sprintf("%[3]s. Set %[1]s = %[2]q to keep it there, or %[1]s = %[3]q to move it.", attribute, actual, fallback)).WithAttribute(attribute))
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
		if !record.Options.Has(attribute) && value != "" {
			record.Options = record.Options.With(options.Config{attribute: value})
		}
	}
}
