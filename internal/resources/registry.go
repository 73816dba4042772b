// Package resources holds the job resources and the snapshot resource.
package resources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
)

// GetResources returns the constructors of the managed resources.
func GetResources() []func() resource.Resource {
	constructors := []func() resource.Resource{func() resource.Resource { return &snapshotResource{} }}
	for _, kind := range options.ListResourceKinds() {
		constructors = append(constructors, func() resource.Resource {
			if kind == options.FlinkJar {
				return &flinkJobResource{jobResource{kind: kind}}
			}
			return &jobResource{kind: kind}
		})
	}
	return constructors
}

// GetListResources returns the constructors of the resources that `terraform query` can list.
func GetListResources() []func() list.ListResource {
	return []func() list.ListResource{
		func() list.ListResource { return &jobResource{kind: options.Classic} },
		func() list.ListResource { return &jobResource{kind: options.Flex} },
	}
}

// baseResource holds the provider's data, which is nil until the provider is configured.
type baseResource struct{ provider *providerdata.Data }

func (r *baseResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.provider, _ = req.ProviderData.(*providerdata.Data)
}
