package options_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/options"
)

func inParameters(key string, value any) options.Config {
	return options.Config{"parameters": map[string]any{key: value}}
}

func inList(list string, items ...any) options.Config { return options.Config{list: items} }

const subnetworkPath = "regions/us-central1/subnetworks/etl"

// synonyms holds, in each row, configurations that mean the same to a Java pipeline.
var synonyms = [][]options.Config{
	{{"max_workers": 4.0}, inParameters("maxNumWorkers", "4"), inParameters("maxNumWorkers", " 04\n"),
		inList("additional_pipeline_options", "--maxNumWorkers=4")},
	{{"num_workers": 0.0}, {}, {"num_workers": nil}, inParameters("numWorkers", ""), inParameters("numWorkers", nil)},
	{{"autoscaling_algorithm": "THROUGHPUT_BASED"}, {"autoscaling_algorithm": "basic"},
		{"autoscaling_algorithm": "AUTOSCALING_ALGORITHM_BASIC"}, {"autoscaling_algorithm": "throughput-based"}},
	{{"ip_configuration": "WORKER_IP_PRIVATE"}, {"ip_configuration": "Private"}, inParameters("usePublicIps", "false"),
		inParameters("usePublicIps", "FALSE\r\n")},
	{{"worker_zone": "us-central1-a"}, {"zone": "US-CENTRAL1-A"},
		{"zone": "https://www.googleapis.com/compute/v1/projects/p/zones/us-central1-a"}},
	{{"network": "etl"}, {"network": "projects/example-project/global/networks/etl"}, {"network": "global/networks/etl"},
		inParameters("network", "etl")},
	{
		{"subnetwork": "etl"}, {"subnetwork": subnetworkPath}, {"subnetwork": "projects/example-project/" + subnetworkPath},
		{"subnetwork": "https://compute.googleapis.com/compute/beta/projects/example-project/" + subnetworkPath},
		inParameters("subnetwork", subnetworkPath),
	},
	{{"temp_location": "gs://b/t"}, {"temp_location": "gs://b/t/"}, {"temp_location": "gs://b/t\r\n"},
		inParameters("tempLocation", "gs://b/t")},
	{{"machine_type": "n2-standard-4"}, {"machine_type": "zones/us-central1-a/machineTypes/N2-standard-4"},
		inParameters("workerMachineType", "n2-standard-4")},
	{{"worker_disk_type": "pd-ssd"}, {"worker_disk_type": "compute.googleapis.com/projects//zones//diskTypes/pd-ssd"},
		{"worker_disk_type": "projects/p/zones/z/diskTypes/PD-SSD"}},
	{{"service_account_email": "etl@example.com"}, {"service_account_email": "projects/-/serviceAccounts/ETL@example.com"},
		inParameters("serviceAccount", "etl@example.com")},
	{{"use_runner_v2": true}, inList("additional_experiments", "use_runner_v2"),
		inList("additional_pipeline_options", "experiments=use_runner_v2")},
	{{"streaming_mode": "at_least_once"}, inList("dataflow_service_options", "streaming_mode_at_least_once")},
	{inList("additional_experiments", "a", "b"), inList("additional_experiments", "b", "", nil, " a", "b"), inParameters("experiments", "b,a"),
		inParameters("experiments", `["a","b"]`)},
	{{"labels": map[string]any{"team": "data"}}, {"labels": map[string]any{"team": "data", "tier": nil}},
		inParameters("labels", `{"team": "data"}`)},
	{{"default_sdk_harness_log_level": "WARN"}, {"default_sdk_harness_log_level": "warning"},
		inList("additional_pipeline_options", "defaultSdkHarnessLogLevel=WARN")},
	{{"hot_key_logging_enabled": true}, inList("additional_pipeline_options", "hotKeyLoggingEnabled"),
		inList("additional_pipeline_options", "--hotKeyLoggingEnabled=True")},
	{{"flexrs_goal": "SPEED_OPTIMIZED"}, {"flexrs_goal": "FLEXRS_UNSPECIFIED"}, {"flexrs_goal": ""}, {"dump_heap_on_oom": false}},
	{{"on_delete": "drain"}, {"on_delete": "DRAIN"}, {}},
}

func newJavaConfig(kind options.Kind, parts ...options.Config) options.Config {
	config := options.Config{"sdk": "java", "project": "example-project", "region": "us-central1"}
	maps.Copy(config, map[options.Kind]options.Config{
		options.Classic: {"template_gcs_path": "gs://b/orders"},
		options.Flex:    {"container_spec_gcs_path": "gs://b/orders.json"},
		options.Program: {"command": []any{"java", "-jar", "orders.jar"}, "runner": "dataflow"},
	}[kind])
	for _, part := range parts {
		for name, value := range part {
			switch present := config[name].(type) {
			case []any:
				items, _ := value.([]any)
				value = slices.Concat(present, items)
			case map[string]any:
				entries, _ := value.(map[string]any)
				present = maps.Clone(present)
				maps.Copy(present, entries)
				value = present
			}
			config[name] = value
		}
	}
	return config
}

