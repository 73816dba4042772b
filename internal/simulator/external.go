package simulator

import (
	"cmp"
	"fmt"
	"maps"
)

// ExternalLaunch is a launch by another client. If Template is empty, it uses the template of the job that it
// updates, or a classic streaming template with no metadata.
type ExternalLaunch struct {
	Project, Region, Name, Template string
	Parameters, Labels              map[string]string
	MaxWorkers                      int64
	StreamingEngine, Update         bool
	Environment                     Environment // Labels, MaxWorkers and StreamingEngine are added to it
}

func (e *ExternalLaunch) newLaunch() *launch {
	env := cloneEnvironment(e.Environment)
	if len(e.Labels) > 0 {
		env.AdditionalUserLabels = mergeMaps(env.AdditionalUserLabels, e.Labels)
	}
	override(&env.MaxWorkers, e.MaxWorkers)
	override(&env.EnableStreamingEngine, e.StreamingEngine)
	return &launch{
		scope:    scope{e.Project, cmp.Or(e.Region, defaultRegion), e.Name},
		external: true, update: e.Update, templatePath: e.Template, parameters: maps.Clone(e.Parameters), env: env,
	}
}

// LaunchExternalJob starts a job without an API call, so no quota, fault or script applies.
func (s *Simulator) LaunchExternalJob(request ExternalLaunch) (id string, err error) {
	s.lock()
	defer s.mu.Unlock()
	return s.launchExternalTemplate(request.newLaunch())
}

// UpdateJobExternally updates a job as another client would, and returns the replacement's ID. edit receives the
// job's own launch, with its labels in Labels and the rest of its environment in Environment, and may change any
// field. For a job from jobs.create, only the fields that newProgramLaunch reads have an effect.
func (s *Simulator) UpdateJobExternally(id string, edit func(*ExternalLaunch)) (newID string, err error) {
	s.lock()
	defer s.mu.Unlock()
	old := s.jobsByID[id]
	if old == nil {
		return "", fmt.Errorf("job %s does not exist", id)
	}
	request := ExternalLaunch{
		Project: old.project, Region: old.region, Name: old.name, Update: true, Environment: cloneEnvironment(old.requestedEnv),
		Parameters: mergeMaps(old.parameters), Labels: mergeMaps(old.requestedEnv.AdditionalUserLabels),
	}
	request.Environment.AdditionalUserLabels = nil
	edit(&request)
	l := request.newLaunch()
	if old.kind != programLaunch || l.templatePath != "" {
		return s.launchExternalTemplate(l)
	}
	l.deriveProgramLaunch(old.launch)
	if err := s.checkSettings(l); err != nil {
		return "", err
	}
	j, err := s.admitJob(l)
	return j.getID(), err
}

func (s *Simulator) launchExternalTemplate(l *launch) (id string, err error) {
	switch old := s.findUpdateTarget(l); {
	case l.templatePath != "":
		if l.template, err = s.readTemplate(l.templatePath); err != nil {
			return "", err
		}
	case l.update && old != nil && old.template != nil:
		l.template, l.templatePath = old.template, old.templatePath
	default:
		l.template, l.templatePath = &template{kind: classicLaunch, sdk: sdkJava, streaming: true}, "gs://elsewhere/"+l.name
	}
	l.kind = l.template.kind
	if err := s.resolveTemplate(l); err != nil {
		return "", err
	}
	j, err := s.admitJob(l)
	return j.getID(), err
}

// SetState sets a job's state immediately. The JOB_STATE_ prefix is optional. A job in a state that the API does
// not define is active, and stays in that state until the next SetState or a stop request.
func (s *Simulator) SetState(id, state string) {
	s.withJob(id, func(j *job) {
		switch state = qualifyState(state); {
		case state == stateFailed:
			s.failJob(j, "")
		case state == stateRunning && j.isActive() && !j.ran:
			s.startJob(j)
		default:
			s.enterState(j, state)
		}
	})
}

// ScaleJob sets a job's maximum worker count in flight.
func (s *Simulator) ScaleJob(id string, maxWorkers int64) {
	s.withJob(id, func(j *job) {
		values := j.inFlight
		values.MaxNumWorkers = maxWorkers
		s.setInFlight(j, values)
	})
}

// PurgeJob removes a job from the API, as the service does 30 days after it ends. An active job is cancelled first.
func (s *Simulator) PurgeJob(id string) {
	s.withJob(id, func(j *job) {
		if j.isActive() {
			s.enterState(j, stateCancelled)
		}
		j.purged = true
	})
}

// SetJobHidden makes calls for a job return 404 and lists omit it, while the job itself continues.
func (s *Simulator) SetJobHidden(id string, hidden bool) {
	s.withJob(id, func(j *job) { j.hidden = hidden })
}

// RunPendingEvents ends every transient state that no script holds, and worker startup. A batch job's RUNNING is
// transient unless Config.BatchRun is set.
func (s *Simulator) RunPendingEvents() {
	s.lock()
	defer s.mu.Unlock()
	s.clock.fastForward()
}
