package resources

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// The plugin server answers "unimplemented" for an optional interface that FastPathServer hides.
func TestFastPathServer_HasEveryCallOfTheFramework(t *testing.T) {
	framework := reflect.TypeOf(providerserver.NewProtocol6(provider.Provider(nil))())
	for method := range framework.Methods() {
		if _, ok := reflect.TypeFor[*FastPathServer]().MethodByName(method.Name); !ok {
			t.Errorf("Framework lacks the interface that has %s", method.Name)
		}
	}
}

// The fast path runs no validator, plan modifier or default of the schema. It validates only the timeouts.
func TestFastPathServer_SkipsNoSchemaFeature(t *testing.T) {
	for kind, built := range getJobSchemas() {
		for name, attribute := range built.schema.Attributes {
			assertNoFrameworkFeatures(t, kind, name, attribute)
		}
		for name := range built.schema.Blocks {
			if name != job.TimeoutsBlock {
				t.Errorf("satisfiesSchema does not validate the block %s.%s", kind.Resource(), name)
			}
		}
	}
	if _, ok := any(&jobResource{}).(resource.ResourceWithConfigValidators); ok {
		t.Error("the fast path does not call ConfigValidators")
	}
}

func assertNoFrameworkFeatures(t *testing.T, kind options.Kind, path string, attribute schema.Attribute) {
	t.Helper()
	for _, field := range []string{"Validators", "PlanModifiers", "Default", "CustomType", "DeprecationMessage"} {
		if !reflect.ValueOf(attribute).FieldByName(field).IsZero() {
			t.Errorf("%s sets %s, which the fast path ignores", path, field)
		}
	}
	if names := strings.Split(path, "."); len(names) > 1 && !attribute.IsOptional() {
		// satisfiesSchema checks only top-level attributes, so the option table must report that this one is missing.
		config := map[string]any{}
		for _, name := range slices.Backward(names[:len(names)-1]) {
			var value any = config
			if option := options.Lookup(kind, name); option != nil && option.Type == options.ObjectList {
				value = []any{config}
			}
			config = map[string]any{name: value}
		}
		isAboutAttribute := func(finding diagnostic.Diagnostic) bool { return strings.HasPrefix(finding.Attribute, names[0]) }
		if !slices.ContainsFunc(options.Resolve(kind, config).Validate(), isAboutAttribute) {
			t.Errorf("%s is not optional, and the fast path accepts its omission", path)
		}
	}
	if nested, ok := attribute.(schema.NestedAttribute); ok {
		for name, member := range nested.GetNestedObject().GetAttributes() {
			assertNoFrameworkFeatures(t, kind, path+"."+name, member)
		}
	}
}
