package simulator

import (
	"cmp"
	"encoding/json"
	"strconv"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// parseJobName returns the job name in a launch body of any launchKind, without validating the body.
func parseJobName(body []byte) string {
	var names struct {
		Name, JobName   string
		LaunchParameter struct{ JobName string }
	}
	_ = json.Unmarshal(body, &names)
	return cmp.Or(names.LaunchParameter.JobName, names.JobName, names.Name)
}

func (r *request) newLaunch(kind launchKind, name string) *launch {
	return &launch{scope: scope{r.project(), r.region(), name}, kind: kind, body: r.call.Body}
}

func (s *Simulator) createFromTemplate(r *request) (any, error) {
	var body dataflow.CreateJobFromTemplateRequest
	if err := r.decode(templateRequestLimit, &body); err != nil {
		return nil, err
	}
	l := r.newLaunch(classicLaunch, body.JobName)
	l.templatePath, l.parameters = body.GcsPath, body.Parameters
	return s.handleTemplateLaunch(r, l, body.Environment, false)
}

func (s *Simulator) launchClassic(r *request) (any, error) {
	var body dataflow.LaunchTemplateParameters
	if err := r.decode(templateRequestLimit, &body); err != nil {
		return nil, err
	}
	validateOnly, err := strconv.ParseBool(cmp.Or(r.getParam("validateOnly"), "false"))
	if err != nil {
		return nil, newInvalidValueError("validateOnly", r.getParam("validateOnly"))
	}
	l := r.newLaunch(classicLaunch, body.JobName)
	l.templatePath, l.parameters, l.update = r.getParam("gcsPath"), body.Parameters, body.Update
	launched, err := s.handleTemplateLaunch(r, l, body.Environment, validateOnly)
	return &dataflow.LaunchTemplateResponse{Job: launched}, err
}

func (s *Simulator) launchFlex(r *request) (any, error) {
	var body dataflow.LaunchFlexTemplateRequest
	if err := r.decode(templateRequestLimit, &body); err != nil {
		return nil, err
	}
	requested := body.LaunchParameter
	if requested == nil || (requested.ContainerSpec == nil) == (requested.ContainerSpecGcsPath == "") {
		return nil, newInvalidArgumentError("launchParameter needs exactly one of containerSpec and containerSpecGcsPath.")
	}
	l := r.newLaunch(flexLaunch, requested.JobName)
	l.templatePath, l.parameters, l.update = requested.ContainerSpecGcsPath, requested.Parameters, requested.Update
	if spec := requested.ContainerSpec; spec != nil {
		if spec.Image == "" {
			return nil, newInvalidArgumentError("containerSpec needs an image.")
		}
		l.templatePath, l.template = spec.Image, newFlexTemplate(spec)
	}
	launched, err := s.handleTemplateLaunch(r, l, requested.Environment, body.ValidateOnly)
	return &dataflow.LaunchFlexTemplateResponse{Job: launched}, err
}

// handleTemplateLaunch validates l and creates its job. env is a classic or a Flex environment.
func (s *Simulator) handleTemplateLaunch(r *request, l *launch, env any, validateOnly bool) (*dataflow.Job, error) {
	if err := json.Unmarshal(toJSON(env), &l.env); err != nil {
		return nil, err
	}
	if err := s.resolveTemplate(l); err != nil || validateOnly {
		return nil, err
	}
	return s.handleLaunch(r, l)
}

func (s *Simulator) handleLaunch(r *request, l *launch) (*dataflow.Job, error) {
	j, err := s.admitJob(l)
	if err != nil {
		return nil, err
	}
	r.call.JobID = j.id
	return s.buildLaunchView(j), nil
}

// resolveTemplate validates l against its template, and applies the template's defaults.
func (s *Simulator) resolveTemplate(l *launch) (err error) {
	if l.template == nil {
		if l.template, err = s.readTemplate(l.templatePath); err != nil {
			return err
		}
	}
	if l.template.kind != l.kind {
		return newInvalidTemplateError(l.templatePath)
	}
	l.sdk, l.streaming = l.template.sdk, l.template.streaming
	l.requestedEnv = cloneEnvironment(l.env)
	if l.kind == classicLaunch && s.config.ClassicIgnoresPipelineOptions {
		l.env.AdditionalPipelineOptions = nil
	}
	if err := s.checkParameters(l); err != nil {
		return err
	}
	if err := l.applyDefaults(); err != nil {
		return err
	}
	if l.template.image == yamlImage || l.sdk == sdkYAML {
		if err := s.resolveYAMLPipeline(l); err != nil {
			l.launcherError = "Error occurred in the launcher container: Template launch failed: " + err.Error() + "."
		}
	}
	if l.kind == flexLaunch && s.config.FlexRestoresSnapshot {
		l.fromSnapshot = l.extraOptions[selectOptionName(l.sdk, "createFromSnapshot", "create_from_snapshot")]
	}
	return cmp.Or(s.checkSettings(l), s.checkRestore(l))
}
