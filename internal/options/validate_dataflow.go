package options

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

func (v *validator) checkWorkerCounts() {
	for _, name := range []string{numWorkers, minWorkers} {
		if maximum := v.Text(maxWorkers); maximum != "" && parseNumber(v.Text(name)) > parseNumber(maximum) {
			v.addError(name, "Conflicting options", "%s must be at most %s, which is %s, but is %s.", v.getOrigin(name), v.getOrigin(maxWorkers),
				maximum, v.Text(name))
		}
	}
}

var (
	networkHost   = re(`projects/([^/]+)/global/networks/`)
	projectNumber = re(`^\d+$`)
)

// findHostProject returns the project in the network's self link if it is known to differ from the job's.
func (v *validator) findHostProject() string {
	origin, project := v.getOrigin(network), v.Text(Project)
	parameters, _ := v.config[Parameters].(map[string]any)
	host := networkHost.FindStringSubmatch(cmp.Or(v.config.Text(network), origin.item, FormatValue(parameters[origin.key])))
	if host == nil || project == "" || host[1] == project || projectNumber.MatchString(host[1]) != projectNumber.MatchString(project) {
		return ""
	}
	return host[1]
}

func (v *validator) checkPlacement() {
	const reason = "each sets the workers' location"
	v.checkExclusive(Zone, reason, WorkerZone, WorkerRegion)
	v.checkExclusive(WorkerZone, reason, WorkerRegion)
	if region, path := v.getWorkerRegion(), v.Text(Subnetwork); region != "" && path != "" && !strings.Contains(path, "regions/"+region+"/") {
		v.addWarning(Subnetwork, "Subnetwork in another region", "%s is not in %s, where the workers run, so they will not start.",
			v.getOrigin(Subnetwork), region)
		v.diagnostics[len(v.diagnostics)-1].PredictsFailure = true
	}
	// Only a network's name is sent, so nothing but a subnetwork's self link can name the host project.
	unlinked := v.isMissing(Subnetwork) && !v.maySupply(Subnetwork) ||
		v.isKnown(Subnetwork) && !strings.HasPrefix(v.Text(Subnetwork), computeURL)
	if host := v.findHostProject(); host != "" && unlinked {
		v.addError(network, "Missing subnetwork link",
			"network is in project %s, not the job's. For Shared VPC, set subnetwork to a self link, such as %q. "+
				"For an auto mode network that the whole host project shares, write the network's name alone.",
			host, computeURL+"projects/"+host+"/regions/us-central1/subnetworks/pipelines")
	}
}

var noFlexRSMachines = re(`^(m2|m3|h3)-`)

func (v *validator) checkFlexRSAndPrime() {
	if v.Is(enablePrime) {
		v.checkExclusive(enablePrime, "Dataflow Prime chooses the machines", machineType, "min_cpu_platform")
	}
	if v.Text(UseRunnerV2) == textFalse {
		v.checkExclusive(UseRunnerV2, "a custom container needs Runner v2", "sdk_container_image")
	}
	if v.Text(flexRSGoal) != costOptimized {
		return
	}
	v.checkExclusive(flexRSGoal, "FlexRS scales and places the workers itself", autoscalingAlgorithm, Zone, WorkerZone)
	v.checkExclusive(flexRSGoal, "FlexRS is for batch jobs", Streaming, EnableStreamingEngine)
	if v.template != nil && v.template.Streaming {
		v.addError(flexRSGoal, "Conflicting options", "FlexRS is for batch jobs, and %s makes a streaming job. Remove %s.", v.TemplateLocation(),
			v.getOrigin(flexRSGoal))
	}
	if v.DeclaresStreaming() {
		v.addConflict(v.getOrigin(flexRSGoal), attributePath{attribute: beamyaml.Pipeline, item: "options.streaming"}, "FlexRS is for batch jobs")
	}
	if v.Is(enablePrime) {
		v.checkExclusive(flexRSGoal, "Dataflow Prime has no FlexRS", enablePrime)
	}
	if noFlexRSMachines.MatchString(v.Text(machineType)) {
		v.checkExclusive(flexRSGoal, "FlexRS has no M2, M3 or H3 machines", machineType)
	}
	v.checkExclusive(flexRSGoal, "FlexRS has no GPUs", workerAccelerator)
	for _, hint := range v.Items("resource_hints") {
		if strings.HasPrefix(hint, "accelerator=") {
			v.addConflict(v.getItemOrigin("resource_hints", hint), v.getOrigin(flexRSGoal), "FlexRS has no GPUs")
		}
	}
	if v.Text(shuffleMode) == "appliance" {
		v.checkExclusive(flexRSGoal, "FlexRS needs Dataflow Shuffle", shuffleMode)
	}
}

