//go:build unix

package programs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestLocalProgram_RunsOnceWithNoProviderSettings(t *testing.T) {
	t.Parallel()
	fixture, program := &acctest.CLIFixture{Workspace: acctest.NewWorkspace(t)}, newFakeProgram(t, "count", "")
	// Any credentials lookup would fail on this file.
	fixture.Env = append(fixture.Env, "GOOGLE_APPLICATION_CREDENTIALS="+filepath.Join(fixture.Dir, "absent.json"))
	directory, _ := filepath.EvalSymlinks(t.TempDir())
	config := func(input string, lines ...string) string {
		return program.formatUnnamedResource(append(lines, python, fmt.Sprintf("working_directory = %q", directory),
			`environment = { FAKE_MODE = "quick" }`,
			fmt.Sprintf(`parameters = { input = %q, unset = null }`, input))...)
	}

	fixture.Apply(t, config(`-a b,"c"=$HOME`))
	first, state := program.requireRunCount(t, 1), readAttributes(t, fixture)[program.address()]
	acctest.AssertEqual(t, "arguments", first.Args, []string{"--runner=DirectRunner", `--input=-a b,"c"=$HOME`})
	acctest.AssertEqual(t, "directory", first.Dir, directory)
	acctest.AssertEqual(t, "variable", first.Env["FAKE_MODE"], "quick")
	acctest.AssertEqual(t, "state", []any{state["runner"], state["state"], state["project"], state["console_url"]},
		[]any{"direct", "JOB_STATE_DONE", nil, nil})

	fixture.Apply(t, config(`-a b,"c"=$HOME`, `runner = "DirectRunner"`, `on_delete = "cancel"`))
	program.requireRunCount(t, 1)

	acctest.AssertContains(t, fixture.Apply(t, config("other")), "The change to parameters runs the program again.")
	acctest.AssertEqual(t, "input", program.requireRunCount(t, 2).Flag("input"), "other")

	fixture.Run(t, "destroy", "-auto-approve")
	program.requireRunCount(t, 2)
}

func TestOtherRunners_GetRunnerFlagAndNoGoogleSettings(t *testing.T) {
	t.Parallel()
	fixture, config := acctest.NewCLIFixture(t, simulator.Config{}, `default_labels = { team = "data" }`), ""
	cases := []struct{ sdk, runner, expected string }{
		{"go", "direct", "prism"}, {"go", "PrismRunner", "prism"}, {"go", "flink", "flink"}, {"go", "portable", "PortableRunner"},
		{"java", "flink", "FlinkRunner"}, {"java", "spark", "SparkRunner"}, {"java", "SamzaRunner", "SamzaRunner"},
		{"python", "prism", "PrismRunner"}, {"python", "portable", "PortableRunner"},
	}
	var programs []fakeProgram
	for i, c := range cases {
		programs = append(programs, newFakeProgram(t, fmt.Sprint("run", i), ""))
		config += programs[i].formatUnnamedResource(fmt.Sprintf("sdk = %q\nrunner = %q", c.sdk, c.runner),
			`additional_pipeline_options = ["parallelism=2"]`)
	}

	fixture.Apply(t, config)

	for i, c := range cases {
		actual := programs[i].requireRunCount(t, 1)
		acctest.AssertEqual(t, c.sdk+" on "+c.runner, actual.Args, []string{"--runner=" + c.expected, "--parallelism=2"})
		acctest.AssertEqual(t, "credentials", actual.Env["GOOGLE_APPLICATION_CREDENTIALS"], "")
	}
	acctest.AssertEqual(t, "calls", len(fixture.Sim.Calls()), 0)
}

func TestLocalProgram_FailureLeavesNoStateOrProcess(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	failing, hanging := newFakeProgram(t, "failing", "fork fail"), newFakeProgram(t, "hanging", "fork hang")

	output := fixture.ApplyExpectingError(t, failing.formatResource(python)+hanging.formatResource(python, `timeouts { create = "2s" }`)+`
		resource "beam_pipeline_job" "missing" {
			sdk     = "go"
			name    = "missing"
			command = ["no-such-pipeline"]
		}`)

	acctest.AssertContains(t, output,
		`Unable to run job "failing"`, "The program failed: exit status 1. It printed: the pipeline has no sink",
		`Unable to run job "hanging"`, `timeouts.create = "2s" expired, so the program was terminated. It printed nothing.`,
		`Unable to run job "missing"`, `"no-such-pipeline" was not found in PATH`)
	acctest.AssertEqual(t, "resources in state", len(readAttributes(t, fixture)), 0)
}

