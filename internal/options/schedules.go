package options

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container or Windows may have no time zone database

	"github.com/robfig/cron/v3"
)

// schedule holds the normalized value of each field that is set.
type schedule map[string]string

// parseSchedules returns the schedules as JSON text, in the order of their names.
func (r *Resolved) parseSchedules(items []any) (value Value) {
	var schedules []schedule
	for i, item := range items {
		if item == nil || item == (Unknown{}) {
			value.Unknown = value.Unknown || item != nil
			continue
		}
		raw, _ := item.(map[string]any)
		origin, diagnosticCount := attributePath{attribute: fmt.Sprintf("%s[%d]", AutoscalingSchedules, i)}, len(r.Diagnostics)
		fields, isUnknown := r.parseFields(schedulesOption, raw, origin)
		maps.DeleteFunc(fields, func(name, text string) bool { return text == "" || name == schedulePriority && text == "0" })
		hasOverride := slices.ContainsFunc(InFlightOptions, func(option *Option) bool { return fields[option.Name] != "" })
		if !isUnknown && len(r.Diagnostics) == diagnosticCount && !hasOverride {
			r.reportError(origin, "Schedule has no effect", "%s must set min_workers, max_workers, worker_utilization_hint or latency_tier.", origin)
		}
		if name := fields[Name]; name != "" && slices.ContainsFunc(schedules, func(other schedule) bool { return other[Name] == name }) {
			r.reportError(origin, "Duplicate schedule", "%s has the name %s, as an earlier schedule does. Rename one of them.", origin, quote(name))
		}
		for j := diagnosticCount; j < len(r.Diagnostics); j++ {
			r.Diagnostics[j].Attribute = AutoscalingSchedules // a diagnostic's path has no list index
		}
		schedules, value.Unknown = append(schedules, fields), value.Unknown || isUnknown
	}
	if len(schedules) > 0 {
		slices.SortStableFunc(schedules, func(a, b schedule) int { return strings.Compare(a[Name], b[Name]) })
		value.Text = FormatValue(schedules)
	}
	return value
}

func (r *Resolved) listSchedules() (schedules []schedule) {
	_ = json.Unmarshal([]byte(r.Text(AutoscalingSchedules)), &schedules) // parseSchedules wrote it, or it is empty
	return schedules
}

func (v *validator) checkSchedules() {
	if !v.Has(AutoscalingSchedules) {
		return
	}
	if !v.OnDataflow() && !v.IsUnknown(Runner) {
		v.addError(AutoscalingSchedules, "Schedules need Dataflow", `%s needs runner = "dataflow".`, AutoscalingSchedules)
	}
	for _, s := range v.listSchedules() {
		minimum, maximum := s[minWorkers], s[maxWorkers]
		if !v.IsUnknown(AutoscalingSchedules) && (minimum != "" || maximum != "") {
			minimum, maximum = cmp.Or(minimum, v.Text(minWorkers)), cmp.Or(maximum, v.Text(maxWorkers))
		}
		if maximum != "" && parseNumber(minimum) > parseNumber(maximum) {
			v.addError(AutoscalingSchedules, "Conflicting options", "During the schedule %s in %s, min_workers is %s and max_workers is %s. "+
				"Set both in the schedule, with min_workers at most max_workers.",
				quote(s[Name]), AutoscalingSchedules, minimum, maximum)
		}
	}
}

// buildScheduleRequests returns runtimeUpdatableParams.schedules. The API takes priority, an int64, as a string.
func (r *Resolved) buildScheduleRequests() (requests []any) {
	for _, s := range r.listSchedules() {
		request, parameters := map[string]any{}, map[string]any{}
		for _, member := range schedulesOption.Members {
			switch text := s[member.Name]; {
			case text == "":
			case member.Field != "":
				parameters[member.Field] = Value{Text: text}.ToJSONValue(member.Type)
			default:
				request[toCamelCase(member.Name)] = text
			}
		}
		request["parameters"] = parameters
		requests = append(requests, request)
	}
	return requests
}

// ConvertSchedules returns the attribute's value for the schedules in a job's runtimeUpdatableParams.
func ConvertSchedules(params map[string]any) (items []any) {
	responses, _ := params["schedules"].([]any)
	for _, element := range responses {
		response, _ := element.(map[string]any)
		parameters, _ := response["parameters"].(map[string]any)
		item := map[string]any{}
		for _, member := range schedulesOption.Members {
			item[member.Name] = nil
			if text := cmp.Or(FormatValue(parameters[member.Field]), FormatValue(response[toCamelCase(member.Name)])); text != "" {
				item[member.Name] = Value{Text: text}.ToJSONValue(member.Type)
			}
		}
		items = append(items, item)
	}
	return items
}

// WithActualSchedules returns r itself if its schedules are equivalent to actual, and otherwise r with actual. A schedule
// that is unchanged keeps its position and spelling, so that a plan shows only the differences.
func (r *Resolved) WithActualSchedules(actual []any) *Resolved {
	normalize := func(items ...any) string { return (&Resolved{}).parseSchedules(items).Text }
	if normalize(actual...) == r.Text(AutoscalingSchedules) {
		return r
	}
	configured, _ := r.config[AutoscalingSchedules].([]any)
	merged, remaining := []any{}, slices.Clone(actual)
	for _, item := range configured {
		index := slices.IndexFunc(remaining, func(other any) bool { return getScheduleName(other) == getScheduleName(item) })
		if index < 0 {
			continue
		}
		if normalize(item) != normalize(remaining[index]) {
			item = remaining[index]
		}
		merged, remaining = append(merged, item), slices.Delete(remaining, index, index+1)
	}
	return r.With(Config{AutoscalingSchedules: append(merged, remaining...)})
}

