//go:build unix

package programs_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestDataflowProgram_GetsProjectAndLeaksNoCredentials(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "submit")
	fixture.Env = append(fixture.Env, "FAKE_SECRET=inherited-value")
	failing := newFakeProgram(t, "failing", "print-secret print-token fail")
	config := program.formatResource(streaming, `project = "other-project"`) + failing.formatResource(streaming)

	output := fixture.ApplyExpectingError(t, config)

	acctest.AssertEqual(t, "GOOGLE_CLOUD_PROJECT", program.requireRunCount(t, 1).Env["GOOGLE_CLOUD_PROJECT"], "other-project")
	acctest.AssertContains(t, output, "plain (secret)", "Bearer (secret)")
	if strings.Contains(output, "inherited-value") || strings.Contains(output, "Bearer simulated") {
		t.Errorf("a secret leaked:\n%s", output)
	}
}
