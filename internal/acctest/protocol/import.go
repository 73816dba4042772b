package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Import returns the instance that importing id gives, or nil if the provider reported an error.
func (d *Driver) Import(id string) *Instance {
	response, err := d.server.ImportResourceState(context.Background(),
		&tfprotov6.ImportResourceStateRequest{TypeName: d.resourceType, ID: id})
	d.requireNoError(err)
	if d.recordDiagnostics(response.Diagnostics) {
		return nil
	}
	imported := response.ImportedResources[0]
	return &Instance{Attributes: d.unmarshal(imported.State), Private: imported.Private}
}
