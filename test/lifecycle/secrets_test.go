package lifecycle_test

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// A plan file contains the configuration and non-ephemeral variables, so secrets come from an ephemeral
// variable or a file.
const (
	secretMarker = "hush7c1f"

	firstSecret  = secretMarker + "-first"
	fromVariable = "secret_parameters_wo = { token = var.token }; secret_parameters_wo_version = 1"

	secondSecret = secretMarker + `-"second" & more`
	fromFile     = `secret_parameters_wo = { token = file("token.txt") }; secret_parameters_wo_version = 2`

	messageOmitted = "Dataflow's message is omitted"
)

func newSecretRunner(t *testing.T) scenarioRunner {
	log := filepath.Join(t.TempDir(), "trace.log")
	return scenarioRunner{
		provider: func(_ int, cli *acctest.CLIFixture) string {
			cli.Env = append(cli.Env, "TF_VAR_token="+firstSecret, "TF_LOG=TRACE", "TF_LOG_PATH="+log)
			acctest.WriteFile(t, filepath.Join(cli.Dir, "token.txt"), secondSecret)
			return cli.Sim.Provider() + "variable \"token\" {\n  type      = string\n  ephemeral = true\n}\n"
		},
		afterStep: func(t *testing.T, cli *acctest.CLIFixture, output string) {
			assertNoSecret(t, "the CLI's output", output)
			trace := acctest.ReadFile(t, log)
			if !strings.Contains(trace, "provider.terraform-provider-beam") {
				t.Error("the trace has no provider log line")
			}
			assertNoSecret(t, "the trace", trace)
			assertNoSecret(t, "state", acctest.ReadFile(t, cli.Dir, acctest.StateFileName)+decodePrivateStates(t, cli))
			plan, err := zip.OpenReader(filepath.Join(cli.Dir, planFileName))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = plan.Close() }() // read-only
			for _, file := range plan.File {
				content, err := fs.ReadFile(plan, file.Name)
				if err != nil {
					t.Fatal(err)
				}
				assertNoSecret(t, "the plan's "+file.Name, string(content))
			}
		},
	}
}

func assertNoSecret(t *testing.T, description, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.Contains(line, secretMarker) {
			t.Errorf("%s contains a secret: %.600q", description, line)
			return
		}
	}
}

// injectErrorWithSecret fails the next op call with a message that contains secret.
func injectErrorWithSecret(op simulator.Op, status int, secret string) hook {
	return injectFault(simulator.Fault{Op: op, Status: status, Message: "The value " + secret + " is not allowed.", Times: 1})
}

func TestSecret_IsSentOnlyToService(t *testing.T) {
	t.Parallel()
	const redacted = "The value (secret) is not allowed."
	first := launchStep(fromVariable).withCheck(expectParameters("map[token:" + firstSecret + "]")).withState(attributes{
		"secret_parameters_wo": "<nil>",
	})
	newSecretRunner(t).runScenarios(t,
		scenario{name: "rotated", steps: []step{first, updateStep(fromFile).withCheck(expectParameters("map[token:" + secondSecret + "]"))}},
		scenario{name: "same-version", steps: []step{first, {config: strings.Replace(fromFile, "= 2", "= 1", 1), jobs: "*running"}}},
		scenario{name: "launch-error", steps: []step{
			{
				beforePlan: injectErrorWithSecret(simulator.OpLaunch, 400, secondSecret), config: fromFile, plan: "create", calls: "launch:400",
				errors: substrings{redacted},
			},
		}},
		scenario{name: "retried-launch", steps: []step{
			{
				beforePlan: injectErrorWithSecret(simulator.OpLaunch, 429, firstSecret), config: fromVariable, plan: "create",
				calls: "launch:429 launch", jobs: "*running",
			},
		}},
		scenario{name: "job-message", steps: []step{{
			beforePlan: scriptNextJob(simulator.Script{FailStart: "Bad token.", EchoParameters: true}), config: fromVariable,
			plan: "create", calls: "launch", jobs: "*failed", tainted: true, errors: substrings{"Bad token. Parameters: [token:(secret)]"},
		}}},
		scenario{name: "failed-update", steps: []step{first, {
			beforePlan: scriptNextJob(simulator.Script{Incompatible: true, EchoParameters: true}), config: fromFile,
			plan: "update", calls: "update", jobs: "*running failed", errors: substrings{"not compatible", messageOmitted},
		}}},
		scenario{name: "fails-later", steps: []step{
			first.withBeforePlan(scriptNextJob(simulator.Script{EchoParameters: true})),
			{
				beforePlan: setJobState("FAILED"), plan: "update", planWarnings: substrings{willRelaunch, "The job failed."}, calls: "launch",
				jobs: "failed *running", check: first.check,
			},
		}},
		scenario{name: "updated-from-ci", steps: []step{
			first, {beforePlan: launchExternalJob(simulator.ExternalLaunch{Update: true, Parameters: map[string]string{"token": firstSecret}}),
				plan: "update", planWarnings: substrings{willRevert}, calls: "update", jobs: "updated updated *running"},
		}},
		scenario{name: "stop-error", steps: []step{first, {
			beforePlan: injectErrorWithSecret(simulator.OpStop, 403, firstSecret), config: noResource,
			plan: "delete", planWarnings: substrings{willDrain}, calls: "drain:403", jobs: "*running", errors: substrings{"403", messageOmitted},
		}}},
		scenario{name: "old-secret-in-stop-error", steps: []step{first, {
			beforePlan: combineHooks(rejectAsIncompatible, injectErrorWithSecret(simulator.OpStop, 403, firstSecret)),
			config:     fromFile + `; on_incompatible_update = "drain_and_relaunch"`,
			plan:       "update", planWarnings: substrings{"may be drained"}, applyWarnings: substrings{"The update is incompatible"},
			calls: "update drain:403", jobs: "*running failed", errors: substrings{"403", messageOmitted},
		}}},
	)
}

func TestSecret_ReadErrorIsNotQuoted(t *testing.T) {
	t.Parallel()
	newSecretRunner(t).runScenarios(t, scenario{name: "orders", steps: []step{
		launchStep(fromVariable),
		{
			beforePlan: injectErrorWithSecret(simulator.OpGet, 400, firstSecret), jobs: "*running",
			errors: substrings{`Unable to read job "$name"`, "400", messageOmitted},
		},
	}})
}

// decodePrivateStates concatenates the private-state values of all instances, which the state file stores in base64.
func decodePrivateStates(t *testing.T, cli *acctest.CLIFixture) (text string) {
	t.Helper()
	for _, resource := range cli.ReadStateResources(t) {
		for _, instance := range resource.Instances {
			if len(instance.Private) > 0 {
				for _, value := range acctest.Decode[map[string][]byte](t, instance.Private) {
					text += string(value) + "\n"
				}
			}
		}
	}
	return text
}