func listChangedNames(before, after *options.Resolved) []string {
	var names []string
	for _, change := range options.Diff(before, after) {
		names = append(names, change.Name)
	}
	return names
}

func TestDiff_IgnoresEquivalentSpellings(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(options.Kinds).Draw(t, "kind")
		var one, other []options.Config
		for _, row := range synonyms {
			if rapid.Bool().Draw(t, "set") {
				one, other = append(one, rapid.SampledFrom(row).Draw(t, "one")), append(other, rapid.SampledFrom(row).Draw(t, "other"))
			}
		}
		before, after := options.Resolve(kind, newJavaConfig(kind, one...)), options.Resolve(kind, newJavaConfig(kind, other...))
		if findings := slices.Concat(before.Validate(), after.Validate()); len(findings) > 0 {
			t.Fatalf("refused: %v", findings)
		}
		if names := listChangedNames(before, after); names != nil {
			t.Fatalf("changed: %v", names)
		}
		if before.DefaultName() != after.DefaultName() {
			t.Fatalf("named both %s and %s", before.DefaultName(), after.DefaultName())
		}
	})
}

func TestDiff_ReportsChangedValues(t *testing.T) {
	for _, c := range []struct {
		before, after options.Config
		option        string
		attributes    []string
	}{
		{options.Config{"max_workers": 4.0}, options.Config{}, "max_workers", []string{"max_workers"}},
		{options.Config{"max_workers": 4.0}, inParameters("maxNumWorkers", "5"), "max_workers", []string{"max_workers", "parameters"}},
		{options.Config{"max_workers": 4.0}, options.Config{"max_workers": options.Unknown{}}, "max_workers", []string{"max_workers"}},
		{options.Config{"zone": "us-central1-a"}, options.Config{"worker_zone": "us-central1-b"}, "worker_zone", []string{"worker_zone", "zone"}},
		{options.Config{"subnetwork": subnetworkPath}, options.Config{"subnetwork": "projects/example-host/" + subnetworkPath}, "subnetwork",
			[]string{"subnetwork"}},
		{options.Config{"temp_location": "gs://b/t"}, options.Config{"temp_location": "gs://b/T"}, "temp_location", []string{"temp_location"}},
		{options.Config{"enable_prime": false}, options.Config{}, "enable_prime", []string{"enable_prime"}},
		{inParameters("prefix", ""), inParameters("prefix", nil), "parameters", []string{"parameters"}},
		{inParameters("separator", " "), inParameters("separator", ""), "parameters", []string{"parameters"}},
	} {
		for _, kind := range options.Kinds {
			changes := options.Diff(options.Resolve(kind, newJavaConfig(kind, c.before)), options.Resolve(kind, newJavaConfig(kind, c.after)))
			if len(changes) != 1 || changes[0].Name != c.option || !slices.Equal(changes[0].Attributes, c.attributes) {
				t.Errorf("%s from %v to %v: actual %+v, expected %s in %v", kind, c.before, c.after, changes, c.option, c.attributes)
			}
		}
	}
}

func TestResolve_RecognizesDataflowRunnerAliases(t *testing.T) {
	for _, written := range []options.Config{
		{"runner": "Dataflow"}, {"runner": "DataflowRunner"}, {"runner": "TestDataflowRunner"},
		{"runner": "org.apache.beam.runners.dataflow.DataflowRunner"}, {"runner": "apache_beam.runners.dataflow.dataflow_runner.DataflowRunner"},
		inParameters("runner", "DataflowRunner"), inList("additional_pipeline_options", "--runner=dataflow"),
	} {
		written["sdk"] = "python"
		if !options.Resolve(options.Program, written).OnDataflow() {
			t.Errorf("%v does not run on Dataflow", written)
		}
	}
}

func TestDefaultName(t *testing.T) {
	for stem, config := range map[string]options.Config{
		"word-count":            {"container_spec_gcs_path": "gs://b/latest/Word_Count.json"},
		"launcher":              {"image": "example.com:443/beam/launcher@sha256:abc"},
		"job":                   {"container_spec_gcs_path": "gs://b/2027"},
		strings.Repeat("a", 40): {"container_spec_gcs_path": "gs://b/" + strings.Repeat("a", 99)},
		"orders":                {"command": []any{"/usr/bin/python3.12", "-u", `pipelines\orders.py`}},
	} {
		kind := options.Flex
		if config["command"] != nil {
			kind = options.Program
		}
		launch := options.Resolve(kind, config)
		name := launch.DefaultName()
		if diff := cmp.Diff(stem+"-", name[:len(name)-8]); diff != "" {
			t.Error(diff)
		}
		if other := launch.With(options.Config{"on_delete": "cancel"}).DefaultName(); other != name {
			t.Errorf("on_delete renames %s to %s", name, other)
		}
		if launch.With(inParameters("input", "a")).DefaultName() == name {
			t.Errorf("another launch is also named %s", name)
		}
	}
}