// checkEncryptedTempLocation warns if an encrypted job has no temporary location. The pipeline's code can set one.
func (v *validator) checkEncryptedTempLocation() {
	locations := []string{TempLocation, "gcp_temp_location", StagingLocation}
	hasLocation := slices.ContainsFunc(locations, func(name string) bool { return !v.isMissing(name) || v.maySupply(name) })
	if v.isKnown(KMSKeyName) && !hasLocation {
		v.addWarning(KMSKeyName, "Missing temp_location",
			`%s needs temp_location, such as "gs://example-bucket/temp", unless the pipeline sets one itself. `+
				"The SDKs create no default bucket for an encrypted job.", v.getOrigin(KMSKeyName))
	}
}

func (v *validator) checkEncryption() {
	key := v.Text(KMSKeyName)
	if key == "" {
		return
	}
	if v.Kind == Program || v.template != nil {
		v.checkEncryptedTempLocation()
	}
	location := strings.Split(key, "/")[3]
	for _, region := range SortedSet([]string{v.Text(Region), v.getWorkerRegion()}) {
		if region != "" && region != location {
			v.addError(KMSKeyName, "Key in another region", "%s is in %s, but must be in %s: the key, the job and its workers must share a region.",
				v.getOrigin(KMSKeyName), location, region)
		}
	}
}

// lacksStreamingEngine is true only if the options rule out Streaming Engine. A template may enable it.
func (v *validator) lacksStreamingEngine() bool {
	if v.UsesStreamingEngine() || v.maySupply(EnableStreamingEngine) || v.isSetAnywhere(Experiments) && !v.Has(Experiments) ||
		slices.ContainsFunc([]string{UseRunnerV2, streamingMode, Experiments, ServiceOptions, Language}, v.IsUnknown) {
		return false
	}
	writtenFalse := len(v.origins[EnableStreamingEngine]) > 0
	return v.Kind == Program || writtenFalse
}

// listStreamingEngineOptions returns the configured options that need Streaming Engine.
func (r *Resolved) listStreamingEngineOptions() []string {
	return slices.DeleteFunc(sortedKeys(r.values), func(name string) bool {
		return !r.isKnown(name) || !Lookup(r.Kind, name).needsStreamingEngine()
	})
}

func (v *validator) checkStreaming() {
	if !v.OnDataflow() {
		if v.isKnown(CreateFromSnapshot) && !v.IsUnknown(Runner) {
			v.addError(CreateFromSnapshot, "Snapshots need Dataflow", `%s needs runner = "dataflow".`, v.getOrigin(CreateFromSnapshot))
		}
		return
	}
	streaming := v.isKnownStreaming()
	if streaming && v.Text(WaitUntil) == WaitDone {
		v.addError(WaitUntil, "A streaming job is never done", `wait_until must be "running" or "submitted" for a streaming job.`)
	}
	if !v.lacksStreamingEngine() {
		return
	}
	for _, name := range v.listStreamingEngineOptions() {
		v.addError(name, "Missing enable_streaming_engine", "%s needs Streaming Engine. Set enable_streaming_engine = true.", v.getOrigin(name))
	}
	if streaming && v.Text(autoscalingAlgorithm) == autoscalingOn && !v.maySupply(maxWorkers) {
		v.addError(autoscalingAlgorithm, "Missing max_workers",
			"A streaming job without Streaming Engine needs max_workers to autoscale, such as max_workers = 10.")
	}
}

// requirement is a property that a job must have for an option to apply. Requirements combine as a bit set.
type requirement uint8

const (
	needsBatch requirement = 1 << iota
	needsStreaming
	needsStreamingEngine
	needsRunnerV2
	needsPrime
	needsShuffleService
)

// constraints are an option's rules that involve other options or the job type.
type constraints struct {
	needs requirement
	// excludes names the options that cannot be set together with this one.
	excludes []string
	// isAdvisory makes needs and excludes warnings, where the service is not known to reject the launch.
	isAdvisory bool
	// requires names an option that must be set too. Its absence is a warning, since the pipeline's code can set it.
	requires   string
	maxEntries int
}

// isEnabled reports whether the option is set to a known value that enables its feature.
func (r *Resolved) isEnabled(name string) bool {
	return r.isKnown(name) && r.Text(name) != textFalse && r.Text(name) != speedOptimized
}

func (r *Resolved) isKnownStreaming() bool {
	streaming, _ := r.getEffective(Streaming)
	return streaming.Text == textTrue || r.DeclaresStreaming() || r.template != nil && r.template.Streaming
}

