package options

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

func (v *validator) checkWorkerCounts() {
	for _, name := range []string{numWorkers, minWorkers} {
		if maximum := v.Text(maxWorkers); maximum != "" && parseNumber(v.Text(name)) > parseNumber(maximum) {
			v.addError(name, "Conflicting options", "%s must be at most %s, which is %s, but is %s.", v.getOrigin(name), v.getOrigin(maxWorkers), maximum, v.Text(name))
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
		v.addWarning(Subnetwork, "Subnetwork in another region", "%s is not in %s, where the workers run, so they will not start.", v.getOrigin(Subnetwork), region)
		v.diagnostics[len(v.diagnostics)-1].PredictsFailure = true
	}
	// Only a network's name is sent, so nothing but a subnetwork's self link can name the host project.
	unlinked := v.isMissing(Subnetwork) && !v.maySupply(Subnetwork) || v.isKnown(Subnetwork) && !strings.HasPrefix(v.Text(Subnetwork), computeURL)
	if host := v.findHostProject(); host != "" && unlinked {
		v.addError(network, "Missing subnetwork link", "network is in project %s, not the job's. For Shared VPC, set subnetwork to a self link, such as %q. "+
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
		v.addError(flexRSGoal, "Conflicting options", "FlexRS is for batch jobs, and %s makes a streaming job. Remove %s.", v.TemplateLocation(), v.getOrigin(flexRSGoal))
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
	hasLocation := slices.ContainsFunc([]string{TempLocation, "gcp_temp_location", StagingLocation}, func(name string) bool { return !v.isMissing(name) || v.maySupply(name) })
	if v.isKnown(KMSKeyName) && !hasLocation {
		v.addWarning(KMSKeyName, "Missing temp_location", `%s needs temp_location, such as "gs://example-bucket/temp", unless the pipeline sets one itself. `+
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
			v.addError(KMSKeyName, "Key in another region", "%s is in %s, but must be in %s: the key, the job and its workers must share a region.", v.getOrigin(KMSKeyName), location, region)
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
	var names []string
	for _, name := range sortedKeys(r.values) {
		if r.isKnown(name) && Lookup(r.Kind, name).needsStreamingEngine() {
			names = append(names, name)
		}
	}
	return names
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
		v.addError(autoscalingAlgorithm, "Missing max_workers", "A streaming job without Streaming Engine needs max_workers to autoscale, such as max_workers = 10.")
	}
}
