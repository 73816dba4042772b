package simulator

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	validateOnlyExperiment   = "graph_validate_only"
	createOrUpdateExperiment = "create_or_update_job"
	highAvailabilityOption   = "requires_high_availability"

	maxLabels     = 64
	maxLabelBytes = 128
	maxNameLength = 1024
	workerLimit   = 4000
)

type launchKind int

const (
	classicLaunch launchKind = iota
	flexLaunch
	programLaunch
)

// Environment is a job's runtime environment. The Flex type is used for every launch, because it has the most fields.
type Environment = dataflow.FlexTemplateRuntimeEnvironment

func cloneEnvironment(env Environment) Environment {
	env.AdditionalExperiments = slices.Clone(env.AdditionalExperiments)
	env.AdditionalPipelineOptions = slices.Clone(env.AdditionalPipelineOptions)
	env.AdditionalUserLabels = maps.Clone(env.AdditionalUserLabels)
	return env
}

// launch is a parsed launch request. It is immutable once the job exists.
type launch struct {
	scope
	kind         launchKind
	sdk          string
	streaming    bool
	env          Environment
	requestedEnv Environment // env without pipeline options given as text and without the Flex spec's defaults
	parameters   map[string]string
	templatePath string
	body         []byte
	external     bool // from LaunchExternalJob, so exempt from quotas and scripts

	update       bool
	replaceID    string // a program names its target by ID
	fromSnapshot string

	template        *template
	extraOptions    map[string]string     // from additionalPipelineOptions
	submitted       *dataflow.Environment // the environment of a jobs.create request
	clientRequestID string
	launcherError   string // the job is created, and then fails with this message
}

func (l *launch) getZone() string { return cmp.Or(l.env.WorkerZone, l.env.Zone) }

// getImage returns the Flex spec's image, or "" for another launchKind.
func (l *launch) getImage() string {
	if l.template == nil {
		return ""
	}
	return l.template.image
}

// usesFlexRS reports whether the job has a FlexRS goal, or the experiments that the SDKs derive from one.
func (l *launch) usesFlexRS() bool {
	return strings.HasSuffix(l.env.FlexrsGoal, "_OPTIMIZED") ||
		(l.hasExperiment("flexible_resource_scheduling") && l.hasExperiment("delayed_launch"))
}

func (l *launch) requiresHighAvailability() bool {
	return l.hasExperiment(highAvailabilityOption) || l.getExperiment(highAvailabilityOption) == "true"
}

// getExperiment returns the value of a NAME=VALUE experiment or service option.
func (l *launch) getExperiment(name string) string {
	for _, experiment := range l.env.AdditionalExperiments {
		if key, value, _ := strings.Cut(experiment, "="); key == name {
			return value
		}
	}
	return ""
}

func (l *launch) hasExperiment(name string) bool {
	return slices.Contains(l.env.AdditionalExperiments, name)
}

// portableRunnerExperiments make a Java Flex launcher turn on Streaming Engine. A classic template keeps the runner of its build.
var portableRunnerExperiments = []string{
	"use_runner_v2", "enable_portable_runner", "use_unified_worker", "beam_fn_api", "use_portable_job_submission",
}

// usesStreamingEngine reports whether the job uses Streaming Engine, as every Python and Go streaming job does.
func (l *launch) usesStreamingEngine() bool {
	portableRunner := l.kind == flexLaunch && slices.ContainsFunc(portableRunnerExperiments, l.hasExperiment)
	return l.streaming && (portableRunner || l.env.EnableStreamingEngine || l.hasExperiment("enable_streaming_engine") || l.sdk != sdkJava)
}

// admitJob creates the job for a validated launch. It fails on a name conflict or an exceeded job quota.
func (s *Simulator) admitJob(l *launch) (*job, error) {
	j := &job{launch: l}
	if err := s.resolveJobName(j); err != nil {
		return nil, err
	}
	if !l.external {
		if err := s.checkJobQuota(l.project); err != nil && j.replaces == nil {
			return nil, err
		}
		j.script = s.consumeScripts(j)
	}
	override(&j.script.FailStart, l.launcherError)
	if snap := s.snapshotsByID[l.fromSnapshot]; snap != nil && snap.hasExpiredSources(s.clock.now) {
		j.script.Idle = true
	}
	j.hasGraph = l.kind != flexLaunch
	s.registerJob(j)
	if l.kind == flexLaunch || l.usesFlexRS() {
		s.enterState(j, stateQueued)
	} else {
		s.enterState(j, statePending)
	}
	return j, nil
}

