package options

import (
	"strconv"
	"strings"
)

var (
	networkTagRule = patternRule(computeName, "a network tag of at most 63 lower-case letters, digits and hyphens, starting with a letter",
		"etl")
	durationRule = patternRule(`\d+(\.\d+)?(ms|s|m|h)`, "a number followed by `ms`, `s`, `m` or `h`", "30s")
	pauseRule    = Rule{Expect: "a whole number of hours or days from `1h` to `7d`", Example: "12h",
		normalize: func(value string) (string, bool) {
			value = strings.ToLower(value)
			count, err := strconv.ParseUint(value[:max(0, len(value)-1)], 10, 8)
			return value, err == nil && count >= 1 && (strings.HasSuffix(value, "h") && count <= 7*24 || strings.HasSuffix(value, "d") && count <= 7)
		}}
)

var serviceOptionsGroup = &Option{
	Name: "service_options", Change: Update, Runners: dataflowOnly,
	Help: "Dataflow service options and experiments. Each has the same effect as its item in `dataflow_service_options` or " +
		"`additional_experiments`.",
	Members: []*Option{
		newItem("network_tags", ServiceOptions, Set, networkTagRule, "only the tag `dataflow`",
			"Network tags of the workers, for firewall rules.").withFlagName("use_network_tags"),
		newItem("launcher_network_tags", ServiceOptions, Set, networkTagRule, "`network_tags`", "Network tags of the Flex launcher VM.").
			withFlagName("use_network_tags_for_flex_templates").withKinds(Flex),
		newItem("secure_tags", ServiceOptions, Map,
			withKeys(patternRule(`tagKeys/\d+`, "`tagKeys/` and a numeric ID", "tagKeys/123"),
				patternRule(`tagValues/\d+`, "`tagValues/` and a numeric ID", "tagValues/456").withNotEmpty()), "",
			"Resource Manager tags of the workers. The Dataflow service agent needs `roles/resourcemanager.tagUser` on the values.").
			withFlagName("use_vm_tags"),
		newItemSwitch("block_project_ssh_keys", ServiceOptions, "Makes workers ignore the SSH keys in project metadata."),
		newItemSwitch("enable_secure_boot", ServiceOptions, "Enables Shielded VM secure boot on the workers."),
		newItemSwitch("enable_confidential_compute", ServiceOptions,
			"Runs workers as Confidential VMs. Needs an AMD machine family such as `n2d`.").
			withConstraints(constraints{excludes: []string{enablePrime, workerAccelerator}, isAdvisory: true}),
		acceleratorOption,
		newItemSwitch("automatically_use_created_reservation", ServiceOptions, "Makes workers consume matching Compute Engine reservations.").
			withConstraints(constraints{excludes: []string{enablePrime}, isAdvisory: true}),
		newItemSwitch("enable_image_streaming", ServiceOptions, "Starts workers before `sdk_container_image` is fully downloaded."),
		{
			Name: "use_multiple_sdk_containers", Type: Bool, Item: experimentSwitch("no_use_multiple_sdk_containers", textFalse, Python),
			Default: defaultTrue,
			Help:    "Whether a worker runs one SDK process per vCPU. `false` runs a single process, as GPUs and large models usually need.",
		},
		newItem("gcsfuse_buckets", Experiments, Map,
			withKeys(patternRule(`[a-z0-9][-a-z0-9_.]*`, "a bucket's name", "example-bucket"), oneOf("ro", "rw")), "",
			"Buckets to mount at `/var/opt/google/gcs/BUCKET`, each with its access mode. Workers need public IP addresses."),
		newItem("max_workflow_runtime_walltime_seconds", ServiceOptions, Int, countRule.withExample("3600"), "no limit",
			"The run time in seconds after which Dataflow stops a batch job.").withConstraints(constraints{needs: needsBatch, isAdvisory: true}),
		newItemSwitch("pause_on_failure", ServiceOptions, "Pauses a batch job instead of failing it when a work item fails four times.").
			withConstraints(constraints{needs: needsBatch | needsShuffleService}),
		{
			Name: "max_pause_duration", Rule: pauseRule, constraints: constraints{needs: needsBatch | needsShuffleService},
			Item: &Item{List: ServiceOptions, Name: "pause_on_failure", Prefix: "pause_duration:"}, Default: "`7d`",
			Help: "How long a paused job is kept before Dataflow cancels it. Implies `pause_on_failure`.",
		},
		newItem("shuffle_mode", Experiments, String, oneOf("service", "appliance"), "`service`",
			"Where a batch job shuffles. `appliance` shuffles on the workers' disks instead of in Dataflow Shuffle.").
			withConstraints(constraints{needs: needsBatch, isAdvisory: true}),
		newItem("speculative_execution", ServiceOptions, String, oneOf("ON", "CAUTIOUS"), "off",
			"Runs a backup copy of a batch job's slow work items.").withFlagName("map_task_backup_mode").
			withConstraints(constraints{needs: needsBatch, isAdvisory: true}),
		newItemSwitch("enable_dynamic_thread_scaling", ServiceOptions,
			"Scales the thread count of a batch job's workers. Excludes `number_of_worker_harness_threads`.").
			withConstraints(constraints{needs: needsBatch | needsRunnerV2, excludes: []string{"number_of_worker_harness_threads"}}),
		{
			Name: "enable_batch_vertical_autoscaling", Type: Bool, constraints: constraints{needs: needsBatch | needsPrime, isAdvisory: true},
			Bundles: map[string][]string{textTrue: {"enable_batch_vmr", "enable_vertical_memory_autoscaling"}},
			Help:    "Raises the worker memory of a Dataflow Prime batch job after out-of-memory errors.",
		},
		{
			Name: "enable_vertical_memory_autoscaling", Type: Bool, Item: experimentSwitch("disable_vertical_memory_autoscaling", textFalse),
			Default: defaultTrue,
			Help:    "Whether a Dataflow Prime streaming job scales its workers' memory.",
		},
		{
			Name: "enable_streaming_rightfitting", Type: Bool,
			constraints: constraints{needs: needsStreaming, excludes: []string{flexRSGoal, workerAccelerator}},
			Item:        experimentSwitch("enable_streaming_rightfitting", textTrue, Java, Python),
			Help:        "Lets a streaming job give each transform the workers that its resource hints request.",
		},
		newItem("enable_streaming_engine_resource_based_billing", ServiceOptions, Bool, Rule{}, serviceDefault,
			"Bills Streaming Engine by compute units instead of by data volume.").
			withConstraints(constraints{needs: needsStreaming | needsStreamingEngine, isAdvisory: true}),
		{
			Name: "requires_high_availability", Type: Bool, Change: Replace,
			constraints: constraints{needs: needsStreaming | needsStreamingEngine, excludes: []string{Zone, WorkerZone}}, list: ServiceOptions,
			Help: "Spreads a Streaming Engine job over several zones. Excludes `worker_zone` and `zone`.",
		},
		newItem("managed_transforms_rolling_upgrade_window", ServiceOptions, String,
			patternRule(`[1-8]\d|90|never`, "a number of days from 10 to 90, or `never`", "60"), "30",
			"The interval at which Dataflow updates a streaming job to upgrade its Managed I/O transforms. Each upgrade changes `job_id`.").
			withConstraints(constraints{needs: needsStreaming, isAdvisory: true}),
		newItem("sdf_checkpoint_after_duration", ServiceOptions, String, durationRule, serviceDefault,
			"How long a splittable DoFn runs on Runner v2 before it is checkpointed.").
			withConstraints(constraints{needs: needsRunnerV2, isAdvisory: true}),
		newItem("sdf_checkpoint_after_output_bytes", ServiceOptions, Int, integerRule(1, MaxExactInteger, "5242880"), serviceDefault,
			"How many bytes a splittable DoFn emits on Runner v2 before it is checkpointed.").
			withConstraints(constraints{needs: needsRunnerV2, isAdvisory: true}),
		{
			Name: "enable_preflight_validation", Type: Bool, Item: serviceBoolean("enable_preflight_validation"), Default: serviceDefault,
			Help: "Whether Dataflow checks access to the pipeline's sources and sinks before it starts workers.",
		},
		{
			Name: "upload_graph", Type: Bool, Item: experimentSwitch("upload_graph", textTrue, Java, Python),
			Default: "on in Java if the graph is too large, else off",
			Help:    "Stages the job graph in Cloud Storage, to stay below the request size limit.",
		},
		newItemSwitch("enable_google_cloud_profiler", ServiceOptions, "Sends CPU profiles to Cloud Profiler."),
		{
			Name: "enable_google_cloud_heap_sampling", Type: Bool,
			constraints: constraints{requires: "service_options.enable_google_cloud_profiler"},
			Item:        &Item{List: ServiceOptions, Entries: map[string]string{textTrue: "enable_google_cloud_heap_sampling"}, SDKs: []SDK{Java}},
			Help:        "Sends heap profiles to Cloud Profiler. Needs `enable_google_cloud_profiler`.",
		},
		newItemSwitch("enable_stackdriver_agent_metrics", Experiments, "Sends the workers' CPU, memory and disk metrics to Cloud Monitoring."),
		{
			Name: "enable_otel_defaults", Type: Bool, Item: experimentSwitch("enable_otel_defaults", textTrue, Java),
			Help: "Sends 1% of OpenTelemetry traces to Cloud Trace.",
		},
		{
			Name: "enable_turnkey_alerts", Type: Bool, Tristate: true, Only: Templates, Label: "goog-turnkey-alerts", Default: serviceDefault,
			Help: "Whether Dataflow creates its default alerting policies for the job. It is sent as the label `goog-turnkey-alerts`.",
		},
		{Name: "enable_lineage", Type: Bool, Item: serviceBoolean("enable_lineage"), Help: "Whether the job publishes data lineage."},
		newItemSwitch("enable_data_sampling", Experiments, "Samples the pipeline's elements and shows them in the console.").
			withConstraints(constraints{needs: needsRunnerV2, isAdvisory: true}),
		{
			Name: "enable_exception_sampling", Type: Bool,
			Item: experimentSwitch("disable_always_on_exception_sampling", textFalse, Java, Python), Default: defaultTrue,
			Help: "Whether the console shows the element that caused an exception.",
		},
	},
}

