package dataflow

import (
	"maps"
	"testing"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
)

// The conformance tests cover plain HTTP endpoints. This test covers HTTPS and default endpoints.
func TestEndpointSettings_IncludeOnlyCustomEndpoints(t *testing.T) {
	t.Parallel()
	const dataflowRoot, storageRoot = "https://dataflow.example", "https://storage.example"
	for sdk, expected := range map[options.SDK]struct {
		flags       map[string]string
		storageHost string
	}{
		options.Java:   {map[string]string{"dataflowEndpoint": dataflowRoot + "/", "gcsEndpoint": storageRoot + "/storage/v1/"}, ""},
		options.Python: {map[string]string{"dataflow_endpoint": dataflowRoot}, storageRoot},
		options.Go:     {map[string]string{"dataflow_endpoint": dataflowRoot + "/", "gcs_endpoint": storageRoot + "/storage/v1/"}, ""},
	} {
		flags, env := buildEndpointSettings(sdk, &gcp.TokenProxy{DataflowRoot: dataflowRoot, StorageRoot: storageRoot})
		if !maps.Equal(flags, expected.flags) || env["STORAGE_EMULATOR_HOST"] != expected.storageHost {
			t.Errorf("%s gets %v and %v, expected %+v", sdk, flags, env, expected)
		}
		if flags, env := buildEndpointSettings(sdk, &gcp.TokenProxy{}); len(flags) > 0 || env["STORAGE_EMULATOR_HOST"] != "" {
			t.Errorf("with no custom endpoint, %s gets %v and %v", sdk, flags, env)
		}
	}
}
