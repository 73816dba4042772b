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
	f.Sim.PutTemplate(f.kind.streaming, simulator.Template{
		Flex: f.kind.isFlex, Streaming: true, Revision: revision, Parameters: []simulator.Parameter{{Name: "input"}},
	})
	return config{"triggers": object{"template": fmt.Sprintf("%x", sha256.Sum256(f.Sim.ListObjects(f.kind.streaming)[f.kind.streaming]))}}
}

var (
	validInput    = config{"parameters": object{"input": "a"}}
	misspeltInput = config{"parameters": object{"inptu": "a"}}
)

func TestReplacement_FailsPlanIfLaunchWouldFail(t *testing.T) {
	const foreignSubnetwork = "regions/europe-west1/subnetworks/etl"
	for name, change := range map[string]config{"attribute": engine, "-replace": nil} {
		replace := func(f *fixture) config {
			f.ForceReplace = change == nil
			return change
		}
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.putRevision("1")
			f.Apply(f.buildStreaming(validInput))
			f.ExpectPlanError(f.buildStreaming(replace(f), misspeltInput, config{"triggers": object{"build": "2"}}), "input")
			f.ExpectPlanError(f.buildConfig("gs://example-bucket/missing", replace(f), validInput), "gs://example-bucket/missing")
			f.ExpectPlanError(f.buildStreaming(replace(f), validInput, config{"subnetwork": foreignSubnetwork}), "Subnetwork in another region")
			f.ExpectPlanError(f.buildStreaming(replace(f), validInput,
				config{"subnetwork": "https://www.googleapis.com/compute/v1/projects/host/" + foreignSubnetwork}), "Subnetwork in another region")
		})
	}
	runKinds(t, "tainted", simulator.Config{}, func(f *fixture) {
		f.putRevision("1")
		f.Apply(f.buildStreaming(validInput))
		f.State.Tainted = true
		f.ExpectApplyError(f.Plan(f.buildConfig("gs://example-bucket/missing", validInput)), "Template cannot be launched")
		f.ExpectJobs("*running")
	})
}

func TestTemplateCheck_IsErrorIfTriggersHoldsDigest(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(validInput, f.putRevision("1")))
		f.ExpectPlanError(f.buildStreaming(misspeltInput, f.putRevision("2")), "input")
		f.RequireAction(f.buildStreaming(misspeltInput, config{"triggers": object{"build": "2"}}), protocol.ActionUpdate, "only a warning")
	})
}
