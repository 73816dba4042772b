package observe

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

var (
	// pythonSuffix is the JOBNAME.TIMESTAMP that Python appends to its directories.
	pythonSuffix = regexp.MustCompile(`/[^/]+\.\d{9,}\.\d+/?$`)

	// sdkOwnOptions are reported with a value by jobs that never set them.
	sdkOwnOptions = strings.Fields(`
		apiRootUrl appName artifactPort credentialFactoryClass dataflowEndpoint dataflowJobFile defaultEnvironmentConfig
		defaultEnvironmentType gcsEndpoint gcsUploadBufferSizeBytes optionsId pathValidatorClass pipelineProtoHash pipelineUrl
		stableUniqueNames stagerClass templateLocation userAgent workerHarnessContainerImage
		beam_plugins bootstrap_servers dataflow_endpoint direct_num_workers direct_runner_use_stacked_bundle direct_running_mode
		flink_master flink_version gcs_endpoint job_server_java_launcher job_server_timeout max_parallelism no_auth parallelism
		pipeline_type_check prism_log_kind prism_log_level profile_postprocess_interval_sec profile_sample_rate
		profile_upload_interval_sec sdk_worker_parallelism spark_master_url spark_version template_location type_check_strictness
		hookOrder hooks`)

	// sdkDefaultedAttributes are those of sdkOwnOptions that have an attribute, and that display data lists only if they were passed.
	sdkDefaultedAttributes = strings.Fields(`
		gcsUploadBufferSizeBytes stableUniqueNames profile_postprocess_interval_sec profile_sample_rate profile_upload_interval_sec`)
)

func (o *observer) readEnvironment() {
	environment := o.job.GetObject("environment")
	for _, option := range options.All {
		if option.Shown.Path == "" {
			continue
		}
		if option.Shown.Always && environment.GetValue("workerPools") != nil {
			o.ObservedOptions.Options[option.Name] = ""
		}
		raw := environment.GetValue(option.Shown.Path)
		o.record(option, raw, option.Shown.Chosen == nil || !option.Shown.Chosen.MatchString(options.FormatValue(raw)))
	}
	if o.SDK == options.Java && o.job.GetString("type") == "JOB_TYPE_STREAMING" &&
		slices.ContainsFunc(environment.GetStrings("experiments"), options.EnablesStreamingEngine) {
		o.record(options.Lookup(o.kind, options.EnableStreamingEngine), true, true)
	}
}

// recordFlag records one of Beam's options under an SDK's name for it, and reports whether it was one.
func (o *observer) recordFlag(name string, raw any) bool {
	alias, ok := options.FindAlias(options.Flex, "", name)
	if !ok || alias.SDK == "" || alias.Option.IsNested() || alias.Option.Presence == options.RawOnly {
		return false
	}
	if _, scalar := raw.([]any); !scalar && alias.Option.Type != options.Map {
		// Python reports an absent switch as false, which does not imply the opposite switch.
		if options.FormatValue(raw) == "false" && name == "no_use_public_ips" {
			return true
		}
		raw = alias.Decode(name, options.FormatValue(raw))
	}
	option := alias.Option
	implied := option.AlwaysOn && o.SDK != options.Java || option.Name == options.Streaming
	if !option.Shown.Never && !implied {
		o.record(option, raw, true)
	}
	return true
}

// readDisplayData reads a classic job, whose list of options keeps the values of the template's build.
func (o *observer) readDisplayData() {
	o.record(options.Lookup(options.Classic, options.TemplatePath), o.getTemplateLocation(), true)
	for _, item := range o.job.GetObjects("pipelineDescription.displayData") {
		o.markComplete(options.Parameters)
		raw := cmp.Or(item["strValue"], item["int64Value"], item["floatValue"], item["boolValue"])
		switch key, namespace := item.GetString("key"), item.GetString("namespace"); {
		case namespace == "" && key != "templateLocation":
			o.recordParameter(key, raw, true)
		case strings.HasSuffix(namespace, ".TemplatesService"):
			o.recordFlag(key, raw)
		}
	}
}

func (o *observer) readSDKOptions() {
	// Display data, if present, lists only the options that were passed explicitly.
	given := map[string]bool{}
	for _, item := range o.job.GetObjects("environment.sdkPipelineOptions.display_data") {
		given[item.GetString("key")] = true
	}
	for _, name := range slices.Sorted(maps.Keys(o.sdkOptions)) {
		o.markComplete(options.Parameters)
		raw := o.sdkOptions[name]
		isSetBySDK := slices.Contains(sdkOwnOptions, name) && (!given[name] || !slices.Contains(sdkDefaultedAttributes, name))
		if o.recordFlag(name, raw) || isSetBySDK || strings.HasPrefix(name, "beam:") {
			continue
		}
		if requested := given[name] || len(given) == 0 && !options.IsZero(raw); !o.recordNestedFlag(name, raw, requested) {
			o.recordParameter(name, raw, requested)
		}
	}
	// A Python pipeline often reads its own flags with argparse, and hands Beam only the rest.
	o.ObservedOptions.Partial = o.SDK == options.Python && len(o.sdkOptions) > 0
	// If only one of temp_location and staging_location is set, the SDK derives the other.
	if temp := strings.TrimRight(o.Config.Text(options.TempLocation), "/"); o.SDK != options.Go &&
		slices.Contains([]string{temp, temp + "/staging"}, strings.TrimRight(o.Config.Text(options.StagingLocation), "/")) {
		delete(o.Config, options.StagingLocation)
	}
}

