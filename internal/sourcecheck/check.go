// Package sourcecheck finds unknown keys of nested attributes in a configuration's source files. The CLI discards
// such keys before it calls the provider.
package sourcecheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/options"
)

const providerName = "beam"

// target is the nested attribute that an expression is assigned to.
type target struct {
	blockType, address, path string
	attribute                *tfprotov6.SchemaAttribute
	// isInexact is true if a computed index or a filter selects the value, which may therefore belong to a block of another type.
	isInexact bool
}

type checker struct {
	// schemas holds the top-level attributes by block type, such as "resource.beam_dataflow_job".
	schemas map[string][]*tfprotov6.SchemaAttribute
	// visited holds the traced expressions of each attribute, so that blocks do not repeat the work for a shared value.
	visited     map[*tfprotov6.SchemaAttribute]map[visit]bool
	reported    map[hcl.Range]bool
	diagnostics []*tfprotov6.Diagnostic
}

// FindUnknownKeys returns an error for each unknown key in the root module, which is the working directory, and in
// the modules that the manifest in dataDirectory lists.
func FindUnknownKeys(dataDirectory string, schemas *tfprotov6.GetProviderSchemaResponse) []*tfprotov6.Diagnostic {
	c := checker{schemas: indexSchemas(schemas), visited: map[*tfprotov6.SchemaAttribute]map[visit]bool{}, reported: map[hcl.Range]bool{}}
	nestedNames := map[string]bool{}
	for _, attributes := range c.schemas {
		for _, attribute := range attributes {
			nestedNames[attribute.Name] = nestedNames[attribute.Name] || hasFixedKeys(attribute)
		}
	}
	directories := readModules(dataDirectory)
	for _, key := range slices.Sorted(maps.Keys(directories)) {
		if !directories[key].mayAssign(nestedNames) {
			continue
		}
		if blockModule := resolveModule(directories, key); blockModule != nil {
			for _, address := range slices.Sorted(maps.Keys(blockModule.getBlocks())) {
				c.checkBlock(blockModule, address)
			}
		}
	}
	return c.diagnostics
}

func indexSchemas(schemas *tfprotov6.GetProviderSchemaResponse) map[string][]*tfprotov6.SchemaAttribute {
	index := map[string][]*tfprotov6.SchemaAttribute{"provider": schemas.Provider.Block.Attributes}
	for name, schema := range schemas.ResourceSchemas {
		index["resource."+name] = schema.Block.Attributes
	}
	for name, schema := range schemas.DataSourceSchemas {
		index["data."+name] = schema.Block.Attributes
	}
	for name, action := range schemas.ActionSchemas {
		index["action."+name] = action.Schema.Block.Attributes
	}
	return index
}

// hasFixedKeys reports whether attribute is a configurable object, or a list or set of objects.
func hasFixedKeys(attribute *tfprotov6.SchemaAttribute) bool {
	return attribute.NestedType != nil && attribute.NestedType.Nesting != tfprotov6.SchemaObjectNestingModeMap && (attribute.Optional || attribute.Required)
}

func (c *checker) checkBlock(blockModule *module, address string) {
	block := blockModule.getBlocks()[address]
	if len(block.Labels) == 0 {
		return
	}
	blockType, localName := block.Type+"."+block.Labels[0], providerName
	if block.Type == "provider" {
		blockType, localName = block.Type, block.Labels[0]
	} else if reference, ok := getExpression(block, "provider").(*hclsyntax.ScopeTraversalExpr); ok {
		localName = reference.Traversal.RootName()
	}
	if !blockModule.isOwnProvider(localName) {
		return
	}
	blockScope := newBlockScope(blockModule, block)
	if i := slices.IndexFunc(block.Body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == "config" }); i >= 0 {
		block = block.Body.Blocks[i] // an action's attributes
	}
	for _, attribute := range c.schemas[blockType] {
		c.checkExpression(blockScope, getExpression(block, attribute.Name), target{blockType, strings.TrimPrefix(address, "resource."), attribute.Name, attribute, false})
	}
}

