package simulator

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A pipelineOption is an option that a Flex launch accepts as an undeclared parameter.
type pipelineOption struct {
	java, python string
	field        string            // the environment's Go field, if it has one
	fieldValues  map[string]string // the field's enum value for each of the option's
}

var pipelineOptions = []pipelineOption{
	{"autoscalingAlgorithm", "autoscaling_algorithm", "AutoscalingAlgorithm", map[string]string{
		"NONE": "AUTOSCALING_ALGORITHM_NONE", "THROUGHPUT_BASED": "AUTOSCALING_ALGORITHM_BASIC",
	}},
	{"flexRSGoal", "flexrs_goal", "FlexrsGoal", map[string]string{
		"COST_OPTIMIZED": "FLEXRS_COST_OPTIMIZED", "SPEED_OPTIMIZED": "FLEXRS_SPEED_OPTIMIZED",
	}},
	{"usePublicIps", "use_public_ips", "IpConfiguration", map[string]string{"true": "WORKER_IP_PUBLIC", "false": privateIPs}},
	{"dataflowKmsKey", "dataflow_kms_key", "KmsKeyName", nil},
	{"diskSizeGb", "disk_size_gb", "DiskSizeGb", nil},
	{"dumpHeapOnOOM", "", "DumpHeapOnOom", nil},
	{"enableStreamingEngine", "enable_streaming_engine", "EnableStreamingEngine", nil},
	{"experiments", "experiments", "AdditionalExperiments", nil},
	{"labels", "labels", "AdditionalUserLabels", nil},
	{"maxNumWorkers", "max_num_workers", "MaxWorkers", nil},
	{"network", "network", "Network", nil},
	{"numWorkers", "num_workers", "NumWorkers", nil},
	{"saveHeapDumpsToGcsPath", "", "SaveHeapDumpsToGcsPath", nil},
	{"sdkContainerImage", "sdk_container_image", "SdkContainerImage", nil},
	{"serviceAccount", "service_account_email", "ServiceAccountEmail", nil},
	{"stagingLocation", "staging_location", "StagingLocation", nil},
	{"subnetwork", "subnetwork", "Subnetwork", nil},
	{"tempLocation", "temp_location", "TempLocation", nil},
	{"workerMachineType", "machine_type", "MachineType", nil},
	{"workerRegion", "worker_region", "WorkerRegion", nil},
	{"workerZone", "worker_zone", "WorkerZone", nil},
	{"zone", "zone", "Zone", nil},
	{"dataflowServiceOptions", "dataflow_service_options", "", nil},
	{"numberOfWorkerHarnessThreads", "number_of_worker_harness_threads", "", nil},
	{"workerDiskType", "worker_disk_type", "", nil},
}

const privateIPs = "WORKER_IP_PRIVATE"

func findOption(sdk, name string) *pipelineOption {
	for i, option := range pipelineOptions {
		if name != "" && selectOptionName(sdk, option.java, option.python) == name {
			return &pipelineOptions[i]
		}
	}
	return nil
}

func (o *pipelineOption) getField(env *Environment) reflect.Value {
	return reflect.ValueOf(env).Elem().FieldByName(o.field)
}

// set parses the option's text into its field, and reports whether text is valid.
func (o *pipelineOption) set(env *Environment, sdk, text string) (ok bool) {
	switch field := o.getField(env).Addr().Interface().(type) {
	case *string:
		if *field, ok = text, true; sdk == "GO" && o.field == "FlexrsGoal" {
			ok = slices.Contains(slices.Collect(maps.Values(o.fieldValues)), text) // Go's flag accepts the API's enum values
		} else if o.fieldValues != nil {
			*field, ok = o.fieldValues[text]
		}
		return ok
	case *[]string:
		*field = strings.Split(text, ",")
		return true
	default:
		return json.Unmarshal([]byte(text), field) == nil
	}
}

// getDisplayValue returns the option's value in sdkPipelineOptions.
func (o *pipelineOption) getDisplayValue(env *Environment) any {
	field := o.getField(env)
	for text, value := range o.fieldValues {
		if value == field.String() {
			return inferTypedValue(text)
		}
	}
	if o.fieldValues != nil || field.Equal(reflect.ValueOf("")) {
		return nil
	}
	return field.Interface()
}

// inferTypedValue converts text to the integer or boolean that it spells, and otherwise returns it unchanged.
func inferTypedValue(text string) any {
	if number, err := strconv.ParseInt(text, 10, 32); err == nil && strconv.FormatInt(number, 10) == text {
		return number
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}

// mergeTextOptions copies pipeline options given as text into l.env. An option that is set twice is a violation.
func (l *launch) mergeTextOptions(requireValues bool, violations *violationList) {
	const duplicateMessage = "Runtime parameter %s should not be specified in both parameters field and environment field."
	l.extraOptions = map[string]string{}
	for _, item := range l.env.AdditionalPipelineOptions {
		name, value, hasValue := strings.Cut(item, "=")
		if name == "" || name[0] == '-' || (requireValues && !hasValue) {
			violations.add(name, "Additional pipeline options take the form name=value")
		}
		if _, given := l.parameters[name]; given {
			violations.add(name, duplicateMessage, name)
		}
		if previous, repeated := l.extraOptions[name]; repeated {
			value = previous + "," + value
		}
		l.extraOptions[name] = value
	}
	texts := l.getTextOptions()
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		switch option := findOption(l.sdk, name); {
		case option == nil || option.field == "":
		case !option.getField(&l.env).IsZero():
			violations.add(name, duplicateMessage, name)
		case texts[name] != "" && !option.set(&l.env, l.sdk, texts[name]):
			violations.add(name, "Invalid value for this pipeline option")
		}
	}
	if services := texts[selectOptionName(l.sdk, "dataflowServiceOptions", "dataflow_service_options")]; services != "" {
		l.env.AdditionalExperiments = append(l.env.AdditionalExperiments, strings.Split(services, ",")...)
	}
}

// getTextOptions returns the parameters together with the additional pipeline options.
func (l *launch) getTextOptions() map[string]string {
	return mergeMaps(l.extraOptions, l.parameters)
}

// applyDefaults sets the unset fields of l.env from the Flex spec's defaultEnvironment.
func (l *launch) applyDefaults() error {
	var filled Environment
	for _, layer := range []*Environment{cmp.Or(l.template.defaults, &filled), &l.env} {
		if err := json.Unmarshal(toJSON(layer), &filled); err != nil {
			return err
		}
	}
	l.env = filled
	return nil
}

func mergeMaps[V any](layers ...map[string]V) map[string]V {
	result := map[string]V{}
	for _, layer := range layers {
		maps.Copy(result, layer)
	}
	return result
}
