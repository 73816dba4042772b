package options

import (
	"slices"
	"strings"
)

// InFlightOptions are the options that jobs.update can change on a running Streaming Engine job.
var InFlightOptions = filterTable(func(option *Option) bool { return option.Live != nil })

// BuildScalingUpdate returns the runtimeUpdatableParams and update mask that set the named options to their configured
// values. An unset option is reset to the service's default.
func (r *Resolved) BuildScalingUpdate(names []string) (params map[string]any, mask string) {
	params = map[string]any{}
	var paths []string
	for _, option := range InFlightOptions {
		if !slices.Contains(names, option.Name) {
			continue
		}
		paths = append(paths, "runtime_updatable_params."+option.Live.Mask)
		if r.Has(option.Name) || !option.Live.ResetByMask {
			params[option.Live.Field] = Value{Text: r.getScalingValue(option)}.ToJSONValue(option.Type)
		}
	}
	if slices.Contains(names, AutoscalingSchedules) {
		paths, params["schedules"] = append(paths, "runtime_updatable_params.schedules"), r.buildScheduleRequests()
	}
	return params, strings.Join(paths, ",")
}

func (r *Resolved) getScalingValue(option *Option) string {
	if r.Has(option.Name) {
		return r.Text(option.Name)
	}
	return option.Live.Default
}

// ParseScalingValues returns the valid values in a job's runtimeUpdatableParams, by option name.
func ParseScalingValues(params map[string]any) map[string]string {
	values := map[string]string{}
	for _, option := range InFlightOptions {
		if value, err := option.Rule.Normalize(FormatValue(params[option.Live.Field])); err == nil && value != "" {
			values[option.Name] = value
		}
	}
	return values
}