// checkExpression checks each object constructor that supplies keys to expression.
func (c *checker) checkExpression(in scope, expression hclsyntax.Expression, to target) {
	if expression == nil || !hasFixedKeys(to.attribute) {
		return
	}
	if c.visited[to.attribute] == nil {
		c.visited[to.attribute] = map[visit]bool{}
	}
	var keys selector
	if to.attribute.NestedType.Nesting != tfprotov6.SchemaObjectNestingModeSingle {
		keys = selector{anyKey}
	}
	t := tracer{c.visited[to.attribute], func(object *hclsyntax.ObjectConsExpr, objectScope scope, isInexact bool) {
		for _, item := range object.Items {
			c.checkItem(objectScope, item, target{to.blockType, to.address, to.path, to.attribute, isInexact})
		}
	}}
	t.traceExpression(in, expression, keys, to.isInexact)
}

func (c *checker) checkItem(in scope, item hclsyntax.ObjectConsItem, to target) {
	key, location := evaluateString(item.KeyExpr), item.KeyExpr.Range()
	var names []string
	for _, member := range to.attribute.NestedType.Attributes {
		if member.Name == key {
			c.checkExpression(in, item.ValueExpr, target{to.blockType, to.address, to.path + "." + key, member, to.isInexact})
			return
		}
		names = append(names, member.Name)
	}
	if key == "" || c.reported[location] || to.isInexact && c.findBlockTypeWithMember(to.path, key) != "" {
		return
	}
	c.reported[location] = true
	position := fmt.Sprintf("%s:%d", location.Filename, location.Start.Line)
	c.diagnostics = append(c.diagnostics, &tfprotov6.Diagnostic{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  fmt.Sprintf("Unknown key %q at %s", key, position),
		Detail:   fmt.Sprintf("%s: %s of %s has no member %q. %s", position, to.path, to.address, key, c.suggestCorrection(key, names, to)),
	})
}

// suggestCorrection names the attribute that key most likely means. names are the members of the target.
func (c *checker) suggestCorrection(key string, names []string, to target) string {
	if path := findPath(c.schemas[to.blockType], key); path == key {
		return "It is a top-level attribute: move it out of " + to.path + "."
	} else if path != "" {
		return "Did you mean " + path + "?"
	}
	if blockType := c.findBlockTypeWithMember(to.path, key); blockType != "" {
		return "It is a member of " + to.path + " on " + strings.TrimPrefix(blockType, "resource.") + ", but not here."
	}
	if name := options.FindClosestName(key, names); name != "" {
		return fmt.Sprintf("Did you mean %q?", name)
	}
	return "Its members are " + strings.Join(names, ", ") + "."
}

// findBlockTypeWithMember returns a block type whose attribute at path has the member key, or "".
func (c *checker) findBlockTypeWithMember(path, key string) string {
	for _, blockType := range slices.Backward(slices.Sorted(maps.Keys(c.schemas))) { // resources first
		attributes := c.schemas[blockType]
		for name := range strings.SplitSeq(path, ".") {
			attributes = getMembers(attributes, name)
		}
		if findPath(attributes, key) == key {
			return blockType
		}
	}
	return ""
}

// getMembers returns the members of the nested attribute with the given name, or nil.
func getMembers(attributes []*tfprotov6.SchemaAttribute, name string) []*tfprotov6.SchemaAttribute {
	for _, attribute := range attributes {
		if attribute.Name == name && hasFixedKeys(attribute) {
			return attribute.NestedType.Attributes
		}
	}
	return nil
}

// findPath returns the dotted path of a configurable attribute with the given name, or "".
func findPath(attributes []*tfprotov6.SchemaAttribute, name string) (path string) {
	for _, attribute := range attributes {
		if attribute.Name == name && (attribute.Optional || attribute.Required) {
			return name
		}
		if path == "" && hasFixedKeys(attribute) {
			if nested := findPath(attribute.NestedType.Attributes, name); nested != "" {
				path = attribute.Name + "." + nested
			}
		}
	}
	return path
}