// findUpdateTarget returns the job that l would update, or nil.
func (s *Simulator) findUpdateTarget(l *launch) *job {
	return s.findJobByName(l.scope, func(j *job) bool { return j.isUpdatable() && matchesFilter(l.replaceID, j.id) })
}

// resolveJobName links j to the job that it replaces, and checks that no other active job has its name.
// An error that the service reports only from a Flex launcher is stored in j.launcherError.
func (s *Simulator) resolveJobName(j *job) (err error) {
	target := s.findUpdateTarget(j.launch)
	isUpdate := j.update || (target != nil && j.hasExperiment(createOrUpdateExperiment))
	switch {
	case !isUpdate && s.findJobByName(j.scope, (*job).isActive) != nil:
		return newServiceError(http.StatusConflict, "The workflow could not be created. Causes: %s", formatWithTraceID(
			"There is already an active job named %s. If you want to submit a second job, try again by setting a different name.", j.name))
	case isUpdate && target == nil:
		err = newServiceError(http.StatusNotFound, "Could not find a job named %s in RUNNING OR DRAINING state to update.", j.name)
		return j.deferFlexError(err, s.config.FlexUpdateFailsLate)
	case s.isParallelUpdate(j.launch, isUpdate):
		if j.parallel, err = s.parseParallelUpdate(j.launch, target); err != nil {
			j.parallel = nil
			return j.deferFlexError(err, !s.config.FlexParallelUpdateFailsEarly)
		}
	case !isUpdate:
	case !target.streaming:
		return newModificationError("Cannot perform operation 'reload' on Job: %s. Job has type BATCH.", target.id)
	case target.activeSnapshot != nil:
		return newSnapshotInProgressError("reload", target)
	default:
		j.replaces = target
	}
	return nil
}

// deferFlexError stores err in l.launcherError if l is a Flex launch and deferred is true. Otherwise it returns err.
func (l *launch) deferFlexError(err error, deferred bool) error {
	if l.kind != flexLaunch || !deferred {
		return err
	}
	l.launcherError = err.Error()
	return nil
}

var (
	jobNamePattern = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	labelPattern   = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

// checkSettings validates the name, the environment and the labels of l.
func (s *Simulator) checkSettings(l *launch) error {
	env := &l.env
	validName := jobNamePattern.MatchString(l.name) || (l.kind == classicLaunch && l.name != "")
	_, validPause := l.parsePauseDuration()
	switch {
	case !validName || len(l.name) > maxNameLength:
		return newInvalidArgumentError("JobName invalid; the name must consist of only the characters [-a-z0-9], " +
			"starting with a letter and ending with a letter or number")
	case min(env.NumWorkers, env.MaxWorkers, env.DiskSizeGb) < 0 || max(env.NumWorkers, env.MaxWorkers) > workerLimit:
		return newInvalidArgumentError("The number of workers or the disk size is out of range.")
	case !validPause:
		return newInvalidArgumentError("%s must have the form pause_duration:D, with D from 1h to 7d.", pauseExperiment)
	case env.WorkerRegion != "" && env.WorkerZone != "":
		return newInvalidArgumentError("workerRegion and workerZone are mutually exclusive.")
	case l.kind != programLaunch && env.TempLocation != "" && !strings.HasPrefix(env.TempLocation, "gs://"):
		return newInvalidArgumentError("The temp location must be a Cloud Storage URL beginning with gs://.")
	case len(env.AdditionalUserLabels) > maxLabels:
		return newInvalidArgumentError("Encountered an invalid user label. A job can have at most %d labels.", maxLabels)
	}
	return s.checkLabels(env.AdditionalUserLabels)
}

func (s *Simulator) checkLabels(labels map[string]string) error {
	for key, value := range labels {
		validStart := key != "" && (s.config.AnyLabelKeyStart || unicode.IsLetter([]rune(key)[0]))
		if !validStart || !labelPattern.MatchString(key) || !labelPattern.MatchString(value) || max(len(key), len(value)) > maxLabelBytes {
			return newInvalidArgumentError("Encountered an invalid user label. Key: %q, value: %q.", key, value)
		}
	}
	return nil
}
