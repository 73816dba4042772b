package promise_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

type (
	config = protocol.Config
	object = map[string]any
)

// templateKind holds the values that differ between the template resources.
type templateKind struct {
	name, resourceType, streaming, batch string
	isFlex                               bool
}

var (
	classic       = templateKind{"classic", "beam_dataflow_job", acctest.ClassicStreaming, acctest.ClassicBatch, false}
	flex          = templateKind{"flex", "beam_flex_template_job", acctest.FlexStreaming, acctest.FlexBatch, true}
	templateKinds = []templateKind{classic, flex}
)

const tempLocation = "gs://example-bucket/temp"

var (
	version1     = config{"parameters": object{"version": "1"}}
	version2     = config{"parameters": object{"version": "2"}}
	waitForDone  = config{"wait_until": "done"}
	noWait       = config{"wait_until": "submitted"}
	prevent      = config{"deletion_policy": "PREVENT"}
	abandon      = config{"deletion_policy": "ABANDON"}
	engine       = config{"enable_streaming_engine": true}
	sharedBucket = config{"temp_location": tempLocation}
)

// fixture is one resource named orders.
type fixture struct {
	*protocol.Fixture
	kind templateKind
}

// runKinds runs test for each template resource.
func runKinds(t *testing.T, name string, switches simulator.Config, test func(*fixture)) {
	t.Helper()
	for _, kind := range templateKinds {
		runKind(t, kind, name, switches, test)
	}
}

func runKind(t *testing.T, kind templateKind, name string, switches simulator.Config, test func(*fixture)) {
	t.Helper()
	t.Run(strings.TrimSuffix(kind.name+"/"+name, "/"), func(t *testing.T) {
		switches.StateDuration, switches.BatchRun = 2*time.Second, 10*time.Second
		protocol.Simulate(t, kind.resourceType, switches, func(f *protocol.Fixture) { test(&fixture{f, kind}) })
	})
}

func (f *fixture) buildConfig(templatePath string, overrides ...config) config {
	return mergeConfigs(config{"name": "orders", acctest.TemplateAttribute[f.kind.resourceType]: templatePath}, overrides...)
}

// mergeConfigs copies overrides into merged. A nil value removes the attribute.
func mergeConfigs(merged config, overrides ...config) config {
	for _, override := range overrides {
		maps.Copy(merged, override)
	}
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

func (f *fixture) buildStreaming(overrides ...config) config {
	return f.buildConfig(f.kind.streaming, overrides...)
}

func (f *fixture) buildBatch(overrides ...config) config {
	return f.buildConfig(f.kind.batch, overrides...)
}

// updateExternally updates the newest job as another client would, and waits for the result.
func (f *fixture) updateExternally(edit func(*simulator.ExternalLaunch)) {
	f.Helper()
	if _, err := f.Sim.UpdateJobExternally(f.Sim.GetNewestJob().ID, edit); err != nil {
		f.Fatal(err)
	}
	time.Sleep(time.Minute)
}
