package options_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
	"terraform.local/terraform-provider-beam/test/optionstest"
)

func describeLaunch(t *testing.T, r *options.Resolved) string {
	t.Helper()
	if r.Kind == options.Program {
		return fmt.Sprint(slices.Sorted(slices.Values(r.BuildArguments(options.Launch{}))))
	}
	environment, err := r.BuildTemplateEnvironment(options.Launch{})
	return fmt.Sprint(environment, err, r.BuildTemplateParameters())
}

// toRawLists returns the flags that r has in addition to those of base, as the items of raw lists.
func toRawLists(base, r *options.Resolved) options.Config {
	lists := map[string]string{"experiments": "additional_experiments", "dataflowServiceOptions": "dataflow_service_options",
		"dataflow_service_options": "dataflow_service_options"}
	raw := options.Config{}
	for _, flag := range r.BuildArguments(options.Launch{}) {
		if slices.Contains(base.BuildArguments(options.Launch{}), flag) {
			continue
		}
		name, argument, _ := strings.Cut(flag[2:], "=")
		list, items := lists[name], strings.Split(argument, ",")
		if list == "" {
			list, items = "additional_pipeline_options", []string{flag[2:]}
		}
		for _, item := range items {
			present, _ := raw[list].([]any)
			raw[list] = append(present, item)
		}
	}
	return raw
}

func TestGroups_RawFormEqualsAttribute(t *testing.T) {
	for _, option := range optionstest.ListNestedOptions(options.Program) {
		comparisonCount := 0
		for _, sdk := range options.SDKs {
			for _, value := range optionstest.ListSampleValues(option) {
				program := resolveJSON(t, string(sdk), fmt.Sprintf(`"runner": %q`, append(slices.Clone(option.Runners), "dataflow")[0]))
				attribute := options.Config{option.Name: value}
				raw := toRawLists(program, program.With(attribute))
				if len(raw) == 0 {
					continue
				}
				for _, base := range []*options.Resolved{program, resolveJSON(t, "flex", fmt.Sprintf(`"sdk": %q`, sdk)),
					resolveJSON(t, "classic", "")} {
					if option.On(base.Kind) {
						comparisonCount++
						assertEquivalent(t, base, attribute, raw, option.Name)
					}
				}
			}
		}
		if comparisonCount == 0 {
			t.Errorf("%s is never sent", option.Name)
		}
	}
}

func assertEquivalent(t *testing.T, base *options.Resolved, attribute, raw options.Config, name string) {
	t.Helper()
	typed, untyped := base.With(attribute), base.With(raw)
	for what, pair := range map[string][2]any{
		"value errors":           {len(typed.Diagnostics) + len(untyped.Diagnostics), 0},
		"changes from unset":     {listChangedNames(base, untyped), []string{name}},
		"changes from attribute": {listChangedNames(typed, untyped), []string{}},
		"generated name":         {untyped.DefaultName(), typed.DefaultName()},
		"launch hash":            {untyped.ComputeLaunchHash(), typed.ComputeLaunchHash()},
		"launch":                 {describeLaunch(t, untyped), describeLaunch(t, typed)},
	} {
		if fmt.Sprint(pair[0]) != fmt.Sprint(pair[1]) {
			t.Errorf("%s %s with %v: %s = %v, expected %v", base.SDK(), base.Kind, raw, what, pair[0], pair[1])
		}
	}
}

func TestGroups_ChangeClassAndAttributes(t *testing.T) {
	const raw, typed = `"additional_experiments": ["requires_high_availability"]`, `"service_options": {"requires_high_availability": true}`
	for _, c := range []struct {
		before, after string
		class         options.ChangeClass
		attributes    []string
	}{
		{``, raw, options.Replace, []string{"additional_experiments", "service_options"}},
		{typed, ``, options.Replace, []string{"service_options"}},
		{typed, `"service_options": "?"`, options.Update, []string{"service_options"}},
		{``, `"service_options": {"worker_accelerator": {"type": "?"}}`, options.Update, []string{"service_options"}},
		{``, `"parameters": {"useStorageWriteApi": "false"}`, options.Update, []string{"bigquery", "parameters"}},
		{``, `"service_options": {"enable_turnkey_alerts": false}`, options.Update, []string{"labels", "service_options"}},
	} {
		changes := options.Diff(resolveJSON(t, "flex", c.before), resolveJSON(t, "flex", c.after))
		if len(changes) != 1 || changes[0].Change != c.class || !slices.Equal(changes[0].Attributes, c.attributes) {
			t.Errorf("from {%s} to {%s}: actual %+v, expected class %d in %v", c.before, c.after, changes, c.class, c.attributes)
		}
	}
}

