//go:build unix

package upgrade_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/provider"
)

type object = map[string]any

// recording is a recording.json: one resource, and the configuration to plan it with.
type recording struct {
	ResourceType   string
	ProviderConfig object `json:",omitempty"`
	Config         object
	// Settled is true if the last apply of Config succeeded, and nothing has changed since.
	Settled bool `json:",omitempty"`
	// RunsProgram is true if an apply can start a process, which rules out simulated time.
	RunsProgram bool `json:",omitempty"`
	// Journal holds the gs:// URL of each journal object, and the path in the user's cache directory of each journal file.
	// For Flink it holds the name of each journal jar and lease jar.
	Journal []string `json:",omitempty"`
	// Endpoint is the URL that the Flink cluster had.
	Endpoint string `json:",omitempty"`
}

// storedInstance is a state.json: one resource instance as Terraform stores it. It is null if state has no instance.
type storedInstance struct {
	Status        string          `json:"status,omitempty"`
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"`
	Private       []byte          `json:"private,omitempty"`
}

// planResult is what the provider plans for a recording.
type planResult struct {
	// Action is Terraform's action. It is "error" if the plan fails.
	Action         string
	ErrorSummaries []string `json:",omitempty"`
	// PlannedAction is the attribute planned_action of a plan that has changes.
	PlannedAction string `json:",omitempty"`
	// ChangedAttributes names the stored attributes that the plan changes, with "?" after an unknown one.
	ChangedAttributes []string `json:",omitempty"`
	// ChangedKeys holds the paths in private state whose values the refresh removes or changes.
	ChangedKeys []string `json:",omitempty"`
	// PlannedLaunch holds the values under planned_launch in the private state of a creation's plan, by path.
	PlannedLaunch object `json:",omitempty"`
}

func encodeJSON(t *testing.T, value any) []byte {
	t.Helper()
	encoded, err := json.MarshalIndent(value, "", "  ")
	requireNoError(t, err)
	return append(encoded, '\n')
}

// listRecordingDirectories returns the recordings of every release for platform, which is "dataflow" or "flink".
func listRecordingDirectories(t *testing.T, platform string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", "*", platform, "*", "recording.json"))
	if len(paths) == 0 {
		t.Fatalf("testdata has no recording for %s: %v", platform, err)
	}
	for index, path := range paths {
		paths[index] = filepath.Dir(path)
	}
	return paths
}

// flattenPrivateState returns each scalar of a job's private state by its path, such as "retiring_jobs.0.id".
func flattenPrivateState(t *testing.T, private []byte) object {
	t.Helper()
	scalars := object{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case object:
			for key, member := range value {
				visit(path+"."+key, member)
			}
		case []any:
			for index, element := range value {
				visit(fmt.Sprint(path, ".", index), element)
			}
		case nil:
		default:
			scalars[path[1:]] = value
		}
	}
	if len(private) > 0 {
		visit("", acctest.Decode[any](t, acctest.Decode[map[string][]byte](t, private)["memo"]))
	}
	return scalars
}

// providerServer makes the protocol calls that protocol.Driver lacks.
type providerServer struct {
	tfprotov6.ProviderServer
	resourceType string
	objectType   tftypes.Type
}

func newProviderServer(t *testing.T, transport http.RoundTripper, resourceType string) providerServer {
	t.Helper()
	server := provider.NewServer("test", transport)
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	requireNoError(t, err)
	return providerServer{server, resourceType, schemas.ResourceSchemas[resourceType].ValueType()}
}

func requireNoDiagnostics(t *testing.T, diagnostics []*tfprotov6.Diagnostic) {
	t.Helper()
	for _, diagnostic := range diagnostics {
		t.Fatalf("%s: %s", diagnostic.Summary, diagnostic.Detail)
	}
}

func (s providerServer) decodeAttributes(t *testing.T, encoded *tfprotov6.DynamicValue) (attributes protocol.Attributes) {
	t.Helper()
	value, err := encoded.Unmarshal(s.objectType)
	requireNoError(t, err)
	requireNoError(t, value.As(&attributes))
	return attributes
}

