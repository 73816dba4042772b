//go:build bench && linux

package bench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const stateFileName = "terraform.tfstate"

// stateFile is the part of a state file that the CLI needs to read it.
type stateFile struct {
	Version          int             `json:"version"`
	TerraformVersion string          `json:"terraform_version"`
	Serial           int             `json:"serial"`
	Lineage          string          `json:"lineage"`
	Resources        []stateResource `json:"resources"`
}

type stateResource struct {
	Mode      string           `json:"mode"`
	Type      string           `json:"type"`
	Name      string           `json:"name"`
	Provider  string           `json:"provider"`
	Instances []map[string]any `json:"instances"`
}

func formatBlockLabel(index int) string { return fmt.Sprintf("job-%03d", index) }

func (w workspace) readState(t *testing.T) stateFile {
	t.Helper()
	return acctest.Decode[stateFile](t, acctest.ReadFile(t, w.Dir, stateFileName))
}

// writeState stores the instances of state, in order, as blockCount resources of equal count.
func (w workspace) writeState(t *testing.T, state stateFile, blockCount int) {
	t.Helper()
	var instances []map[string]any
	for _, resource := range state.Resources {
		instances = append(instances, resource.Instances...)
	}
	resources, count := make([]stateResource, blockCount), len(instances)/blockCount
	for i := range resources {
		resources[i] = state.Resources[0]
		resources[i].Name, resources[i].Instances = formatBlockLabel(i), nil
		for index, instance := range instances[i*count : (i+1)*count] {
			instance = maps.Clone(instance)
			instance["index_key"] = index
			resources[i].Instances = append(resources[i].Instances, instance)
		}
	}
	state.Resources = resources
	encoded, err := json.MarshalIndent(state, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	acctest.WriteFile(t, filepath.Join(w.Dir, stateFileName), string(encoded))
}