func TestGroups_ImpliedItemIsNoChange(t *testing.T) {
	for typed, raw := range map[string]string{
		`"network_tags": ["a"]`:      `"use_network_tags=a", "use_network_tags_for_flex_templates=a"`,
		`"max_pause_duration": "1d"`: `"pause_on_failure", "pause_on_failure=pause_duration:1d"`,
	} {
		before, after := resolveJSON(t, "flex", `"additional_experiments": [`+raw+`]`), resolveJSON(t, "flex", `"service_options": {`+typed+`}`)
		if changed := listChangedNames(before, after); changed != nil || describeLaunch(t, before) != describeLaunch(t, after) {
			t.Errorf("{%s} changed %v, and launches %s instead of %s", typed, changed, describeLaunch(t, after), describeLaunch(t, before))
		}
	}
}

func TestGroups_FlinkJarHasOnlyItsOwnOptions(t *testing.T) {
	r := options.Resolve(options.FlinkJar, decodeJSON(t, `{"flink": {"checkpointing_interval_ms": 1000, "operator_chaining": false}}`))
	if actual, expected := r.BuildArguments(options.Launch{}),
		[]string{"--checkpointingInterval=1000", "--operatorChaining=false"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	for _, name := range []string{"max_workers", "project", "service_options", "flink.master", "flink.savepoint_path"} {
		if options.Lookup(options.FlinkJar, name) != nil {
			t.Errorf("a Flink jar has %s", name)
		}
	}
}

func TestGroups_Diagnostics(t *testing.T) {
	const gpu = `"service_options": {"worker_accelerator": {"type": "nvidia-l4"}}`
	assertDiagnostics(t, []diagnosticCase{
		{"flex", `"dataflow_service_options": ["max_workflow_runtime_walltime_seconds=1h"]`,
			`error: in dataflow_service_options must be a whole number`},
		{"flex", `"dataflow_service_options": ["max_workflow_runtime_walltime_seconds"]`,
			`warning: which is max_workflow_runtime_walltime_seconds=VALUE`},
		{"flex", `"dataflow_service_options": ["enable_secure_boot=false"]`, `warning: which is enable_secure_boot`},
		{"flex", `"additional_experiments": ["pause_on_failure=pause_duration:30d"]`, "error: from `1h` to `7d`"},
		{"flex", `"additional_experiments": ["use_network_tags=etl;Web"]`, `error: must be a network tag`},
		{"flex", `"additional_experiments": ["parallel_replace_job_max_stop_duration=1d"]`, "error: followed by `s`, `m` or `h`"},
		{"flex", `"additional_experiments": ["requires_high_availability"], "worker_zone": "us-central1-a"`, `error: together with worker_zone`},
		{"flex", `"additional_experiments": ["enable_lineage=false"], "service_options": {"enable_lineage": true}`,
			`error: set the same option to different values`},
		{"flex", `"service_options": {"requires_high_availability": true}, "enable_streaming_engine": false`, `error: needs Streaming Engine`},
		{"flex", `"service_options": {"enable_dynamic_thread_scaling": true}, "number_of_worker_harness_threads": 4`,
			`error: together with number_of_worker_harness_threads`},
		{"flex", `"service_options": {"pause_on_failure": true, "shuffle_mode": "appliance"}`, `error: needs Dataflow Shuffle`},
		{"flex", `"service_options": {"enable_confidential_compute": true}, "enable_prime": true`, `warning: together with enable_prime`},
		{"flex", `"service_options": {"worker_accelerator": {"count": 2}}`,
			`error: service_options.worker_accelerator.type must be an accelerator type`},
		{"flex", `"service_options": {"worker_accelerator": {"type": "nvidia-l4", "count": 1.5}}`,
			`error: service_options.worker_accelerator.count must be a whole number`},
		{"flex", `"dataflow_service_options": ["worker_accelerator=type:nvidia-l4;count:two"]`, `error: must be type:TYPE;count:COUNT`},
		{"flex", gpu + `, "enable_prime": true`, `error: together with enable_prime`},
		{"flex", gpu + `, "use_runner_v2": false`, `error: needs Runner v2`},
		{"flex", gpu + `, "resource_hints": ["accelerator=type:nvidia-l4"]`, `error: each selects the workers' accelerators`},
		{"flex", gpu + `, "enable_prime": false, "use_runner_v2": "?"`, ``},
		{"python", onDataflow + `"streaming": true, "service_options": {"enable_dynamic_thread_scaling": true}`, `error: is for batch jobs`},
		{"python", onDataflow + `"streaming": true, "service_options": {"max_workflow_runtime_walltime_seconds": 60}`,
			`warning: is for batch jobs`},
		{"python", onDataflow +
			`"streaming": true, "service_options": {"worker_accelerator": {"type": "nvidia-l4", "provisioning_model": "flex_start"}}`,
			`error: FLEX_START in`},
		{"java", onDataflow + `"service_options": {"use_multiple_sdk_containers": false}`, `error: has no effect with the Java SDK`},
		{"java", onDataflow + `"additional_experiments": ["no_use_multiple_sdk_containers"]`, `warning: has no effect with the Java SDK`},
		{"java", onDataflow + `"flink": {"parallelism": 2}`, `warning: is an option of the flink runner`},
		{"java", `"direct": {"num_workers": 0}`, `error: For the Java SDK, direct.num_workers must be at least 1`},
		{"java", `"additional_pipeline_options": ["groupingTableMaxSizeMb=big"]`, `error: must be a whole number`},
		{"java", `"runner": "flink", "flink": {"state_backend": "RocksDB"}`, `warning: needs flink.state_backend_storage_path`},
		{"java", `"runner": "flink", "parameters": {"parallelism": "high"}`, `warning: It is sent unchanged`},
		{"go", `"direct": {"num_workers": 2}`, `error: The Go SDK has no direct.num_workers option`},
		{"python", `"additional_pipeline_options": ["runtime_type_check=true"]`, `error: takes no value in Python`},
		{"python", `"sdk_options": {"gcs_write_buffer_size_bytes": 1000}`, `error: a multiple of 262144`},
		{"python", `"sdk_options": {"gcs_custom_audit_entries": {"a": "1", "b": "2", "c": "3", "d": "4", "e": "5"}}`,
			`error: can have 4 entries`},
		{"python", `"portable": {"environment_options": {"process_command": "boot"}}`, `error: needs environment_type = "PROCESS"`},
		{"python", `"portable": {"environment_type": "process", "environment_config": "boot"}`, `error: a JSON object with a command`},
		{"python", `"portable": {"environment_type": "LOOPBACK", "environment_config": "a"}`, `error: must be unset`},
		{"classic", `"sdk": "java", "additional_experiments": ["enable_secure_boot"], "service_options": {"enable_secure_boot": true}`, ``},
	})
}

func TestValidate_SuggestsNearestKnownName(t *testing.T) {
	assertDiagnostics(t, []diagnosticCase{
		{"flex", `"dataflow_service_options": ["worker_acelerator=type:nvidia-l4"]`, `warning: Did you mean "worker_accelerator"?`},
		{"flex", `"parameters": {"experiments": "use_runer_v2"}`,
			`warning: "use_runer_v2" in parameters["experiments"] is not a known option. Did you mean "use_runner_v2"?`},
		{"flex", `"additional_experiments": ["shiny_new_feature"]`, `warning: is sent unchecked`},
		{"flex", `"additional_pipeline_options": ["groupingTableMaxSizeMB=1"]`, `warning: Did you mean "groupingTableMaxSizeMb"?`},
		{"python", `"additional_pipeline_options": ["maxNumWorkers=4"]`,
			`warning: "maxNumWorkers" in additional_pipeline_options is not a known option. Did you mean "max_num_workers"?`},
		{"python", `"additional_pipeline_options": ["no_auth", "runtime_type_check"], "additional_experiments": ["use_deprecated_read"]`, ``},
	})
}

func TestObserveJob_ReadsNestedAttributes(t *testing.T) {
	observed := observe.ReadJob(decodeJSON(t, `{"labels": {"goog-dataflow-provided-template-type": "flex"}, "environment": {
		"userAgent": {"name": "Apache Beam SDK for Java"}, "experiments": ["enable_secure_boot"],
		"sdkPipelineOptions": {"display_data": [{"key": "useStorageWriteApi"}, {"key": "jdkAddOpenModules"}], "options": {
			"useStorageWriteApi": true, "numStorageWriteApiStreams": 0, "jdkAddOpenModules": ["java.base/java.lang=ALL-UNNAMED"],
			"experiments": ["use_network_tags=a;b", "worker_accelerator=type:nvidia-l4;count:2;install-nvidia-driver:latest", "mine"]
		}}}}`), options.Flex)
	expected := `{"additional_experiments": ["mine"], "bigquery": {"use_storage_write_api": true},
		"sdk_options": {"jdk_add_open_modules": ["java.base/java.lang=ALL-UNNAMED"]},
		"service_options": {"network_tags": ["a", "b"], "worker_accelerator": {"type": "nvidia-l4", "count": 2, "driver_version": "latest"}}}`
	if actual := fmt.Sprint(observed.Config); actual != fmt.Sprint(decodeJSON(t, expected)) {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestFormatOptionNames_UsesConfiguredSpelling(t *testing.T) {
	for _, c := range []struct{ attributes, name, expected string }{
		{`"zone": "us-central1-a"`, "worker_zone", "zone"},
		{`"parameters": {"maxNumWorkers": "7"}`, "max_workers", `parameters["maxNumWorkers"]`},
		{`"additional_experiments": ["use_runner_v2"]`, "use_runner_v2", `"use_runner_v2" in additional_experiments`},
		{``, "max_workers", "max_workers"},
	} {
		if actual := resolveJSON(t, "flex", c.attributes).FormatOptionNames([]string{c.name}); actual != c.expected {
			t.Errorf("{%s}: actual %s, expected %s", c.attributes, actual, c.expected)
		}
	}
}
