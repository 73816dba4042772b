package options

import (
	"strconv"
	"strings"
)

// serviceSwitch is a service option without a value, which means true.
func serviceSwitch(name string) *Item {
	return &Item{List: ServiceOptions, Entries: map[string]string{textTrue: name}}
}

// serviceBoolean is a service option that takes true or false.
func serviceBoolean(name string) *Item {
	return &Item{
		List: ServiceOptions, Entries: map[string]string{textTrue: name + "=true", textFalse: name + "=false"}, Aliases: map[string]string{name: textTrue},
	}
}

func serviceValue(name string) *Item { return &Item{List: ServiceOptions, Name: name} }

// experimentSwitch is an experiment without a value, which means value.
func experimentSwitch(name, value string, sdks ...SDK) *Item {
	return &Item{List: Experiments, Entries: map[string]string{value: name}, SDKs: sdks}
}

const defaultFalse, defaultTrue, serviceDefault = "`false`", "`true`", "chosen by the service"

var (
	networkTagRule = patternRule(computeName, "a network tag of at most 63 lower-case letters, digits and hyphens, starting with a letter", "etl")
	durationRule   = patternRule(`\d+(\.\d+)?(ms|s|m|h)`, "a number followed by `ms`, `s`, `m` or `h`", "30s")
	pauseRule      = Rule{Expect: "a whole number of hours or days from `1h` to `7d`", Example: "12h", normalize: func(value string) (string, bool) {
		value = strings.ToLower(value)
		count, err := strconv.ParseUint(value[:max(0, len(value)-1)], 10, 8)
		return value, err == nil && count >= 1 && (strings.HasSuffix(value, "h") && count <= 7*24 || strings.HasSuffix(value, "d") && count <= 7)
	}}
)