// WithSchedulesOf returns c with the schedules of other, if that has any.
func (c Config) WithSchedulesOf(other Config) Config {
	if other[AutoscalingSchedules] == nil {
		return c
	}
	merged := c.clone()
	merged[AutoscalingSchedules] = other[AutoscalingSchedules]
	return merged
}

func getScheduleName(item any) string {
	fields, _ := item.(map[string]any)
	return strings.TrimSpace(Config(fields).Text(Name))
}

// OmitsSchedule reports whether actual has a schedule whose name r lacks.
func (r *Resolved) OmitsSchedule(actual []any) bool {
	schedules := r.listSchedules()
	return slices.ContainsFunc(actual, func(item any) bool {
		return !slices.ContainsFunc(schedules, func(s schedule) bool { return s[Name] == getScheduleName(item) })
	})
}

// scheduleMargin extends each period at both ends, for clock skew and the service's delay in applying it.
const scheduleMargin = 15 * time.Minute

// OmitScheduledValues returns scaling without the values that a schedule of r sets at now.
func (r *Resolved) OmitScheduledValues(scaling map[string]string, now time.Time) map[string]string {
	for _, s := range r.listSchedules() {
		crontab, crontabErr := crontabParser.Parse("CRON_TZ=" + cmp.Or(s[scheduleTimeZone], "UTC") + " " + s[scheduleCrontab])
		duration, durationErr := time.ParseDuration(s[scheduleDuration])
		// A schedule from the service that does not parse may be active at any time.
		if crontabErr == nil && durationErr == nil && crontab.Next(now.Add(-duration-scheduleMargin)).After(now.Add(scheduleMargin)) {
			continue
		}
		scaling = omitKeys(scaling, func(name string) bool { return s[name] == scaling[name] })
	}
	return scaling
}

// The fields of a schedule, besides its name and the in-flight options.
const (
	scheduleCrontab  = "crontab"
	scheduleDuration = "duration"
	scheduleTimeZone = "time_zone"
	schedulePriority = "priority"
)

var crontabParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

var crontabRule = Rule{
	Expect:  "a cron expression of five fields (minute, hour, day of month, month, and day of week from 0 to 6) that matches a date",
	Example: "0 9 * * 1-5",
	normalize: func(text string) (string, bool) {
		fields := strings.Fields(text)
		text = strings.Join(fields, " ")
		if len(fields) != 5 { // the parser also takes a time zone prefix
			return text, false
		}
		parsed, err := crontabParser.Parse(text)
		return text, err == nil && !parsed.Next(time.Unix(0, 0).UTC()).IsZero()
	},
}

var scheduleDurationRule = Rule{Expect: "a positive duration in whole seconds, with the units `h`, `m` or `s`", Example: "8h",
	normalize: func(text string) (string, bool) {
		duration, err := time.ParseDuration(strings.ToLower(text))
		return formatNumber(duration.Seconds()) + "s", err == nil && duration > 0 && duration%time.Second == 0
	}}

var timeZoneRule = Rule{Expect: "a name from the IANA time zone database", Example: "Europe/Paris",
	normalize: func(text string) (string, bool) {
		if strings.EqualFold(text, "UTC") {
			return "", true
		}
		_, err := time.LoadLocation(text)
		return text, err == nil && text != "Local"
	}}

var schedulesOption = &Option{
	Name: AutoscalingSchedules, Subject: "Scaling", Type: ObjectList, Change: InFlight, Runners: dataflowOnly, isSetting: true,
	Help: "Recurring periods in which a streaming job scales with other values. Needs Streaming Engine.",
	Members: []*Option{
		{
			Name: Name, Presence: Required, Rule: patternRule(`\S(.*\S)?`, "a name", "peak"),
			Help: "The schedule's name, which is unique within the job.",
		},
		{Name: scheduleCrontab, Presence: Required, Rule: crontabRule, Help: "When each period starts."},
		{Name: scheduleDuration, Presence: Required, Rule: scheduleDurationRule, Help: "How long each period lasts."},
		{Name: scheduleTimeZone, Rule: timeZoneRule, Default: "`UTC`", Help: "The time zone of `crontab`."},
		newOption(schedulePriority, Int, integerRule(0, MaxExactInteger, "1"), "0",
			"The schedule with the highest priority applies when periods overlap."),
		newScheduledOption(minWorkers, "minWorkerCount"),
		newScheduledOption(maxWorkers, "maxWorkerCount"),
		newScheduledOption("worker_utilization_hint", "cpuUtilizationTarget"),
		newScheduledOption("latency_tier", "latencyTarget"),
	},
}

// newScheduledOption returns the field that overrides an in-flight option. field is its key in the API's parameters.
func newScheduledOption(name, field string) *Option {
	option := scalingOptions[slices.IndexFunc(scalingOptions, func(option *Option) bool { return option.Name == name })]
	help := "The value of `" + name + "` during each period."
	return &Option{Name: name, Type: option.Type, Rule: option.Rule, Field: field, Default: "the job's own", Help: help}
}
