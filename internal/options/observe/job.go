// Package observe recovers the options of a running job from a platform's response, and compares them with a configuration.
package observe

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

// Observation holds the launch options recovered from a jobs.get response.
type Observation struct {
	// Kind is zero where the job does not show it.
	Kind options.Kind
	SDK  options.SDK
	// Config holds the requested options, without the defaults of the service, launcher or SDK.
	Config          options.Config
	ObservedOptions ObservedOptions
	// SecretParameterNames lists the parameters omitted from Config because they may be secrets.
	SecretParameterNames []string
	// MayHaveWriteOnlyValues is true if any parameter could be a secret, so that all are in SecretParameterNames.
	MayHaveWriteOnlyValues bool
	// InvalidParameterNames lists the parameters omitted from Config because their value is rounded or invalid.
	InvalidParameterNames []string

	// secretValues holds NAME=VALUE for each of SecretParameterNames.
	secretValues []string
}

// HasSameSecrets reports whether the parameters that two observations omit as secrets are equal.
func (o Observation) HasSameSecrets(other Observation) bool {
	return slices.Equal(options.SortedSet(o.secretValues), options.SortedSet(other.secretValues))
}

// DetectKind returns how a job was launched, at a fraction of ReadJob's cost. A YAML job is a Flex job.
func DetectKind(response map[string]any) options.Kind { return newObserver(response).detectKind() }

func newObserver(job Object) *observer {
	o := &observer{job: job, sdkOptions: Object{}, Observation: Observation{
		SDK: DetectSDK(job), Config: options.Config{}, MayHaveWriteOnlyValues: mayHaveWriteOnlyValues(job.GetObject("labels")),
		ObservedOptions: ObservedOptions{Options: map[string]string{}, Maps: map[string]map[string]string{}},
	}}
	maps.Copy(o.sdkOptions, job.GetObject("environment.sdkPipelineOptions.options"))
	maps.Copy(o.sdkOptions, job.GetObject("environment.sdkPipelineOptions.beam:option:go_options:v1.options"))
	return o
}

// ReadJob reads a job from its decoded JSON, in any API view. fallback is used if the response does not identify
// the kind.
func ReadJob(response map[string]any, fallback options.Kind) Observation {
	o := newObserver(response)
	o.Kind = o.detectKind()
	o.kind = cmp.Or(o.Kind, fallback.GetLaunchKind())
	o.readEnvironment()
	if o.kind == options.Classic {
		o.readDisplayData()
	} else {
		o.readSDKOptions()
	}
	o.ObservedOptions.Partial = o.ObservedOptions.Partial || o.MayHaveWriteOnlyValues
	o.readLabels()
	// The experiments are not stored in Config, since the service adds most of them.
	items := slices.Concat(o.job.GetStrings("environment.experiments"), o.job.GetStrings("environment.serviceOptions"))
	o.ObservedOptions.Experiments = options.SortedSet(items)
	for _, option := range options.InFlightOptions {
		raw := o.job.GetValue("runtimeUpdatableParams." + option.Live.Field)
		isDefault := strings.ReplaceAll(options.FormatValue(raw), "-", "_") == option.Live.Default // the service also reports its defaults
		o.record(option, raw, !isDefault)
	}
	o.Config.MoveItemsToGroups(o.kind)
	o.removeInvalidOptions()
	if fallback == options.YAML {
		o.convertToYAML()
	}
	return o.Observation
}

type observer struct {
	Observation
	job  Object
	kind options.Kind
	// sdkOptions is the job's sdkPipelineOptions.
	sdkOptions Object
}

// DetectSDK returns the language of a job or a classic template, or "".
func DetectSDK(job Object) options.SDK {
	return ParseSDKName(job.GetString("environment.userAgent.name") + " " + job.GetString("jobMetadata.sdkVersion.versionDisplayName") + " " +
		strings.ReplaceAll(job.GetString("environment.sdkPipelineOptions.options.userAgent"), "_", " "))
}

