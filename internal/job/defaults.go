package job

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

var defaultedOptions = slices.DeleteFunc(slices.Clone(options.All), func(option *options.Option) bool { return option.Presence != options.Defaulted })
