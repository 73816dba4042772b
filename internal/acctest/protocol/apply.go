package protocol

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Apply applies plan and returns the new state, and whether the prior instance was deleted.
// Cancelling ctx simulates SIGINT.
func (d *Driver) Apply(ctx context.Context, plan *Plan) (state *Instance, deleted bool) {
	if plan == nil {
		d.tb.Fatalf("the plan failed: %v", d.Errors)
		return nil, false
	}
	state = plan.Prior
	if plan.Action == ActionReplace || plan.Action == ActionDestroy {
		if state = d.applyChange(ctx, state, nil, nil, plan.private); state != nil {
			return state, false
		}
		deleted = true
	}
	if plan.Action == ActionNoOp || plan.Action == ActionDestroy || ctx.Err() != nil {
		return state, deleted
	}
	var prior Attributes
	var private []byte
	if state != nil {
		prior, private = state.Attributes, state.Private
	}
	planned, response := d.planChange(prior, plan.config, private) //nolint:contextcheck // SIGINT is simulated for ApplyResourceChange only
	if response == nil {
		return state, deleted
	}
	d.assertKnownValuesKept("the plan at apply", plan.Planned, planned)
	if plan.Action == ActionUpdate && len(response.RequiresReplace) > 0 {
		d.tb.Fatalf("the plan at apply changed an update to a replacement")
	}
	return d.applyChange(ctx, state, plan.config, planned, response.PlannedPrivate), deleted
}

// applyChange calls ApplyResourceChange once. A failed create returns a tainted instance.
func (d *Driver) applyChange(ctx context.Context, state *Instance, config, planned Attributes, private []byte) *Instance {
	var prior Attributes
	if state != nil {
		prior = state.Attributes
	}
	response, err := d.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: d.resourceType, PriorState: d.marshal(d.schema, prior), Config: d.marshal(d.schema, config),
		PlannedState: d.marshal(d.schema, planned), PlannedPrivate: private,
	})
	d.requireNoError(err)
	failed, applied := d.recordDiagnostics(response.Diagnostics), d.unmarshal(response.NewState)
	for name, value := range applied {
		if !value.IsFullyKnown() {
			d.tb.Fatalf("the apply left %s unknown", name)
		}
	}
	switch {
	case applied == nil && failed:
		return state
	case applied == nil:
		return nil
	case !failed:
		d.assertKnownValuesKept("the apply", planned, applied)
	}
	return &Instance{applied, response.Private, state == nil && failed || state != nil && state.Tainted}
}