// ShowsStreamingEngine reports whether a job, in any view, is seen to use Streaming Engine when it streams.
func ShowsStreamingEngine(response map[string]any) bool {
	job := Object(response)
	sdk := DetectSDK(job)
	return sdk == options.Python || sdk == options.Go || job.GetString("environment.version.job_type") == "FNAPI_STREAMING" ||
		job.GetValue("runtimeUpdatableParams") != nil || job.IsTrue("environment.sdkPipelineOptions.options.enableStreamingEngine") ||
		slices.ContainsFunc(job.GetStrings("environment.experiments"), options.EnablesStreamingEngine)
}

func (o *observer) detectKind() options.Kind {
	location, label := o.getTemplateLocation(), options.FormatValue(o.job.GetObject("labels")["goog-dataflow-provided-template-type"])
	switch {
	case label == "flex" || strings.Contains(location, "/template_launches/"):
		return options.Flex
	case label == "legacy" || location != "":
		return options.Classic
	case len(o.sdkOptions) > 0:
		return options.Program
	}
	return 0
}

// getTemplateLocation is a classic job's template, or the object that a Flex job's launcher staged.
func (o *observer) getTemplateLocation() string {
	for _, item := range o.job.GetObjects("pipelineDescription.displayData") {
		if item.GetString("key") == "templateLocation" && item.GetString("strValue") != "" {
			return item.GetString("strValue")
		}
	}
	return o.sdkOptions.GetString("templateLocation")
}

// record stores raw in ObservedOptions and, if requested is true and raw is not a default, in Config.
func (o *observer) record(option *options.Option, raw any, requested bool) {
	if option == nil || !option.On(o.kind) || options.IsZero(raw) {
		return
	}
	if text, ok := raw.(string); ok && option.Rule.DataflowOnly {
		raw = pythonSuffix.ReplaceAllString(strings.Replace(text, "storage.googleapis.com/", "gs://", 1), "")
	}
	value, _ := option.Parse(raw)
	filled := func(text string) bool {
		return option.Shown.Filled != nil && option.Shown.Filled.MatchString(text) ||
			text == options.UseRunnerV2 && (o.SDK == options.Python || o.SDK == options.Go) // which add that experiment themselves
	}
	if value.Text != "" {
		o.ObservedOptions.Options[option.Name] = value.Text
	}
	value.Items = slices.DeleteFunc(value.Items, filled)
	if requested && value.IsSet() && !filled(value.Text) {
		o.Config[option.Name] = value.ToJSONValue(option.Type)
	}
}

// mayHaveWriteOnlyValues reports whether a job with these labels may have been launched with write-only
// values. A launch without HashLabel is from a provider version that did not set SecretsLabel.
func mayHaveWriteOnlyValues(labels Object) bool {
	return labels[options.SecretsLabel] != nil || labels[options.LaunchLabel] != nil && labels[options.HashLabel] == nil
}

var languageName = regexp.MustCompile(`(?i)\b(java|python|go)\b`)

// ParseSDKName reads "JAVA" as well as "Apache Beam Python 3.11 SDK".
func ParseSDKName(name string) options.SDK {
	if strings.EqualFold(name, "YAML") {
		return options.Python // which runs YAML pipelines
	}
	return options.SDK(strings.ToLower(languageName.FindString(name)))
}

// convertToYAML converts the observation of a Flex job for beam_yaml_job. Google's template hides its parameters from
// Beam, so any job that may be written in Python is accepted.
func (o *Observation) convertToYAML() {
	if o.Kind == options.Flex && cmp.Or(o.SDK, options.Python) == options.Python {
		o.Kind = options.YAML
	}
	parameters, _ := o.Config[options.Parameters].(map[string]any)
	if parameters[beamyaml.TextParameter] == nil {
		return
	}
	o.Config[beamyaml.Pipeline] = parameters[beamyaml.TextParameter]
	delete(parameters, beamyaml.TextParameter)
	var variables map[string]string // the attribute cannot hold a value that is not a string
	if json.Unmarshal([]byte(options.Config(parameters).Text(beamyaml.Variables)), &variables) == nil {
		o.Config[beamyaml.Variables] = options.Value{Entries: variables}.ToJSONValue(options.Map)
		delete(parameters, beamyaml.Variables)
	}
	if len(parameters) == 0 {
		delete(o.Config, options.Parameters)
	}
}
