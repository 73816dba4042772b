package simulator

import (
	"cmp"
	"encoding/json"
	"slices"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// createJob handles jobs.create, which the Beam SDKs call to submit a pipeline.
func (s *Simulator) createJob(r *request) (any, error) {
	var body dataflow.Job
	if err := r.decode(requestLimit, &body); err != nil {
		return nil, err
	}
	if _, err := r.parseEnumParam("view", jobViews); err != nil {
		return nil, err
	}
	l := newProgramLaunch(r, &body)
	if err := s.checkSettings(l); err != nil {
		return nil, err
	}
	existing := s.findJobByName(l.scope, func(j *job) bool {
		repeated := l.clientRequestID != "" && j.clientRequestID == l.clientRequestID
		return repeated || (j.isActive() && !l.update)
	})
	if existing != nil {
		r.call.JobID = existing.id
		return s.buildSummaryView(existing), nil
	}
	if err := s.checkRestore(l); err != nil {
		return nil, err
	}
	return s.handleLaunch(r, l)
}

func newProgramLaunch(r *request, body *dataflow.Job) *launch {
	submitted := cmp.Or(body.Environment, &dataflow.Environment{})
	l := r.newLaunch(programLaunch, body.Name)
	l.submitted, l.sdk, l.streaming = submitted, detectSDK(submitted), body.Type == typeStreaming
	l.replaceID = cmp.Or(body.ReplaceJobId, r.getParam("replaceJobId"))
	l.update = l.replaceID != ""
	l.clientRequestID, l.fromSnapshot = body.ClientRequestId, body.CreatedFromSnapshotId
	l.parameters = map[string]string{}
	for name, value := range getPipelineOptions(submitted) {
		text := string(value)
		_ = json.Unmarshal(value, &text) // anything but a string stays as JSON
		if string(value) != "null" {
			l.parameters[name] = text
		}
	}
	l.env = Environment{
		ServiceAccountEmail:   submitted.ServiceAccountEmail,
		KmsKeyName:            submitted.ServiceKmsKeyName,
		AdditionalUserLabels:  body.Labels,
		AdditionalExperiments: slices.Concat(submitted.Experiments, submitted.ServiceOptions),
		FlexrsGoal:            submitted.FlexResourceSchedulingGoal,
		WorkerRegion:          submitted.WorkerRegion,
		WorkerZone:            submitted.WorkerZone,
	}
	for _, pool := range submitted.WorkerPools {
		l.env.Zone, l.env.IpConfiguration = pool.Zone, pool.IpConfiguration
		l.env.Network, l.env.Subnetwork, l.env.MachineType = pool.Network, pool.Subnetwork, pool.MachineType
		l.env.SdkContainerImage = pool.WorkerHarnessContainerImage
		if pool.AutoscalingSettings != nil {
			l.env.MaxWorkers = pool.AutoscalingSettings.MaxNumWorkers
		}
	}
	l.requestedEnv = l.env
	return l
}

// deriveProgramLaunch completes l as a jobs.create request that differs from old by the parameters and the
// environment of l. It is the inverse of newProgramLaunch.
func (l *launch) deriveProgramLaunch(old *launch) {
	l.kind, l.sdk, l.streaming, l.requestedEnv = programLaunch, old.sdk, old.streaming, l.env
	oldOptions, options := getPipelineOptions(old.submitted), map[string]any{}
	for name, value := range l.parameters {
		if options[name] = inferTypedValue(value); value == old.parameters[name] {
			options[name] = oldOptions[name]
		}
	}
	env, submitted := &l.env, *old.submitted
	submitted.SdkPipelineOptions = toJSON(map[string]any{"options": options})
	submitted.ServiceAccountEmail, submitted.ServiceKmsKeyName = env.ServiceAccountEmail, env.KmsKeyName
	submitted.FlexResourceSchedulingGoal, submitted.WorkerRegion, submitted.WorkerZone = env.FlexrsGoal, env.WorkerRegion, env.WorkerZone
	submitted.Experiments, submitted.ServiceOptions = nil, nil
	for _, item := range env.AdditionalExperiments {
		if slices.Contains(old.submitted.ServiceOptions, item) {
			submitted.ServiceOptions = append(submitted.ServiceOptions, item)
		} else {
			submitted.Experiments = append(submitted.Experiments, item)
		}
	}
	pool := dataflow.WorkerPool{Kind: "harness"}
	if len(submitted.WorkerPools) > 0 {
		pool = *submitted.WorkerPools[0]
	}
	autoscaling := *cmp.Or(pool.AutoscalingSettings, &dataflow.AutoscalingSettings{})
	autoscaling.MaxNumWorkers, pool.AutoscalingSettings = env.MaxWorkers, &autoscaling
	pool.Zone, pool.IpConfiguration, pool.WorkerHarnessContainerImage = env.Zone, env.IpConfiguration, env.SdkContainerImage
	pool.Network, pool.Subnetwork, pool.MachineType = env.Network, env.Subnetwork, env.MachineType
	submitted.WorkerPools = []*dataflow.WorkerPool{&pool}
	l.submitted = &submitted
}

// getPipelineOptions returns sdkPipelineOptions.options, or nil if it is not a JSON object.
func getPipelineOptions(env *dataflow.Environment) map[string]json.RawMessage {
	var sent struct{ Options map[string]json.RawMessage }
	_ = json.Unmarshal(env.SdkPipelineOptions, &sent)
	return sent.Options
}