func (o *observer) recordParameter(name string, raw any, requested bool) {
	value := formatParameter(raw)
	if o.MayHaveWriteOnlyValues || options.IsLikelySecret(name, value) {
		if requested {
			o.SecretParameterNames, o.secretValues = append(o.SecretParameterNames, name), append(o.secretValues, name+"="+value)
		}
		return
	}
	if number, _ := raw.(float64); requested && math.Abs(number) >= options.MaxExactInteger {
		requested, o.InvalidParameterNames = false, append(o.InvalidParameterNames, name)
	}
	o.recordEntry(options.Parameters, name, value, requested)
	if _, verbatim := raw.(string); !verbatim && raw != nil {
		o.ObservedOptions.Parsed = append(o.ObservedOptions.Parsed, name)
	}
}

// formatParameter formats a value as a parameter string. List items are joined with commas.
func formatParameter(raw any) string {
	if _, isList := raw.([]any); isList {
		return strings.Join(Object{"items": raw}.GetStrings("items"), ",")
	}
	return options.FormatValue(raw)
}

// markComplete records that the response lists every entry of attribute.
func (o *observer) markComplete(attribute string) {
	if o.ObservedOptions.Maps[attribute] == nil {
		o.ObservedOptions.Maps[attribute] = map[string]string{}
	}
}

func (o *observer) recordEntry(attribute, key, value string, requested bool) {
	o.markComplete(attribute)
	o.ObservedOptions.Maps[attribute][key] = value
	if requested {
		entries, ok := o.Config[attribute].(map[string]any)
		if !ok {
			entries = map[string]any{}
			o.Config[attribute] = entries
		}
		entries[key] = value
	}
}

func (o *observer) readLabels() {
	if len(o.sdkOptions) > 0 {
		o.markComplete(options.Labels) // a full description leaves the field out only if there are none
	}
	for key, value := range o.job.GetObject("labels") {
		o.recordEntry(options.Labels, key, options.FormatValue(value), options.IsUserLabel(key))
	}
}

// removeInvalidOptions makes Config pass Validate. The service reports combinations of values that a launch cannot
// request.
func (o *observer) removeInvalidOptions() {
	if o.kind == options.Program && o.SDK != "" {
		o.Config[options.Language] = string(o.SDK)
	}
	if o.kind == options.Program {
		o.Config[options.Runner] = options.DataflowRunner
	}
	if o.Config[options.WorkerZone] != nil {
		delete(o.Config, options.Zone)
	}
	if o.Config[options.WorkerZone] != nil || o.Config[options.Zone] != nil ||
		o.Config.Text(options.WorkerRegion) == o.job.GetString("location") {
		delete(o.Config, options.WorkerRegion)
	}
	if temp := o.ObservedOptions.Options[options.TempLocation]; o.Config[options.KMSKeyName] != nil && temp != "" {
		o.Config[options.TempLocation] = temp
	}
	for _, finding := range options.Resolve(o.kind, o.Config).Validate() {
		entries, isMap := o.Config.Get(finding.Attribute).(map[string]any)
		switch {
		case finding.Warning || finding.Attribute == options.KMSKeyName:
		case isMap && finding.Key != "":
			if delete(entries, finding.Key); finding.Attribute == options.Parameters {
				o.InvalidParameterNames = append(o.InvalidParameterNames, finding.Key)
			}
		case strings.Contains(finding.Attribute, "."):
			o.Config.Set(finding.Attribute, nil)
		default:
			delete(o.Config, finding.Attribute)
		}
	}
}

// recordNestedFlag records an entry of sdkPipelineOptions as a nested attribute, and reports whether it is one.
func (o *observer) recordNestedFlag(name string, raw any, requested bool) bool {
	alias, ok := options.FindAlias(options.Flex, o.SDK, name)
	if !ok || !alias.Option.IsNested() || !alias.Option.On(o.kind) || !alias.Option.IsReadByDataflow() {
		return false
	}
	option := alias.Option
	switch reported := raw.(type) {
	case []any:
		if option.Type == options.Map {
			raw = options.DecodePairs(Object{"items": reported}.GetStrings("items"), alias.Flag().PairSeparator)
		}
	case string:
		raw = alias.Decode(name, reported)
	}
	value, findings := option.Parse(raw)
	if diagnostic.HasError(findings) || options.IsLikelySecret("", options.FormatValue(raw)) {
		return false
	}
	if value.Text != "" {
		o.ObservedOptions.Options[option.Name] = value.Text
	}
	if requested && value.IsSet() {
		o.Config.Set(option.Name, value.ToJSONValue(option.Type))
	}
	return true
}
