package simulator

import (
	"slices"
	"strconv"
	"strings"
)

// An enum lists its names by protocol number, as clients may send either.
type enum []string

func newEnum(prefix, names string) enum {
	values := strings.Fields(names)
	for i := range values {
		values[i] = prefix + values[i]
	}
	return values
}

func (e enum) parseName(field, value string) (string, error) {
	if slices.Contains(e, value) {
		return value, nil
	}
	if number, err := strconv.Atoi(value); err == nil && number >= 0 && number < len(e) {
		return e[number], nil
	}
	return "", newInvalidValueError(field, value)
}

var (
	jobStates = newEnum(statePrefix, "UNKNOWN STOPPED RUNNING DONE FAILED CANCELLED UPDATED DRAINING DRAINED "+
		"PENDING CANCELLING QUEUED RESOURCE_CLEANING_UP PAUSING PAUSED")
	jobViews      = newEnum("JOB_VIEW_", "UNKNOWN SUMMARY ALL DESCRIPTION")
	listFilters   = newEnum("", "UNKNOWN ALL TERMINATED ACTIVE")
	templateViews = newEnum("", "METADATA_ONLY")
	importances   = newEnum("JOB_MESSAGE_", "IMPORTANCE_UNKNOWN DEBUG DETAILED WARNING ERROR BASIC")
	algorithms    = newEnum("AUTOSCALING_ALGORITHM_", "UNKNOWN NONE BASIC")
	flexRSGoals   = newEnum("FLEXRS_", "UNSPECIFIED SPEED_OPTIMIZED COST_OPTIMIZED")
)

// enumFields holds the enums of request bodies by JSON field name, each of which has one meaning.
var enumFields = map[string]enum{
	"algorithm":                  algorithms,
	"autoscalingAlgorithm":       algorithms,
	"behaviors":                  newEnum("", "DATA_SAMPLING_BEHAVIOR_UNSPECIFIED DISABLED ALWAYS_ON EXCEPTIONS"),
	"currentState":               jobStates,
	"defaultPackageSet":          newEnum("DEFAULT_PACKAGE_SET_", "UNKNOWN NONE JAVA PYTHON"),
	"flexResourceSchedulingGoal": flexRSGoals,
	"flexrsGoal":                 flexRSGoals,
	"ipConfiguration":            newEnum("WORKER_IP_", "UNSPECIFIED PUBLIC PRIVATE"),
	"language":                   newEnum("", "UNKNOWN JAVA PYTHON GO YAML"),
	"requestedState":             jobStates,
	"sdkSupportStatus":           newEnum("", "UNKNOWN SUPPORTED STALE DEPRECATED UNSUPPORTED"),
	"shuffleMode":                newEnum("", "SHUFFLE_MODE_UNSPECIFIED VM_BASED SERVICE_BASED"),
	"streamingMode":              newEnum("STREAMING_MODE_", "UNSPECIFIED EXACTLY_ONCE AT_LEAST_ONCE"),
	"teardownPolicy":             newEnum("TEARDOWN_", "POLICY_UNKNOWN ALWAYS ON_SUCCESS NEVER"),
	"type":                       newEnum("JOB_TYPE_", "UNKNOWN BATCH STREAMING"),
}
