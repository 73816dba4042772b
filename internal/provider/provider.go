// Package provider configures the provider and registers what it serves.
package provider

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/actions"
	"terraform.local/terraform-provider-beam/internal/datasources"
	"terraform.local/terraform-provider-beam/internal/resources"
)

// Address is the provider's source address when it is installed locally.
const Address = "terraform.local/local/beam"

type beamProvider struct {
	version   string
	transport http.RoundTripper
	fastPath  resources.FastPathServer
	// getSchemas caches the schemas of the provider and of all its types.
	getSchemas       func() *tfprotov6.GetProviderSchemaResponse
	skipsSourceCheck atomic.Bool
}

var _ interface {
	provider.ProviderWithListResources
	provider.ProviderWithActions
} = (*beamProvider)(nil)

// NewServer returns the provider. transport is nil unless a test replaces the network.
func NewServer(version string, transport http.RoundTripper) tfprotov6.ProviderServer {
	return newServer(version, transport)
}

// NewProcessServer returns the provider of a plugin process. It builds the schemas while the plugin server starts.
func NewProcessServer(version string) resources.Framework {
	server := newServer(version, nil)
	go server.provider.getSchemas()
	return server
}

func newServer(version string, transport http.RoundTripper) redactingServer {
	p := &beamProvider{version: version, transport: transport}
	framework, _ := providerserver.NewProtocol6(p)().(resources.Framework)
	p.getSchemas = sync.OnceValue(func() *tfprotov6.GetProviderSchemaResponse {
		schemas, _ := framework.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{}) // errors are diagnostics
		return schemas
	})
	p.fastPath.Framework = framework
	return redactingServer{&p.fastPath, p}
}

func (p *beamProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "beam", p.version
}

func (*beamProvider) Resources(context.Context) []func() resource.Resource {
	return resources.GetResources()
}

func (*beamProvider) ListResources(context.Context) []func() list.ListResource {
	return resources.GetListResources()
}

func (*beamProvider) DataSources(context.Context) []func() datasource.DataSource {
	return datasources.GetDataSources()
}

func (*beamProvider) Actions(context.Context) []func() action.Action {
	return actions.GetActions()
}