// upgradeState passes the content of a state.json through UpgradeResourceState. It fails the test if an attribute changes.
func (s providerServer) upgradeState(t *testing.T, content string) *protocol.Instance {
	t.Helper()
	stored := acctest.Decode[*storedInstance](t, content)
	if stored == nil {
		return nil
	}
	response, err := s.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: s.resourceType, Version: stored.SchemaVersion, RawState: &tfprotov6.RawState{JSON: stored.Attributes},
	})
	requireNoError(t, err)
	requireNoDiagnostics(t, response.Diagnostics)
	instance := &protocol.Instance{
		Attributes: s.decodeAttributes(t, response.UpgradedState), Private: stored.Private, Tainted: stored.Status == "tainted",
	}
	for name, expected := range acctest.Decode[object](t, []byte(stored.Attributes)) {
		actual := acctest.Decode[any](t, encodeJSON(t, instance.GetValue(name)))
		acctest.AssertEqual(t, "attribute "+name, omitNulls(actual), omitNulls(expected))
	}
	return instance
}

// omitNulls removes the null members of objects, so that a nested attribute that was added later makes no difference.
func omitNulls(value any) any {
	switch value := value.(type) {
	case object:
		maps.DeleteFunc(value, func(_ string, member any) bool { return omitNulls(member) == nil })
	case []any:
		for _, element := range value {
			omitNulls(element)
		}
	}
	return value
}

// planCreation returns the values under planned_launch in the private state that the plan of a creation has.
func (s providerServer) planCreation(t *testing.T, providerConfig, config object) object {
	t.Helper()
	configured, err := s.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: &tfprotov6.DynamicValue{JSON: encodeJSON(t, providerConfig)},
	})
	requireNoError(t, err)
	requireNoDiagnostics(t, configured.Diagnostics)
	encodedConfig := &tfprotov6.DynamicValue{JSON: encodeJSON(t, config)}
	response, err := s.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: s.resourceType, Config: encodedConfig, ProposedNewState: encodedConfig,
		PriorState: &tfprotov6.DynamicValue{JSON: []byte("null")},
	})
	requireNoError(t, err)
	values := flattenPrivateState(t, response.PlannedPrivate)
	maps.DeleteFunc(values, func(path string, _ any) bool { return !strings.HasPrefix(path, "planned_launch.") })
	return values
}

// summarizePlan compares plan, which is nil after an error, with the content of the state.json that it was made from.
func summarizePlan(t *testing.T, content string, plan *protocol.Plan) planResult {
	t.Helper()
	if plan == nil {
		return planResult{Action: "error"}
	}
	result, planned := planResult{Action: string(plan.Action)}, &protocol.Instance{Attributes: plan.Planned}
	if plan.Action != protocol.ActionNoOp {
		result.PlannedAction = planned.GetString("planned_action")
	}
	stored := acctest.Decode[*storedInstance](t, content)
	if stored == nil {
		return result
	}
	for _, name := range slices.Sorted(maps.Keys(acctest.Decode[object](t, []byte(stored.Attributes)))) {
		if !plan.Planned[name].IsFullyKnown() {
			result.ChangedAttributes = append(result.ChangedAttributes, name+"?")
		} else if !plan.Planned[name].Equal(plan.Prior.Attributes[name]) {
			result.ChangedAttributes = append(result.ChangedAttributes, name)
		}
	}
	before, after := flattenPrivateState(t, stored.Private), flattenPrivateState(t, plan.Prior.Private)
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if !reflect.DeepEqual(before[path], after[path]) {
			result.ChangedKeys = append(result.ChangedKeys, path)
		}
	}
	return result
}

// assertPlanMatches compares the provider's plan with that of the release. The provider may keep a key that the release changed.
func assertPlanMatches(t *testing.T, r recording, actual, expected planResult) {
	t.Helper()
	if r.Settled {
		acctest.AssertEqual(t, "the first plan of settled state", actual.Action, string(protocol.ActionNoOp))
	}
	for _, path := range actual.ChangedKeys {
		if !slices.Contains(expected.ChangedKeys, path) {
			t.Errorf("the refresh removed or changed the private key %s, which the release kept", path)
		}
	}
	actual.ChangedKeys = expected.ChangedKeys
	acctest.AssertEqual(t, "plan", actual, expected)
}
