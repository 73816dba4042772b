package resources

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// Framework is the framework's server. The plugin server finds the calls beyond ProviderServer by type assertion.
//
//nolint:staticcheck // only these interfaces have the list and action calls
type Framework interface {
	tfprotov6.ProviderServerWithListResource
	tfprotov6.ProviderServerWithActions
	tfprotov6.ProviderServerWithStateStores
}

// fastPathSwitch is set to "off" by the benchmark, through the linker.
var fastPathSwitch string

// FastPathServer routes the four calls of a plan directly to the job resource. The framework walks each
// value several times for features that the job resource does not use, at a cost that is quadratic in
// the number of attributes. A call that the fast path cannot answer identically goes to Framework.
type FastPathServer struct {
	Framework
	provider atomic.Pointer[providerdata.Data]
}

// Configure stores the data of the configured provider.
func (s *FastPathServer) Configure(data *providerdata.Data) { s.provider.Store(data) }

// fastPathCall is one call. Once a requirement fails, needsFramework is set and its methods do nothing.
type fastPathCall struct {
	resource       jobResource
	objectType     tftypes.Object
	needsFramework bool
	// decoded holds the request's values. In a plan without changes, they recur in the request and the response.
	decoded []decodedValue
}

type decodedValue struct {
	encoded *tfprotov6.DynamicValue
	value   tftypes.Value
}

func (s *FastPathServer) startCall(typeName string) *fastPathCall {
	for _, kind := range options.ListResourceKinds() {
		if kind.Resource() == typeName && fastPathSwitch != "off" {
			return &fastPathCall{resource: jobResource{baseResource{s.provider.Load()}, kind}, objectType: getJobSchemas()[kind].objectType}
		}
	}
	return &fastPathCall{needsFramework: true}
}

// require records a precondition of the fast path, and reports whether all have held.
func (c *fastPathCall) require(condition bool) bool {
	c.needsFramework = c.needsFramework || !condition
	return !c.needsFramework
}

func (c *fastPathCall) decodeValue(encoded *tfprotov6.DynamicValue) (value tftypes.Value) {
	if !c.require(encoded != nil) {
		return value
	}
	for _, earlier := range c.decoded {
		if len(encoded.MsgPack) > 0 && bytes.Equal(earlier.encoded.MsgPack, encoded.MsgPack) {
			return earlier.value
		}
	}
	value, err := encoded.Unmarshal(c.objectType)
	c.require(err == nil)
	c.decoded = append(c.decoded, decodedValue{encoded, value})
	return value
}

func (c *fastPathCall) encodeValue(value tftypes.Value) *tfprotov6.DynamicValue {
	for _, earlier := range c.decoded {
		if tf.IsSameObject(earlier.value, value) {
			return earlier.encoded
		}
	}
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	c.require(err == nil)
	return &encoded
}

// privateKeyMap is private state as the framework stores it.
type privateKeyMap map[string][]byte

func (k privateKeyMap) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return k[key], nil
}

func (k privateKeyMap) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	k[key] = value
	return nil
}

// decodePrivate requires that stored has none of the framework's own keys, such as the one that an import adds.
func (c *fastPathCall) decodePrivate(stored []byte) privateKeyMap {
	var keys privateKeyMap
	c.require(len(stored) == 0 || json.Unmarshal(stored, &keys) == nil && len(keys) == 1 && keys[privateStateKey] != nil)
	return privateKeyMap{privateStateKey: keys[privateStateKey]}
}