var serviceOptionsGroup = &Option{
	Name: "service_options", Change: Update, Runners: dataflowOnly,
	Help: "Dataflow service options and experiments. Each has the same effect as its item in `dataflow_service_options` or `additional_experiments`.",
	Members: []*Option{
		{
			Name: "network_tags", Type: Set, Rule: networkTagRule, Item: serviceValue("use_network_tags"),
			Default: "only the tag `dataflow`",
			Help:    "Network tags of the workers, for firewall rules.",
		},
		{
			Name: "launcher_network_tags", Type: Set, Only: Flex, Rule: networkTagRule, Item: serviceValue("use_network_tags_for_flex_templates"),
			Default: "`network_tags`",
			Help:    "Network tags of the Flex launcher VM.",
		},
		{
			Name: "secure_tags", Type: Map, Item: serviceValue("use_vm_tags"),
			Rule: withKeys(patternRule(`tagKeys/\d+`, "`tagKeys/` and a numeric ID", "tagKeys/123"), patternRule(`tagValues/\d+`, "`tagValues/` and a numeric ID", "tagValues/456").withNotEmpty()),
			Help: "Resource Manager tags of the workers. The Dataflow service agent needs `roles/resourcemanager.tagUser` on the values.",
		},
		{
			Name: "block_project_ssh_keys", Type: Bool, Item: serviceSwitch("block_project_ssh_keys"), Default: defaultFalse,
			Help: "Makes workers ignore the SSH keys in project metadata.",
		},
		{
			Name: "enable_secure_boot", Type: Bool, Item: serviceSwitch("enable_secure_boot"), Default: defaultFalse,
			Help: "Enables Shielded VM secure boot on the workers.",
		},
		{
			Name: "enable_confidential_compute", Type: Bool, Item: serviceSwitch("enable_confidential_compute"), Default: defaultFalse,
			constraints: constraints{excludes: []string{enablePrime, workerAccelerator}, isAdvisory: true},
			Help:        "Runs workers as Confidential VMs. Needs an AMD machine family such as `n2d`.",
		},
		acceleratorOption,
		{
			Name: "automatically_use_created_reservation", Type: Bool, Item: serviceSwitch("automatically_use_created_reservation"), Default: defaultFalse,
			constraints: constraints{excludes: []string{enablePrime}, isAdvisory: true},
			Help:        "Makes workers consume matching Compute Engine reservations.",
		},
		{
			Name: "enable_image_streaming", Type: Bool, Item: serviceSwitch("enable_image_streaming"), Default: defaultFalse,
			Help: "Starts workers before `sdk_container_image` is fully downloaded.",
		},
		{
			Name: "use_multiple_sdk_containers", Type: Bool, Item: experimentSwitch("no_use_multiple_sdk_containers", textFalse, Python), Default: defaultTrue,
			Help: "Whether a worker runs one SDK process per vCPU. `false` runs a single process, as GPUs and large models usually need.",
		},
		{
			Name: "gcsfuse_buckets", Type: Map, Item: &Item{List: Experiments, Name: "gcsfuse_buckets"},
			Rule: withKeys(patternRule(`[a-z0-9][-a-z0-9_.]*`, "a bucket's name", "example-bucket"), oneOf("ro", "rw")),
			Help: "Buckets to mount at `/var/opt/google/gcs/BUCKET`, each with its access mode. Workers need public IP addresses.",
		},
		{
			Name: "max_workflow_runtime_walltime_seconds", Type: Int, Rule: countRule.withExample("3600"), Item: serviceValue("max_workflow_runtime_walltime_seconds"),
			constraints: constraints{needs: needsBatch, isAdvisory: true}, Default: "no limit",
			Help: "The run time in seconds after which Dataflow stops a batch job.",
		},
		{
			Name: "pause_on_failure", Type: Bool, Item: serviceSwitch("pause_on_failure"), Default: defaultFalse,
			constraints: constraints{needs: needsBatch | needsShuffleService},
			Help:        "Pauses a batch job instead of failing it when a work item fails four times.",
		},
		{
			Name: "max_pause_duration", Rule: pauseRule, Item: &Item{List: ServiceOptions, Name: "pause_on_failure", Prefix: "pause_duration:"},
			constraints: constraints{needs: needsBatch | needsShuffleService}, Default: "`7d`",
			Help: "How long a paused job is kept before Dataflow cancels it. Implies `pause_on_failure`.",
		},
		{
			Name: "shuffle_mode", Rule: oneOf("service", "appliance"), Item: &Item{List: Experiments, Name: "shuffle_mode"},
			constraints: constraints{needs: needsBatch, isAdvisory: true}, Default: "`service`",
			Help: "Where a batch job shuffles. `appliance` shuffles on the workers' disks instead of in Dataflow Shuffle.",
		},
		{
			Name: "speculative_execution", Rule: oneOf("ON", "CAUTIOUS"), Item: serviceValue("map_task_backup_mode"),
			constraints: constraints{needs: needsBatch, isAdvisory: true}, Default: "off",
			Help: "Runs a backup copy of a batch job's slow work items.",
		},
		{
			Name: "enable_dynamic_thread_scaling", Type: Bool, Item: serviceSwitch("enable_dynamic_thread_scaling"), Default: defaultFalse,
			constraints: constraints{needs: needsBatch | needsRunnerV2, excludes: []string{"number_of_worker_harness_threads"}},
			Help:        "Scales the thread count of a batch job's workers. Excludes `number_of_worker_harness_threads`.",
		},
		{
			Name: "enable_batch_vertical_autoscaling", Type: Bool, Bundles: map[string][]string{textTrue: {"enable_batch_vmr", "enable_vertical_memory_autoscaling"}},
			constraints: constraints{needs: needsBatch | needsPrime, isAdvisory: true}, Default: defaultFalse,
			Help: "Raises the worker memory of a Dataflow Prime batch job after out-of-memory errors.",
		},
		{
			Name: "enable_vertical_memory_autoscaling", Type: Bool, Item: experimentSwitch("disable_vertical_memory_autoscaling", textFalse), Default: defaultTrue,
			Help: "Whether a Dataflow Prime streaming job scales its workers' memory.",
		},
		{
			Name: "enable_streaming_rightfitting", Type: Bool, Item: experimentSwitch("enable_streaming_rightfitting", textTrue, Java, Python), Default: defaultFalse,
			constraints: constraints{needs: needsStreaming, excludes: []string{flexRSGoal, workerAccelerator}},
			Help:        "Lets a streaming job give each transform the workers that its resource hints request.",
		},
		{
			Name: "enable_streaming_engine_resource_based_billing", Type: Bool, Item: serviceSwitch("enable_streaming_engine_resource_based_billing"),
			constraints: constraints{needs: needsStreaming | needsStreamingEngine, isAdvisory: true}, Default: serviceDefault,
			Help: "Bills Streaming Engine by compute units instead of by data volume.",
		},
		{
			Name: "requires_high_availability", Type: Bool, Change: Replace, Item: serviceSwitch("requires_high_availability"), Default: defaultFalse,
			constraints: constraints{needs: needsStreaming | needsStreamingEngine, excludes: []string{Zone, WorkerZone}},
			Help:        "Spreads a Streaming Engine job over several zones. Excludes `worker_zone` and `zone`.",
		},
		{
			Name: "managed_transforms_rolling_upgrade_window", Item: serviceValue("managed_transforms_rolling_upgrade_window"),
			Rule:        patternRule(`[1-8]\d|90|never`, "a number of days from 10 to 90, or `never`", "60"),
			constraints: constraints{needs: needsStreaming, isAdvisory: true}, Default: "30",
			Help: "The interval at which Dataflow updates a streaming job to upgrade its Managed I/O transforms. Each upgrade changes `job_id`.",
		},
		{
			Name: "sdf_checkpoint_after_duration", Rule: durationRule, Item: serviceValue("sdf_checkpoint_after_duration"),
			constraints: constraints{needs: needsRunnerV2, isAdvisory: true}, Default: serviceDefault,
			Help: "How long a splittable DoFn runs on Runner v2 before it is checkpointed.",
		},
		{
			Name: "sdf_checkpoint_after_output_bytes", Type: Int, Rule: integerRule(1, MaxExactInteger, "5242880"), Item: serviceValue("sdf_checkpoint_after_output_bytes"),
			constraints: constraints{needs: needsRunnerV2, isAdvisory: true}, Default: serviceDefault,
			Help: "How many bytes a splittable DoFn emits on Runner v2 before it is checkpointed.",
		},
		{
			Name: "enable_preflight_validation", Type: Bool, Item: serviceBoolean("enable_preflight_validation"), Default: serviceDefault,
			Help: "Whether Dataflow checks access to the pipeline's sources and sinks before it starts workers.",
		},
		{
			Name: "upload_graph", Type: Bool, Item: experimentSwitch("upload_graph", textTrue, Java, Python), Default: "on in Java if the graph is too large, else off",
			Help: "Stages the job graph in Cloud Storage, to stay below the request size limit.",
		},
		{
			Name: "enable_google_cloud_profiler", Type: Bool, Item: serviceSwitch("enable_google_cloud_profiler"), Default: defaultFalse,
			Help: "Sends CPU profiles to Cloud Profiler.",
		},
		{
			Name: "enable_google_cloud_heap_sampling", Type: Bool, Default: defaultFalse,
			Item:        &Item{List: ServiceOptions, Entries: map[string]string{textTrue: "enable_google_cloud_heap_sampling"}, SDKs: []SDK{Java}},
			constraints: constraints{requires: "service_options.enable_google_cloud_profiler"},
			Help:        "Sends heap profiles to Cloud Profiler. Needs `enable_google_cloud_profiler`.",
		},
		{
			Name: "enable_stackdriver_agent_metrics", Type: Bool, Item: experimentSwitch("enable_stackdriver_agent_metrics", textTrue), Default: defaultFalse,
			Help: "Sends the workers' CPU, memory and disk metrics to Cloud Monitoring.",
		},
		{
			Name: "enable_otel_defaults", Type: Bool, Item: experimentSwitch("enable_otel_defaults", textTrue, Java), Default: defaultFalse,
			Help: "Sends 1% of OpenTelemetry traces to Cloud Trace.",
		},
		{
			Name: "enable_turnkey_alerts", Type: Bool, Tristate: true, Only: Templates, Label: "goog-turnkey-alerts", Default: serviceDefault,
			Help: "Whether Dataflow creates its default alerting policies for the job. It is sent as the label `goog-turnkey-alerts`.",
		},
		{
			Name: "enable_lineage", Type: Bool, Item: serviceBoolean("enable_lineage"), Default: defaultFalse,
			Help: "Whether the job publishes data lineage.",
		},
		{
			Name: "enable_data_sampling", Type: Bool, Item: experimentSwitch("enable_data_sampling", textTrue), Default: defaultFalse,
			constraints: constraints{needs: needsRunnerV2, isAdvisory: true},
			Help:        "Samples the pipeline's elements and shows them in the console.",
		},
		{
			Name: "enable_exception_sampling", Type: Bool, Item: experimentSwitch("disable_always_on_exception_sampling", textFalse, Java, Python), Default: defaultTrue,
			Help: "Whether the console shows the element that caused an exception.",
		},
	},
}
