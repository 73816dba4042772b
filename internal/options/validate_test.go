package options_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestValidate_RequiresExplicitRunner(t *testing.T) {
	const expected = `error: Set runner = "dataflow", or runner = "direct"`
	assertDiagnostics(t, []diagnosticCase{
		{"python", `"service_account_email": "etl@example.com", "max_workers": 4`, expected},
		{"go", `"region": "us-east1"`, expected},
		{"java", `"parameters": {"maxNumWorkers": "4"}`, expected},
		{"java", `"additional_pipeline_options": ["workerMachineType=n2-standard-4"]`, expected},
		{"python", `"additional_experiments": ["use_runner_v2"]`, expected},
		{"python", `"dataflow_service_options": ["enable_secure_boot"]`, expected},
		{"python", `"service_options": {"network_tags": ["etl"]}`, expected},
		{"python", `"command": ["python3", "p.py", "--service_account_email", "etl@example.com"]`, expected},
		{"java", `"flink": {"parallelism": 2}`, `error: Set runner = "flink"`},
		{"python", `"runner": "direct", "max_workers": 4, "num_workers": 9`, ``},
		{"python", `"max_workers": 4, "parameters": "?"`, ``},
		{"python", `"project": "example-project", "temp_location": "/tmp", "parameters": {"region": "us-east1", "num_workers": "2"}`, ``},
	})
}

func TestValidate_RejectsJobThatOutlivesProgram(t *testing.T) {
	const flink, expected = `"runner": "flink", `, `error: use the resource beam_flink_job`
	assertDiagnostics(t, []diagnosticCase{
		{"java", flink + `"streaming": true, "additional_pipeline_options": ["flinkMaster=localhost:8081"]`, expected},
		{"java", flink + `"parameters": {"flinkMaster": "localhost:8081", "attachedMode": "false"}`, expected},
		{"java", flink + `"command": ["java", "-jar", "p.jar", "--flinkMaster=localhost:8081", "--streaming"]`, expected},
		{"java", flink + `"command": ["/opt/flink/bin/flink", "run", "-d", "p.jar"]`, expected},
		{"java", flink + `"command": ["flink", "run", "p.jar"], "streaming": true`, expected},
		{"python", flink + `"additional_pipeline_options": ["attached_mode"]`, expected},
		{"python", `"runner": "portable", "streaming": true, "portable": {"job_endpoint": "localhost:8099"}`, expected},
		{"java", `"runner": "spark", "streaming": true, "spark": {"master": "spark://localhost:7077"}`, expected},
		{"java", flink + `"flink": {"master": "localhost:8081"}`, ``},
		{"java", flink + `"streaming": true, "flink": {"master": "[local]"}`, ``},
		{"python", `"runner": "portable", "streaming": true, "portable": {"job_endpoint": "localhost:8099", "output_executable_path": "p.jar"}`,
			``},
	})
}

func TestValidate_RejectsFlagThatStartsNoJob(t *testing.T) {
	const goProgram = onDataflow + `"staging_location": "gs://b/s", `
	assertDiagnostics(t, []diagnosticCase{
		{"java", onDataflow + `"parameters": {"templateLocation": "gs://b/t"}`,
			`error: Remove parameters["templateLocation"]. With it, the launch writes a classic template`},
		{"python", onDataflow + `"additional_pipeline_options": ["template_location=gs://b/t"]`, `error: starts no job`},
		{"go", goProgram + `"command": ["pipeline", "-template_location", "gs://b/t"]`, `error: Remove "--template_location" in command`},
		{"go", goProgram + `"parameters": {"dry_run": "true"}`, `error: does not submit it`},
		{"python", onDataflow + `"parameters": {"dry_run": "false"}`, `warning: The program must consume that flag`},
		{"java", `"additional_pipeline_options": ["help"]`, `error: prints its usage`},
		{"flex", `"dataflow_service_options": ["graph_validate_only"]`, `error: Remove "graph_validate_only" in dataflow_service_options`},
		{"classic", `"additional_experiments": ["graph_validate_only=true"]`, `error: runs no job`},
		{"java", onDataflow + `"parameters": {"dataflowServiceOptions": "graph_validate_only"}`, `error: runs no job`},
		{"java", onDataflow + `"command": ["java", "Main", "--dataflowServiceOptions=graph_validate_only"]`, `error: runs no job`},
	})
}

