package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/resources"
)

// PlanAction validates and plans an action, and reports whether it has no errors. The Driver's resource type is not used.
func (d *Driver) PlanAction(actionType string, config Config) bool {
	server, encoded := d.encodeActionConfig(context.Background(), actionType, config)
	validated, err := server.ValidateActionConfig(context.Background(),
		&tfprotov6.ValidateActionConfigRequest{ActionType: actionType, Config: encoded})
	d.requireNoError(err)
	if d.recordDiagnostics(validated.Diagnostics) {
		return false
	}
	planned, err := server.PlanAction(context.Background(), &tfprotov6.PlanActionRequest{ActionType: actionType, Config: encoded})
	d.requireNoError(err)
	return !d.recordDiagnostics(planned.Diagnostics)
}

// InvokeAction invokes an action and returns its progress messages. Cancelling ctx simulates SIGINT.
func (d *Driver) InvokeAction(ctx context.Context, actionType string, config Config) (progress []string) {
	server, encoded := d.encodeActionConfig(ctx, actionType, config)
	stream, err := server.InvokeAction(ctx, &tfprotov6.InvokeActionRequest{ActionType: actionType, Config: encoded})
	d.requireNoError(err)
	for event := range stream.Events {
		switch event := event.Type.(type) {
		case tfprotov6.ProgressInvokeActionEventType:
			progress = append(progress, event.Message)
		case tfprotov6.CompletedInvokeActionEventType:
			d.recordDiagnostics(event.Diagnostics)
		}
	}
	return progress
}

func (d *Driver) encodeActionConfig(ctx context.Context, actionType string, config Config) (resources.Framework, *tfprotov6.DynamicValue) {
	server, _ := d.server.(resources.Framework)
	schemas, err := server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	d.requireNoError(err)
	if schemas.ActionSchemas[actionType] == nil {
		d.tb.Fatalf("the provider has no action type %q", actionType)
	}
	schema := schemas.ActionSchemas[actionType].Schema
	return server, d.marshal(schema, d.encodeConfig(schema, config))
}
