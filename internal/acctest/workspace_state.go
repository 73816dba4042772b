package acctest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// StateFileName is the name of the state file in a workspace's directory.
const StateFileName = "terraform.tfstate"

// StateResource is a resource in the state file.
type StateResource struct {
	Mode, Type, Name string
	Instances        []StateInstance
}

// StateInstance is a resource instance in the state file.
type StateInstance struct {
	Status, Deposed string
	Attributes      map[string]any
	Identity        map[string]any
	// Private is a JSON object of base64 values, or empty.
	Private []byte
}

// ReadStateResources parses the state file, which is faster than `show -json`. A missing or empty file has no resources.
func (w Workspace) ReadStateResources(tb testing.TB) []StateResource {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, StateFileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	if len(content) == 0 {
		return nil
	}
	return Decode[struct{ Resources []StateResource }](tb, content).Resources
}

// ReadState maps each resource's address, without a module path, to its first instance that is not deposed.
func (w Workspace) ReadState(tb testing.TB) map[string]StateInstance {
	tb.Helper()
	instances := map[string]StateInstance{}
	for _, resource := range w.ReadStateResources(tb) {
		address := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			address = "data." + address
		}
		if i := slices.IndexFunc(resource.Instances, func(i StateInstance) bool { return i.Deposed == "" }); i >= 0 {
			instances[address] = resource.Instances[i]
		}
	}
	return instances
}