// findUnmetRequirement describes the first of needs that the job is known to lack, or returns "".
func (v *validator) findUnmetRequirement(needs requirement) string {
	switch {
	case needs&needsBatch != 0 && v.isKnownStreaming():
		return "is for batch jobs, but this is a streaming job"
	case needs&needsStreaming != 0 && v.template != nil && v.template.Batch:
		return "is for streaming jobs, but " + v.TemplateLocation() + " makes a batch job"
	case needs&needsStreamingEngine != 0 && v.lacksStreamingEngine():
		return "needs Streaming Engine. Set enable_streaming_engine = true"
	case needs&needsRunnerV2 != 0 && v.Text(UseRunnerV2) == textFalse:
		return "needs Runner v2, which " + v.getOrigin(UseRunnerV2).String() + " disables"
	case needs&needsPrime != 0 && (v.Text(enablePrime) == textFalse || v.Kind == Program && !v.maySupply(enablePrime)):
		return "needs Dataflow Prime. Set enable_prime = true"
	case needs&needsShuffleService != 0 && v.Text(shuffleMode) == "appliance":
		return "needs Dataflow Shuffle, which " + v.getOrigin(shuffleMode).String() + " disables"
	}
	return ""
}

func (v *validator) checkConstraints() {
	for _, option := range v.options {
		name, rules, first := option.Name, option.constraints, len(v.diagnostics)
		if !option.IsNested() || !v.isEnabled(name) || !v.isReadByRunner(option) {
			continue
		}
		if unmet := v.findUnmetRequirement(rules.needs); unmet != "" {
			v.addError(name, "Option does not apply to this job", "%s %s.", v.getOrigin(name), unmet)
		}
		for _, other := range rules.excludes {
			if v.isEnabled(other) {
				v.addConflict(v.getOrigin(name), v.getOrigin(other), "they are mutually exclusive")
			}
		}
		for i := first; i < len(v.diagnostics); i++ {
			v.diagnostics[i].Warning = rules.isAdvisory
		}
		if rules.requires != "" && !v.maySupply(rules.requires) {
			v.addWarning(name, "Missing "+rules.requires, "%s needs %s, unless the pipeline's code sets that option.", v.getOrigin(name),
				rules.requires)
		}
		if count := len(v.Entries(name)); rules.maxEntries > 0 && count > rules.maxEntries {
			v.addError(name, "Too many entries", "%s can have %d entries, but has %d.", v.getOrigin(name), rules.maxEntries, count)
		}
	}
}

func (v *validator) checkAccelerator() {
	origin := v.getOrigin(workerAccelerator)
	if !v.isKnown(workerAccelerator) {
		return
	}
	for _, hint := range v.Items("resource_hints") {
		if strings.HasPrefix(hint, "accelerator=") {
			v.addConflict(origin, v.getItemOrigin("resource_hints", hint), "each selects the workers' accelerators")
		}
	}
	if decodeAccelerator(v.Text(workerAccelerator))["provisioning_model"] != flexStart {
		return
	}
	if unmet := v.findUnmetRequirement(needsBatch); unmet != "" {
		v.addError(workerAccelerator, "Option does not apply to this job", "%s in %s %s.", flexStart, origin, unmet)
	}
	if v.Text(autoscalingAlgorithm) == autoscalingOn {
		v.addConflict(origin, v.getOrigin(autoscalingAlgorithm), flexStart+" has no autoscaling")
	}
}

func (v *validator) checkPortableEnvironment() {
	if v.IsUnknown(environmentType) || v.IsUnknown(getTopLevelName(environmentType)) || v.MayHideOptions() {
		return
	}
	configuredType, _ := v.getEffective(environmentType)
	typeName, config := cmp.Or(configuredType.Text, "DOCKER"), v.Text(environmentConfig)
	for _, key := range sortedKeys(v.Entries(environmentOptions)) {
		if expected := environmentTypeByOption[key]; expected != typeName {
			v.addError(environmentOptions, "Invalid value for "+environmentOptions, "The key %s of %s needs environment_type = %q, but it is %q.",
				key, v.getOrigin(environmentOptions), expected, typeName)
		}
	}
	var process struct{ Command string }
	_, addressErr := addressRule.Normalize(config)
	expected := ""
	switch {
	case config == "":
	case typeName == "LOOPBACK" && v.SDK() == Python:
		expected = "unset"
	case typeName == "PROCESS" && (json.Unmarshal([]byte(config), &process) != nil || process.Command == ""):
		expected = `a JSON object with a command, such as {"command":"/opt/apache/beam/boot"},`
	case typeName == "EXTERNAL" && addressErr != nil && !json.Valid([]byte(config)):
		expected = "HOST:PORT"
	}
	if expected != "" {
		v.addError(environmentConfig, "Invalid value for "+environmentConfig, "%s must be %s for environment_type = %q.",
			v.getOrigin(environmentConfig), expected, typeName)
	}
}
