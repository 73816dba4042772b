package promise_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// putRevision overwrites the streaming template with one that requires the parameter input, and returns triggers with its digest.
func (f *fixture) putRevision(revision string) config {
	f.sim.PutTemplate(f.kind.streaming, simulator.Template{Flex: f.kind.isFlex, Streaming: true, Revision: revision, Parameters: []simulator.Parameter{{Name: "input"}}})
	return config{"triggers": object{"template": fmt.Sprintf("%x", sha256.Sum256(f.sim.ListObjects(f.kind.streaming)[f.kind.streaming]))}}
}

var (
	validInput    = config{"parameters": object{"input": "a"}}
	misspeltInput = config{"parameters": object{"inptu": "a"}}
)

func TestReplacement_FailsPlanIfLaunchWouldFail(t *testing.T) {
	const foreignSubnetwork = "regions/europe-west1/subnetworks/etl"
	for name, change := range map[string]config{"attribute": engine, "-replace": nil} {
		replace := func(f *fixture) config {
			f.forceReplace = change == nil
			return change
		}
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.putRevision("1")
			f.apply(f.buildStreaming(validInput))
			f.expectPlanError(f.buildStreaming(replace(f), misspeltInput, config{"triggers": object{"build": "2"}}), "input")
			f.expectPlanError(f.buildConfig("gs://example-bucket/missing", replace(f), validInput), "gs://example-bucket/missing")
			f.expectPlanError(f.buildStreaming(replace(f), validInput, config{"subnetwork": foreignSubnetwork}), "Subnetwork in another region")
			f.expectPlanError(f.buildStreaming(replace(f), validInput, config{"subnetwork": "https://www.googleapis.com/compute/v1/projects/host/" + foreignSubnetwork}), "Subnetwork in another region")
		})
	}
	runKinds(t, "tainted", simulator.Config{}, func(f *fixture) {
		f.putRevision("1")
		f.apply(f.buildStreaming(validInput))
		f.state.Tainted = true
		f.expectApplyError(f.plan(f.buildConfig("gs://example-bucket/missing", validInput)), "Template cannot be launched")
		f.expectJobs("*running")
	})
}

func TestTemplateCheck_IsErrorIfTriggersHoldsDigest(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(validInput, f.putRevision("1")))
		f.expectPlanError(f.buildStreaming(misspeltInput, f.putRevision("2")), "input")
		f.requirePlan(f.buildStreaming(misspeltInput, config{"triggers": object{"build": "2"}}), protocol.ActionUpdate, "only a warning")
	})
}
