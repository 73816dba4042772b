package options

import "strings"

const (
	installDriver = "install-nvidia-driver"
	flexStart     = "FLEX_START"
)

var acceleratorOption = &Option{
	Name: "worker_accelerator", Type: Object, Item: serviceValue("worker_accelerator"),
	Rule: patternRule(`type:[\w-]+(;count:[1-9]\d*)?(;([a-z]+[-_][\w-]+|topology)(:[\w.-]+)?|;count:[1-9]\d*)*;?`,
		"type:TYPE;count:COUNT, then other settings separated by semicolons", "type:nvidia-l4;count:1;"+installDriver),
	codec:       &objectCodec{encode: encodeAccelerator, decode: decodeAccelerator},
	constraints: constraints{needs: needsRunnerV2, excludes: []string{enablePrime}},
	Help:        "The GPUs or TPUs of each worker. Needs Runner v2, and excludes Dataflow Prime and FlexRS. Google advises a `disk_size_gb` of at least 50.",
	Members: []*Option{
		{
			Name: "type", Presence: Required, Help: "The accelerator type. The driver is installed for every `nvidia-` type.",
			Rule: rewriteRule(`(?:\S*/acceleratorTypes/)?([A-Za-z][A-Za-z0-9-]*)`, "an accelerator type", "nvidia-l4", func(match []string) string { return strings.ToLower(match[1]) }),
		},
		{Name: "count", Type: Int, Rule: countRule.withExample("1"), Default: "1, unless `topology` is set", Help: "The number of GPUs on each worker."},
		{Name: "topology", Rule: patternRule(`\d+(x\d+)+`, "a TPU topology", "2x2"), Help: "The topology of each worker's TPU."},
		{Name: "driver_version", Rule: oneOf("default", "latest"), Default: "`default`", Help: "The NVIDIA driver version."},
		{Name: "use_nvidia_mps", Type: Bool, Default: defaultFalse, Help: "Shares each GPU between SDK processes through NVIDIA Multi-Process Service."},
		{
			Name: "provisioning_model", Rule: oneOf(flexStart), Default: "on demand",
			Help: "`FLEX_START` queues a batch job for up to one hour until its GPUs are available. It excludes autoscaling.",
		},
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
