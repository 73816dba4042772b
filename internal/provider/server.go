package provider

import (
	"cmp"
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/resources"
	"terraform.local/terraform-provider-beam/internal/sourcecheck"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// maxDetailLength limits a diagnostic's detail, which can quote a configured value or a stored job message.
const maxDetailLength = 16 << 10

// checkSource returns the errors of sourcecheck at the first validation of an unconfigured provider. The CLI makes such
// calls only in the validation that precedes a plan, so the check cannot interrupt an apply. ValidateProviderConfig
// does not qualify: it also precedes ConfigureProvider in an apply.
func (p *beamProvider) checkSource() []*tfprotov6.Diagnostic {
	if p.skipsSourceCheck.Swap(true) {
		return nil
	}
	return sourcecheck.FindUnknownKeys(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), p.getSchemas())
}

// redactingServer removes likely secrets from the diagnostics of validation, plans, data sources and actions. The
// executor redacts those of a refresh or an apply. It adds checkSource to each validation.
type redactingServer struct {
	resources.Framework
	provider *beamProvider
}

// WithoutFastPath returns a server that uses only the framework, so that tests can compare the two.
func (s redactingServer) WithoutFastPath() tfprotov6.ProviderServer {
	return redactingServer{s.provider.fastPath.Framework, s.provider}
}

// GetProviderSchema returns the response that getSchemas has cached.
func (s redactingServer) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	return s.provider.getSchemas(), nil
}

func (s redactingServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.Framework.ValidateResourceConfig(ctx, req)
	if err == nil {
		redactDiagnostics(resp.Diagnostics, s.provider.getSchemas().ResourceSchemas[req.TypeName], req.Config)
		resp.Diagnostics = append(resp.Diagnostics, s.provider.checkSource()...)
	}
	return resp, err
}

func (s redactingServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.Framework.PlanResourceChange(ctx, req)
	if err == nil {
		redactDiagnostics(resp.Diagnostics, s.provider.getSchemas().ResourceSchemas[req.TypeName], req.Config, req.PriorState)
	}
	return resp, err
}

func (s redactingServer) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	resp, err := s.Framework.ValidateDataResourceConfig(ctx, req)
	if err == nil {
		redactDiagnostics(resp.Diagnostics, s.provider.getSchemas().DataSourceSchemas[req.TypeName], req.Config)
		resp.Diagnostics = append(resp.Diagnostics, s.provider.checkSource()...)
	}
	return resp, err
}

func (s redactingServer) ReadDataSource(
	ctx context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	resp, err := s.Framework.ReadDataSource(ctx, req)
	if err == nil {
		redactDiagnostics(resp.Diagnostics, s.provider.getSchemas().DataSourceSchemas[req.TypeName], req.Config)
	}
	return resp, err
}

func (s redactingServer) ValidateActionConfig(
	ctx context.Context, req *tfprotov6.ValidateActionConfigRequest,
) (*tfprotov6.ValidateActionConfigResponse, error) {
	resp, err := s.Framework.ValidateActionConfig(ctx, req)
	if err == nil {
		s.redactActionDiagnostics(resp.Diagnostics, req.ActionType, req.Config)
		resp.Diagnostics = append(resp.Diagnostics, s.provider.checkSource()...)
	}
	return resp, err
}

func (s redactingServer) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	resp, err := s.Framework.PlanAction(ctx, req)
	if err == nil {
		s.redactActionDiagnostics(resp.Diagnostics, req.ActionType, req.Config)
	}
	return resp, err
}

func (s redactingServer) InvokeAction(
	ctx context.Context, req *tfprotov6.InvokeActionRequest,
) (*tfprotov6.InvokeActionServerStream, error) {
	stream, err := s.Framework.InvokeAction(ctx, req)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(yield func(tfprotov6.InvokeActionEvent) bool) {
		stream.Events(func(event tfprotov6.InvokeActionEvent) bool {
			if completed, ok := event.Type.(tfprotov6.CompletedInvokeActionEventType); ok {
				s.redactActionDiagnostics(completed.Diagnostics, req.ActionType, req.Config)
			}
			return yield(event)
		})
	}}, nil
}

func (s redactingServer) redactActionDiagnostics(diagnostics []*tfprotov6.Diagnostic, typeName string, config *tfprotov6.DynamicValue) {
	if action := s.provider.getSchemas().ActionSchemas[typeName]; action != nil {
		redactDiagnostics(diagnostics, action.Schema, config)
	}
}

// redactDiagnostics removes the likely secrets of objects, which have the given schema, from diagnostics.
func redactDiagnostics(diagnostics []*tfprotov6.Diagnostic, schema *tfprotov6.Schema, objects ...*tfprotov6.DynamicValue) {
	if len(diagnostics) == 0 {
		return
	}
	redactor := redact.New(nil)
	for _, object := range objects {
		if object == nil {
			continue
		}
		if value, err := object.Unmarshal(schema.ValueType()); err == nil {
			redactor.AddSecrets(tf.Decode(value).FindLikelySecrets()...)
		}
	}
	for _, diagnostic := range diagnostics {
		diagnostic.Detail = redactor.Truncate(redactor.Redact(diagnostic.Detail), maxDetailLength)
	}
}