// ValidateResourceConfig accepts a configuration that has no diagnostics.
func (s *FastPathServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	c := s.startCall(req.TypeName)
	config := c.decodeValue(req.Config)
	if c.require(req.ClientCapabilities != nil && req.ClientCapabilities.WriteOnlyAttributesAllowed) &&
		c.satisfiesSchema(tf.Decode(config)) && len(c.resource.validateConfig(config)) == 0 {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	return s.Framework.ValidateResourceConfig(ctx, req)
}

// satisfiesSchema reports whether the schema's own checks would all pass.
func (c *fastPathCall) satisfiesSchema(config options.Config) bool {
	for name, attribute := range getJobSchemas()[c.resource.kind].schema.Attributes {
		if _, set := config[name]; !attribute.IsOptional() && set != attribute.IsRequired() {
			return false
		}
	}
	return hasValidTimeouts(config)
}

// UpgradeResourceState decodes state of the present version.
func (s *FastPathServer) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if c := s.startCall(req.TypeName); c.require(req.RawState != nil && req.Version == getJobSchemas()[c.resource.kind].schema.Version) {
		if state, err := removeNullAttributes(*req.RawState).Unmarshal(c.objectType); err == nil {
			if upgraded := c.encodeValue(state); !c.needsFramework {
				return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: upgraded}, nil
			}
		}
	}
	return s.Framework.UpgradeResourceState(ctx, req)
}

// removeNullAttributes returns an equivalent state that decodes faster: Unmarshal creates a JSON decoder for each
// attribute, most of which are null, and fills in the missing ones.
func removeNullAttributes(state tfprotov6.RawState) tfprotov6.RawState {
	var attributes map[string]json.RawMessage
	if json.Unmarshal(state.JSON, &attributes) == nil {
		maps.DeleteFunc(attributes, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
		state.JSON, _ = json.Marshal(attributes) // the values were just parsed
	}
	return state
}

// ReadResource refreshes a job.
func (s *FastPathServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	c := s.startCall(req.TypeName)
	state, private, identity := &tfsdk.State{Raw: c.decodeValue(req.CurrentState)}, c.decodePrivate(req.Private), &tfsdk.ResourceIdentity{}
	if !c.require(c.resource.provider != nil) {
		return s.Framework.ReadResource(ctx, req)
	}
	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: req.CurrentIdentity, Private: req.Private}
	diags := c.resource.refreshState(ctx, storage{state, identity, private})
	resp.Diagnostics = tf.ConvertToProtocol(diags)
	if diags.HasError() {
		return resp, nil
	}
	var err error
	resp.NewState, resp.NewIdentity = c.encodeValue(state.Raw), &tfprotov6.ResourceIdentityData{IdentityData: c.encodeValue(identity.Raw)}
	if resp.Private, err = json.Marshal(private); !c.require(err == nil) {
		return s.Framework.ReadResource(ctx, req)
	}
	return resp, nil
}

// PlanResourceChange answers with a plan that has no errors.
func (s *FastPathServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	c := s.startCall(req.TypeName)
	request := resource.ModifyPlanRequest{
		Config: tfsdk.Config{Raw: c.decodeValue(req.Config)}, State: tfsdk.State{Raw: c.decodeValue(req.PriorState)},
		Plan: tfsdk.Plan{Raw: c.decodeValue(req.ProposedNewState)},
	}
	if private := c.decodePrivate(req.PriorPrivate); c.require(c.resource.provider != nil) {
		response := resource.ModifyPlanResponse{Plan: request.Plan}
		c.resource.planChange(ctx, request, private, &response)
		if planned := c.encodeValue(response.Plan.Raw); c.require(!response.Diagnostics.HasError()) {
			plannedPrivate := req.PriorPrivate
			if request.State.Raw.IsNull() && !request.Plan.Raw.IsNull() {
				plannedPrivate, _ = json.Marshal(private) // a map of bytes always encodes
			}
			resp := &tfprotov6.PlanResourceChangeResponse{
				PlannedState: planned, PlannedPrivate: plannedPrivate, PlannedIdentity: req.PriorIdentity,
				Diagnostics: tf.ConvertToProtocol(response.Diagnostics),
			}
			for _, attribute := range response.RequiresReplace {
				resp.RequiresReplace = append(resp.RequiresReplace, tf.ConvertPathToProtocol(attribute))
			}
			return resp, nil
		}
	}
	return s.Framework.PlanResourceChange(ctx, req)
}