const (
	installDriver = "install-nvidia-driver"
	flexStart     = "FLEX_START"
)

var acceleratorOption = &Option{
	Name: "worker_accelerator", Type: Object, Item: serviceValue("worker_accelerator"),
	Rule: patternRule(`type:[\w-]+(;count:[1-9]\d*)?(;([a-z]+[-_][\w-]+|topology)(:[\w.-]+)?|;count:[1-9]\d*)*;?`,
		"type:TYPE;count:COUNT, then other settings separated by semicolons", "type:nvidia-l4;count:1;"+installDriver),
	constraints: constraints{needs: needsRunnerV2, excludes: []string{enablePrime}},
	Help: "The GPUs or TPUs of each worker. Needs Runner v2, and excludes Dataflow Prime and FlexRS. " +
		"Google advises a `disk_size_gb` of at least 50.",
	Members: []*Option{
		{
			Name: "type", Presence: Required, Help: "The accelerator type. The driver is installed for every `nvidia-` type.",
			Rule: rewriteRule(`(?:\S*/acceleratorTypes/)?([A-Za-z][A-Za-z0-9-]*)`, "an accelerator type", "nvidia-l4",
				func(match []string) string { return strings.ToLower(match[1]) }),
		},
		newOption("count", Int, countRule.withExample("1"), "1, unless `topology` is set", "The number of GPUs on each worker."),
		{Name: "topology", Rule: patternRule(`\d+(x\d+)+`, "a TPU topology", "2x2"), Help: "The topology of each worker's TPU."},
		{Name: "driver_version", Rule: oneOf("default", "latest"), Default: "`default`", Help: "The NVIDIA driver version."},
		newOption("use_nvidia_mps", Bool, Rule{}, defaultFalse, "Shares each GPU between SDK processes through NVIDIA Multi-Process Service."),
		newOption("provisioning_model", String, oneOf(flexStart), "on demand",
			"`FLEX_START` queues a batch job for up to one hour until its GPUs are available. It excludes autoscaling."),
	},
}

// encodeAccelerator writes the settings in the order that the service requires.
func encodeAccelerator(fields map[string]string) string {
	tokens := []string{"type:" + fields["type"]}
	add := func(prefix, value string) {
		if value != "" {
			tokens = append(tokens, prefix+value)
		}
	}
	if fields["count"] == "" && fields["topology"] == "" {
		add("count:", "1")
	}
	add("count:", fields["count"])
	add("topology:", fields["topology"])
	if version := fields["driver_version"]; version != "" {
		add(installDriver+":", version)
	} else if strings.HasPrefix(fields["type"], "nvidia-") {
		add("", installDriver)
	}
	if fields["use_nvidia_mps"] == textTrue {
		add("", "use_nvidia_mps")
	}
	add("provisioning_model:", fields["provisioning_model"])
	return strings.Join(tokens, itemSeparator)
}

func decodeAccelerator(text string) map[string]string {
	fields := map[string]string{}
	for token := range strings.SplitSeq(text, itemSeparator) {
		switch name, value, _ := strings.Cut(token, ":"); name {
		case installDriver:
			fields["driver_version"] = value
		case "use_nvidia_mps":
			fields[name] = textTrue
		default:
			fields[name] = value
		}
	}
	return fields
}