func TestResolveExported_ReservesNoFlag(t *testing.T) {
	for attributes, expected := range map[string]string{
		`"impersonate_service_account": "etl@example.com"`:                 "--impersonate_service_account=etl@example.com",
		`"parameters": {"impersonate_service_account": "etl@example.com"}`: "--impersonate_service_account=etl@example.com",
		`"template_location": "gs://b/t"`:                                  "--template_location=gs://b/t",
		`"additional_pipeline_options": ["no_wait_until_finish"]`:          "--no_wait_until_finish",
		`"dataflow_service_options": ["graph_validate_only"]`:              "--dataflow_service_options=graph_validate_only",
	} {
		r := options.ResolveExported(decodeJSON(t, `{"sdk": "python", `+onDataflow+attributes+`}`))
		if actual := r.BuildArguments(options.Launch{})[1:]; !slices.Equal(actual, []string{expected}) || len(r.Validate()) > 0 {
			t.Errorf("{%s}: actual %q, expected %s: %v", attributes, actual, expected, r.Validate())
		}
	}
}

func TestValidate_RequiresSecretVersion(t *testing.T) {
	assertDiagnostics(t, []diagnosticCase{
		{"flex", `"secret_parameters_wo": {"token": "a"}`, `error: secret_parameters_wo needs secret_parameters_wo_version`},
		{"classic", `"secret_parameters_wo": {"token": "?"}`, `error: secret_parameters_wo needs secret_parameters_wo_version`},
		{"go", `"secret_environment_wo": {"TOKEN": "a"}`, `error: secret_environment_wo needs secret_environment_wo_version`},
		{"flex", `"secret_parameters_wo": {"token": "a"}, "secret_parameters_wo_version": 0`, ``},
		{"flex", `"secret_parameters_wo": {}`, ``},
	})
}

func TestValidate_ProtectsProgramsOwnFlags(t *testing.T) {
	assertDiagnostics(t, []diagnosticCase{
		{"python", onDataflow + `"parameters": {"labels_path": "a"}`, `warning: argparse takes the provider's --labels for its abbreviation`},
		{"python", onDataflow + `"command": ["python3", "p.py", "--labels=a"]`, `error: Set the attribute labels instead`},
		{"python", `"command": ["python3", "p.py", "--job_name=a"]`, `error: Set the attribute name instead`},
		{"python", onDataflow + `"project": "p1", "command": ["python3", "-m", "p", "--project", "p2"]`,
			`error: conflicts with the flag that the provider passes for project`},
		{"python", onDataflow + `"zone": "us-east1-b", "parameters": {"zone": "North"}`,
			`error: conflicts with the flag that the provider passes for zone`},
		{"go", `"runner": "prism", "use_runner_v2": true, "command": ["pipeline", "--experiments=a"]`, `error: conflicts with the flag`},
		{"python", onDataflow + `"project": "p1", "command": ["uv", "run", "--project", "p2", "p.py", "--project=p1"]`, ``},
	})
}

