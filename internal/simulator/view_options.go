package simulator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// The defaults that each SDK lists among a Flex job's options, in addition to pipelineOptions.
var (
	javaDefaults = map[string]any{
		"apiRootUrl": "https://dataflow.googleapis.com/", "appName": "Pipeline", "dataflowEndpoint": "",
		"credentialFactoryClass": "org.apache.beam.sdk.extensions.gcp.auth.GcpCredentialFactory",
		"pathValidatorClass":     "org.apache.beam.sdk.extensions.gcp.storage.GcsPathValidator",
		"runner":                 "org.apache.beam.runners.dataflow.DataflowRunner",
		"stagerClass":            "org.apache.beam.runners.dataflow.util.GcsStager",
		"dataflowServiceOptions": nil, "filesToStage": []string{"/template/pipeline.jar"}, "gcsPerformanceMetrics": false,
		"hotKeyLoggingEnabled": false, "numberOfWorkerHarnessThreads": 0, "optionsId": 0, "resourceHints": []string{},
		"stableUniqueNames": "WARNING", "userAgent": "Apache_Beam_SDK_for_Java/" + beamVersion, "workerDiskType": nil,
	}
	pythonDefaults = map[string]any{
		"dataflow_endpoint": "https://dataflow.googleapis.com", "no_auth": false, "pickle_library": "default",
		"runner": "DataflowRunner", "save_main_session": false, "sdk_location": "container",
	}
)

var listOptions = []string{"dataflowServiceOptions", "dataflow_service_options", "resourceHints", "resource_hints"}

func (j *job) getStagingBucket() string {
	return fmt.Sprintf("gs://dataflow-staging-%s-%d", j.region, projectNumber)
}

// buildOptions returns a template job's sdkPipelineOptions.options.
func (s *Simulator) buildOptions(j *job) map[string]any {
	env := s.getEffectiveEnvironment(j)
	if j.kind == flexLaunch {
		env.AdditionalExperiments = slices.Concat(env.AdditionalExperiments, optionExperiments)
		env.AdditionalUserLabels = s.buildLabels(j)
		return buildFlexOptions(j, &env)
	}
	options := map[string]any{}
	for name, buildTimeValue := range j.template.options {
		options[name] = buildTimeValue
	}
	options["tempLocation"], options["templateLocation"] = env.TempLocation, s.formatTemplatePath(j)
	// No recording has these, but hashicorp/google reads them back from here.
	for name, value := range map[string]string{
		"machineType": j.env.MachineType, "network": j.env.Network, "serviceAccountEmail": j.env.ServiceAccountEmail,
	} {
		if value != "" {
			options[name] = value
		}
	}
	return options
}

func buildFlexOptions(j *job, env *Environment) map[string]any {
	options := maps.Clone(pythonDefaults)
	if j.sdk == sdkJava {
		options = mergeMaps(javaDefaults, map[string]any{"gcpTempLocation": env.TempLocation})
	}
	for name, text := range j.getTextOptions() {
		if options[name] = inferTypedValue(text); slices.Contains(listOptions, name) {
			options[name] = strings.Split(text, ",")
		}
	}
	for _, option := range pipelineOptions {
		if name := selectOptionName(j.sdk, option.java, option.python); name != "" && option.field != "" {
			options[name] = option.getDisplayValue(env)
		}
	}
	options["project"], options["region"], options["streaming"] = j.project, j.region, j.streaming
	options["pipelineUrl"] = env.StagingLocation + "/pipeline.pb"
	options[selectOptionName(j.sdk, "jobName", "job_name")] = j.name
	options[selectOptionName(j.sdk, "templateLocation", "template_location")] =
		env.StagingLocation + "/template_launches/" + j.id + "/job_object"
	if j.replaces != nil {
		options["update"] = true
	}
	return options
}

func (s *Simulator) formatTemplatePath(j *job) string {
	name, ok := parseObjectURL(j.templatePath)
	if !ok || s.config.NoRegionalBuckets {
		return j.templatePath
	}
	return name.toRegionalName(j.region).url()
}

// buildDisplayData returns the display data. A classic job's parameters appear only here, with no namespace.
func (s *Simulator) buildDisplayData(j *job) []*dataflow.DisplayData {
	const (
		beam    = "org.apache.beam.sdk.options.PipelineOptions"
		runner  = "org.apache.beam.runners.dataflow.options.DataflowPipelineOptions"
		service = "google.dataflow.v1beta3.TemplatesService"
	)
	data := []*dataflow.DisplayData{
		{Namespace: beam, Key: "jobName", StrValue: j.name},
		{Namespace: runner, Key: "project", StrValue: j.project},
		{Namespace: runner, Key: "region", StrValue: j.region},
	}
	if j.kind != classicLaunch {
		return data
	}
	env := s.getEffectiveEnvironment(j)
	data = append(data,
		&dataflow.DisplayData{Namespace: beam, Key: "tempLocation", StrValue: env.TempLocation},
		&dataflow.DisplayData{Namespace: runner, Key: "templateLocation", StrValue: s.formatTemplatePath(j)},
		&dataflow.DisplayData{Namespace: service, Key: "gcpTempLocation", StrValue: env.TempLocation})
	if env.MaxWorkers > 0 {
		data = append(data, &dataflow.DisplayData{Namespace: service, Key: "maxNumWorkers", Int64Value: env.MaxWorkers})
	}
	for _, name := range slices.Sorted(maps.Keys(j.parameters)) {
		data = append(data, &dataflow.DisplayData{Key: name, StrValue: j.parameters[name], ForceSendFields: []string{"StrValue"}})
	}
	return data
}
