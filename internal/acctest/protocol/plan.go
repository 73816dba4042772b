package protocol

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Action is what Terraform plans for a resource instance.
type Action string

// The actions of a Plan.
const (
	ActionNoOp    Action = "no-op"
	ActionCreate  Action = "create"
	ActionUpdate  Action = "update"
	ActionReplace Action = "replace"
	ActionDestroy Action = "destroy"
)

// Plan is a saved plan.
type Plan struct {
	Action Action
	// Forced is true for a replacement that Driver.ForceReplace asked for.
	Forced bool
	// Prior is the refreshed state.
	Prior   *Instance
	Planned Attributes
	// Warnings are those of the refresh and the plan, joined by newlines.
	Warnings string

	config  Attributes
	private []byte
}

// Plan refreshes state and plans config. A nil state plans a create, and a nil config a destroy.
// It returns nil if the provider reported an error.
func (d *Driver) Plan(state *Instance, config Config) *Plan {
	plan, firstWarningIndex := &Plan{config: d.encodeConfig(d.schema, config)}, len(d.Warnings)
	var prior Attributes
	var private []byte
	if state != nil {
		response, err := d.server.ReadResource(context.Background(), &tfprotov6.ReadResourceRequest{
			TypeName: d.resourceType, CurrentState: d.marshal(d.schema, state.Attributes), Private: state.Private,
		})
		d.requireNoError(err)
		if d.recordDiagnostics(response.Diagnostics) {
			return nil
		}
		if refreshed := d.unmarshal(response.NewState); refreshed != nil {
			plan.Prior = &Instance{refreshed, response.Private, state.Tainted}
			if !state.Tainted || config == nil {
				prior, private = refreshed, response.Private
			}
		}
	}
	if config == nil && plan.Prior == nil {
		plan.Action = ActionNoOp
		return plan
	}
	planned, response := d.planChange(prior, plan.config, private)
	if response == nil {
		return nil
	}
	plan.Warnings = strings.Join(d.Warnings[firstWarningIndex:], "\n")
	requiresReplace := slices.ContainsFunc(response.RequiresReplace, func(path *tftypes.AttributePath) bool {
		name := fmt.Sprint(path.Steps()[0])
		return !prior[name].Equal(planned[name])
	})
	switch {
	case config == nil:
		plan.Action = ActionDestroy
	case plan.Prior == nil:
		plan.Action = ActionCreate
	case plan.Prior.Tainted:
		plan.Action = ActionReplace
	case requiresReplace || d.ForceReplace:
		plan.Action, plan.Forced = ActionReplace, d.ForceReplace
		if planned, response = d.planChange(nil, plan.config, response.PlannedPrivate); response == nil {
			return nil
		}
	case maps.EqualFunc(prior, planned, tftypes.Value.Equal):
		plan.Action = ActionNoOp
	default:
		plan.Action = ActionUpdate
	}
	plan.Planned, plan.private = planned, response.PlannedPrivate
	return plan
}

// planChange calls PlanResourceChange once. The response is nil if the provider reported an error.
func (d *Driver) planChange(prior, config Attributes, private []byte) (planned Attributes, response *tfprotov6.PlanResourceChangeResponse) {
	proposed, storedConfig := maps.Clone(config), maps.Clone(config)
	for _, attribute := range d.schema.Block.Attributes {
		if _, configured := config[attribute.Name]; attribute.Computed && !configured && prior != nil && config != nil {
			proposed[attribute.Name] = prior[attribute.Name]
		}
		if attribute.WriteOnly {
			delete(storedConfig, attribute.Name)
		}
	}
	request := &tfprotov6.PlanResourceChangeRequest{
		TypeName: d.resourceType, PriorState: d.marshal(d.schema, prior), Config: d.marshal(d.schema, config),
		ProposedNewState: d.marshal(d.schema, proposed), PriorPrivate: private,
	}
	response, err := d.server.PlanResourceChange(context.Background(), request)
	d.requireNoError(err)
	if d.VerifyFastPath {
		d.assertMatchesFramework(request, response)
	}
	if d.recordDiagnostics(response.Diagnostics) {
		return nil, nil
	}
	planned = d.unmarshal(response.PlannedState)
	d.assertKnownValuesKept("the plan", storedConfig, planned)
	return planned, response
}

func (d *Driver) assertMatchesFramework(request *tfprotov6.PlanResourceChangeRequest, actual *tfprotov6.PlanResourceChangeResponse) {
	wrapper, _ := d.server.(interface {
		WithoutFastPath() tfprotov6.ProviderServer
	})
	expected, err := wrapper.WithoutFastPath().PlanResourceChange(context.Background(), request)
	d.requireNoError(err)
	actualState, expectedState := d.unmarshal(actual.PlannedState), d.unmarshal(expected.PlannedState)
	if !maps.EqualFunc(actualState, expectedState, tftypes.Value.Equal) || !bytes.Equal(actual.PlannedPrivate, expected.PlannedPrivate) ||
		!reflect.DeepEqual(actual.Diagnostics, expected.Diagnostics) ||
		!slices.Equal(formatPaths(actual.RequiresReplace), formatPaths(expected.RequiresReplace)) {
		d.tb.Fatalf("the fast path planned %v, but the framework planned %v", actualState, expectedState)
	}
}

func formatPaths(paths []*tftypes.AttributePath) (texts []string) {
	for _, path := range paths {
		texts = append(texts, path.String())
	}
	slices.Sort(texts)
	return texts
}
