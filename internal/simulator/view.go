package simulator

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	typeBatch     = "JOB_TYPE_BATCH"
	typeStreaming = "JOB_TYPE_STREAMING"

	viewAll         = "JOB_VIEW_ALL"
	viewDescription = "JOB_VIEW_DESCRIPTION"
)

func formatJobType(streaming bool) string {
	if streaming {
		return typeStreaming
	}
	return typeBatch
}

func (s *Simulator) getJob(r *request) (any, error) {
	view, err := r.parseEnumParam("view", jobViews)
	if err != nil {
		return nil, err
	}
	j, err := s.findRequestedJob(r)
	if err != nil {
		return nil, err
	}
	result := s.buildSummaryView(j)
	result.RuntimeUpdatableParams = s.buildScalingView(j, view)
	if view != viewAll && view != viewDescription {
		return result, nil
	}
	isReadable := (view == viewDescription && s.config.DescribeFailedStart) || (r.getParam("fields") != "" && s.config.FieldsAvoidFailedStart)
	if j.kind == classicLaunch && j.state == stateFailed && !j.ran && !isReadable {
		return nil, newFailedPreconditionError("%s", j.failure)
	}
	if j.hasGraph && !s.sparse {
		result.Environment = s.buildFullEnvironment(j)
		result.PipelineDescription = &dataflow.PipelineDescription{DisplayData: s.buildDisplayData(j), ExecutionPipelineStage: graphStages()}
	}
	if view == viewAll && j.ran {
		result.Steps = graphSteps()
	}
	return result, nil
}

// buildLaunchView omits the state, as the service's launch response does.
func (s *Simulator) buildLaunchView(j *job) *dataflow.Job {
	result := s.buildListView(j)
	result.CurrentState, result.CurrentStateTime, result.JobMetadata = "", "1970-01-01T00:00:00Z", nil
	result.ClientRequestId = j.clientRequestID
	return result
}

func (s *Simulator) buildListView(j *job) *dataflow.Job {
	result := &dataflow.Job{
		Id: j.id, Name: j.name, ProjectId: j.project, Location: j.region,
		CurrentState: j.state, CurrentStateTime: formatTimestamp(j.stateTime),
		CreateTime: formatTimestamp(j.createTime), StartTime: formatTimestamp(j.createTime),
	}
	if j.hasGraph && !s.sparse {
		result.Type = formatJobType(j.streaming)
		result.JobMetadata = &dataflow.JobMetadata{SdkVersion: buildSDKVersion(j)}
	}
	if j.isQueuedInLauncher() && s.config.QueuedReportsBatch && !s.sparse {
		result.Type = typeBatch
	}
	return result
}

func (s *Simulator) buildSummaryView(j *job) *dataflow.Job {
	result := s.buildListView(j)
	result.Labels = s.buildLabels(j)
	result.ClientRequestId, result.CreatedFromSnapshotId = j.clientRequestID, j.fromSnapshot
	result.ReplacedByJobId = j.replacedBy.getID()
	result.ReplaceJobId, result.Pausable = s.getReplaceJobID(j), j.hasGraph && j.isActive() && j.isPausable()
	if j.resuming {
		result.RequestedState = stateRunning
	} else if j.isActive() {
		result.RequestedState = cmp.Or(map[string]string{stateDraining: stateDrained, stateCancelling: stateCancelled}[j.state], j.stopRequested)
	}
	if j.ran {
		result.StageStates = buildStageStates(j)
	}
	if !s.sparse {
		result.Environment = buildSummaryEnvironment(j)
	}
	return result
}

func (j *job) isQueuedInLauncher() bool { return j.state == stateQueued && !j.hasGraph }

func (s *Simulator) getReplaceJobID(j *job) string {
	switch {
	case !j.hasGraph && !s.config.LinkQueuedReplacement, s.config.ValidationOmitsReplaceJobID && j.hasExperiment(validateOnlyExperiment):
		return ""
	case j.parallel != nil && s.config.ParallelUpdateLinksJobs:
		return j.parallel.target.id
	}
	return j.replaces.getID()
}

var invalidLabelCharacter = regexp.MustCompile(`[^a-z0-9_-]`)

func (s *Simulator) buildLabels(j *job) map[string]string {
	isGoogleTemplate := strings.HasPrefix(j.templatePath, "gs://dataflow-templates")
	userLabels := j.env.AdditionalUserLabels
	if j.isQueuedInLauncher() && s.config.QueuedHidesUserLabels {
		userLabels = nil
	}
	if j.kind == programLaunch || (s.config.LabelOnlyGoogleTemplates && !isGoogleTemplate) {
		return userLabels
	}
	return mergeMaps(map[string]string{
		"goog-dataflow-provided-template-name":    invalidLabelCharacter.ReplaceAllString(strings.ToLower(path.Base(j.templatePath)), "_"),
		"goog-dataflow-provided-template-type":    j.template.getTypeName(),
		"goog-dataflow-provided-template-version": "2026-10-06-00_rc00",
	}, userLabels)
}
