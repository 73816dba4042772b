package promise_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestFirstSecretVersion_DoesNotRerunLegacyBatchJob(t *testing.T) {
	const versionAttribute = "secret_parameters_wo_version"
	secret := config{"secret_parameters_wo": object{"apiKey": "first-value"}, versionAttribute: 1}
	convertToLegacyState := func(f *fixture) {
		f.state.Attributes[versionAttribute], f.state.Attributes["planned_action"] = tftypes.NewValue(tftypes.Number, nil), tftypes.NewValue(tftypes.String, nil)
	}
	runKinds(t, "launched with secrets", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildBatch(waitForDone, secret))
		convertToLegacyState(f)
		f.apply(f.buildBatch(waitForDone, secret))
		acctest.AssertContains(f, f.warnings, "only changes state")
		f.expectJobs("*done")
		f.apply(f.buildBatch(waitForDone, secret, config{versionAttribute: 2}))
		f.expectJobs("done *done")
	})
	runKinds(t, "launched without secrets", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildBatch(waitForDone))
		convertToLegacyState(f)
		f.apply(f.buildBatch(waitForDone, secret))
		f.expectJobs("done *done")
	})
}
