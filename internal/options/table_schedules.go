package options

import (
	"strings"
	"time"
	_ "time/tzdata" // a container or Windows may have no time zone database

	"github.com/robfig/cron/v3"
)

// AutoscalingSchedules is the attribute that holds a job's schedules.
const AutoscalingSchedules = "autoscaling_schedules"

// The fields of a schedule, besides its name and the in-flight options.
const (
	scheduleCrontab  = "crontab"
	scheduleDuration = "duration"
	scheduleTimeZone = "time_zone"
	schedulePriority = "priority"
)

var crontabParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

var crontabRule = Rule{
	Expect: "a cron expression of five fields (minute, hour, day of month, month, and day of week from 0 to 6) that matches a date", Example: "0 9 * * 1-5",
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

var scheduleDurationRule = Rule{Expect: "a positive duration in whole seconds, with the units `h`, `m` or `s`", Example: "8h", normalize: func(text string) (string, bool) {
	duration, err := time.ParseDuration(strings.ToLower(text))
	return formatNumber(duration.Seconds()) + "s", err == nil && duration > 0 && duration%time.Second == 0
}}

var timeZoneRule = Rule{Expect: "a name from the IANA time zone database", Example: "Europe/Paris", normalize: func(text string) (string, bool) {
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
		{Name: Name, Presence: Required, Rule: patternRule(`\S(.*\S)?`, "a name", "peak"), Help: "The schedule's name, which is unique within the job."},
		{Name: scheduleCrontab, Presence: Required, Rule: crontabRule, Help: "When each period starts."},
		{Name: scheduleDuration, Presence: Required, Rule: scheduleDurationRule, Help: "How long each period lasts."},
		{Name: scheduleTimeZone, Rule: timeZoneRule, Default: "`UTC`", Help: "The time zone of `crontab`."},
		{
			Name: schedulePriority, Type: Int, Rule: integerRule(0, MaxExactInteger, "1"), Default: "0",
			Help: "The schedule with the highest priority applies when periods overlap.",
		},
		newScheduledOption(minWorkers, "minWorkerCount"),
		newScheduledOption(maxWorkers, "maxWorkerCount"),
		newScheduledOption("worker_utilization_hint", "cpuUtilizationTarget"),
		newScheduledOption("latency_tier", "latencyTarget"),
	},
}

// newScheduledOption returns the field that overrides an in-flight option. field is its key in the API's parameters.
func newScheduledOption(name, field string) *Option {
	member := &Option{Name: name, Field: field, Default: "the job's own", Help: "The value of `" + name + "` during each period."}
	for _, option := range scalingOptions {
		if option.Name == name {
			member.Type, member.Rule = option.Type, option.Rule
		}
	}
	return member
}