func TestBuildCommand_MovesAbbreviatedFlagLast(t *testing.T) {
	r := resolveJSON(t, "python", onDataflow+`"command": ["python3", "p.py", "--labels_path", "a.txt", "--input=b", "--runner_mode=c"]`)
	actual := strings.Join(r.BuildCommand(options.Launch{Labels: map[string]string{"k": "v"}}), " ")
	expected := `python3 p.py --input=b --runner=DataflowRunner --labels={"k":"v"} --labels_path a.txt --runner_mode=c`
	if actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestValidate_CountsFlagsInCommand(t *testing.T) {
	const key = `"kms_key_name": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k"`
	assertDiagnostics(t, []diagnosticCase{
		{"python", onDataflow + key + `, "command": ["python3", "p.py", "--temp_location=gs://b/t"]`, ``},
		{"python", onDataflow + key + `, "staging_location": "gs://b/s"`, ``},
		{"java", onDataflow + key, `warning: kms_key_name needs temp_location`},
		{"flex", key + `, "check_template": false`, `warning: kms_key_name needs temp_location`},
		{"go", onDataflow + `"command": ["pipeline", "--staging_location=gs://b/s"]`, ``},
		{"java", onDataflow + `"min_workers": 2, "command": ["java", "Main", "--enableStreamingEngine"]`, ``},
	})
}

func TestValidate_ServiceRules(t *testing.T) {
	assertDiagnostics(t, []diagnosticCase{
		{"classic", `"name": "Copy user_events"`, `warning: Classic templates accept such names`},
		{"flex", `"name": "Copy user_events"`, `error: name must be at most 1024 lower-case letters`},
		{"java", onDataflow + `"enable_prime": true, "min_workers": 2`, `error: min_workers needs Streaming Engine`},
		{"classic", `"worker_disk_type": "pd-ssd"`, `warning: A classic template may ignore worker_disk_type`},
		{"classic", `"additional_pipeline_options": ["logMdc=false"]`,
			`warning: A classic template may ignore "logMdc" in additional_pipeline_options`},
		{"flex", `"worker_disk_type": "pd-ssd"`, ``},
		{"java", `"additional_experiments": ["name=a=1,b=2"]`, `error: the Java SDK would split it`},
		{"flex", `"enable_streaming_engine": false, "additional_experiments": ["enable_streaming_engine"]`, ``},
	})
}

func TestDiff_IgnoresServiceAliases(t *testing.T) {
	for attribute, aliases := range map[string][]string{
		`"use_runner_v2": true`: {"enable_portable_runner", "use_unified_worker", "beam_fn_api", "use_portable_job_submission",
			"use_runner_v2,beam_fn_api"},
		`"use_runner_v2": false`:          {"disable_portable_runner", "enable_streaming_java_runner"},
		`"enable_streaming_engine": true`: {"enable_streaming_engine", "enable_windmill_service"},
		`"worker_region": "us-west1"`:     {"worker_region=us-west1"},
		`"flexrs_goal": "COST_OPTIMIZED"`: {"flexible_resource_scheduling,shuffle_mode=service,delayed_launch"},
	} {
		for _, alias := range aliases {
			list := `["` + strings.ReplaceAll(alias, ",", `", "`) + `"]`
			for _, raw := range []string{
				`"additional_experiments": ` + list, `"dataflow_service_options": ` + list,
				`"parameters": {"experiments": "` + alias + `"}`, `"additional_pipeline_options": ["experiments=` + alias + `"]`,
			} {
				for _, target := range []string{"classic", "flex", "java"} {
					before, after := resolveJSON(t, target, onDataflow+attribute), resolveJSON(t, target, onDataflow+raw)
					if changed := listChangedNames(before, after); changed != nil || len(after.Validate()) > 0 {
						t.Errorf("%s from {%s} to {%s}: changed %v: %v", target, attribute, raw, changed, after.Validate())
					}
				}
			}
		}
	}
}

func TestResolve_FlexRSExperimentsWaitUntilSubmitted(t *testing.T) {
	for attributes, expected := range map[string]string{
		`"additional_experiments": ["flexible_resource_scheduling", "shuffle_mode=service", "delayed_launch"]`: "submitted",
		`"additional_experiments": ["flexible_resource_scheduling", "delayed_launch"]`:                         "submitted",
		`"additional_experiments": ["shuffle_mode=service"]`:                                                   "running",
		`"additional_experiments": "?"`:                                                                        "",
	} {
		if actual := resolveJSON(t, "classic", attributes).Text("wait_until"); actual != expected {
			t.Errorf("{%s}: wait_until = %q, expected %q", attributes, actual, expected)
		}
	}
}

func TestCheckScript_RejectsOverwrittenDefault(t *testing.T) {
	const script = "parser = argparse.ArgumentParser(%s)\nparser.add_argument(\n  '--labels_path', default='a')\n%s\nparser.parse_known_args()"
	for _, c := range []struct{ parserArguments, statement, attributes, expected string }{
		{``, ``, `"runner": "dataflow"`, `error: defines --labels_path, and argparse would take the provider's --labels`},
		{``, `parser.add_argument("-p", "--project_table")`, `"project": "p1"`, `error: defines --project_table`},
		{``, `parser.add_argument("--project_table"); parser.add_argument("--project")`, `"project": "p1"`, ``},
		{``, ``, onDataflow + `"parameters": {"labels_path": "b"}`, ``},
		{`allow_abbrev=False`, ``, `"runner": "dataflow"`, ``},
	} {
		source := fmt.Sprintf(script, c.parserArguments, c.statement)
		assertDiagnostic(t, diagnosticCase{source, c.attributes, c.expected},
			resolveJSON(t, "python", c.attributes).CheckScript("main.py", source))
	}
}
