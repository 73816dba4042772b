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
		f.State.Attributes[versionAttribute], f.State.Attributes["planned_action"] = tftypes.NewValue(tftypes.Number, nil),
			tftypes.NewValue(tftypes.String, nil)
	}
	runKinds(t, "launched with secrets", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(waitForDone, secret))
		convertToLegacyState(f)
		f.Apply(f.buildBatch(waitForDone, secret))
		acctest.AssertContains(f, f.Warnings, "only changes state")
		f.ExpectJobs("*done")
		f.Apply(f.buildBatch(waitForDone, secret, config{versionAttribute: 2}))
		f.ExpectJobs("done *done")
	})
	runKinds(t, "launched without secrets", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(waitForDone))
		convertToLegacyState(f)
		f.Apply(f.buildBatch(waitForDone, secret))
		f.ExpectJobs("done *done")
	})
}