func TestLocalProgram_InterruptStopsProgramAndFails(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "hanging", "fork hang")
	finish := fixture.StartApply(t, program.formatResource(python))
	program.waitForRuns(t, 2)

	output, err := finish(os.Interrupt)

	acctest.AssertEqual(t, "failed", err != nil, true)
	acctest.AssertContains(t, output, "The run was interrupted, so the program was terminated.")
	acctest.AssertEqual(t, "resources in state", len(readAttributes(t, fixture)), 0)
}

func TestLocalProgram_LargeOutputUsesBoundedMemory(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "large-output", "large-output fail")

	output := fixture.ApplyExpectingError(t, program.formatResource(python))

	acctest.AssertContains(t, output, "xxx the pipeline has no sink")
	if len(output) > 20<<10 {
		t.Errorf("the CLI printed %d bytes", len(output))
	}
	if runtime.GOOS == "linux" {
		peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(acctest.ReadFile(t,
			filepath.Join(program.directory, "provider-status")))
		kilobytes, _ := strconv.Atoi(peak[1])
		if t.Logf("the provider's peak was %d MB", kilobytes>>10); kilobytes > 150<<10 {
			t.Error("peak memory exceeds 150 MB for 300 MB of output")
		}
	}
}

func TestSecretEnvironment_IsPassedOnlyToProgram(t *testing.T) {
	t.Parallel()
	const secret = `tangerine"& 4711`
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	log := filepath.Join(t.TempDir(), "log")
	fixture.Env = append(fixture.Env, "TF_LOG=trace", "TF_LOG_PATH="+log, "TF_VAR_secret="+secret)
	local, remote := newFakeProgram(t, "local", "print-secret"), newFakeProgram(t, "remote", "print-secret submit")
	failing := newFakeProgram(t, "failing", "print-secret fail")
	config := func(version int) string {
		lines := fmt.Sprintf("secret_environment_wo = { FAKE_SECRET = var.secret }\nsecret_environment_wo_version = %d", version)
		return "variable \"secret\" {\nephemeral = true\n}\n" + local.formatResource(python, lines) + remote.formatResource(streaming, lines) +
			failing.formatResource(batch, lines)
	}

	output := fixture.ApplyExpectingError(t, config(1)) + fixture.ApplyExpectingError(t, config(2))

	for _, program := range []fakeProgram{local, remote, failing} {
		acctest.AssertEqual(t, program.name+"'s secret", program.requireRunCount(t, 2).Env["FAKE_SECRET"], secret)
	}
	const redacted = `plain (secret), quoted "(secret)", in a URL (secret)`
	acctest.AssertContains(t, output, redacted)
	acctest.AssertContains(t, strings.ReplaceAll(acctest.ReadFile(t, log), `\"`, `"`), `job "local": | `+redacted)
	for where, text := range map[string]string{
		"output": output, "log": acctest.ReadFile(t, log), "state": acctest.ReadFile(t, filepath.Join(fixture.Dir, acctest.StateFileName)),
		"arguments": fmt.Sprint(remote.requireRunCount(t, 2).Args),
	} {
		acctest.AssertEqual(t, "secret in the "+where, strings.Contains(text, "tangerine"), false)
	}
}

func TestProgram_UnsupportedSDKOptionFailsPlan(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Write(t, newFakeProgram(t, "go", "").formatResource(`sdk = "go"`, `runner = "dataflow"`, `create_from_snapshot = "one"`)+
		newFakeProgram(t, "java", "").formatResource(`sdk = "java"`, `requirements_file = "requirements.txt"`, `files_to_stage = ["a,b.jar"]`)+
		newFakeProgram(t, "python", "").formatResource(python, `worker_cache_mb = 10`, `create_from_snapshot = "one"`))

	acctest.AssertContains(t, fixture.RunExpectingError(t, "plan"),
		"The Go SDK has no create_from_snapshot option", "A Go program needs staging_location",
		"The Java SDK has no requirements_file option", "a local path without commas",
		"The Python SDK has no worker_cache_mb option", `create_from_snapshot needs runner = "dataflow"`)
}
