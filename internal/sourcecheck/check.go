// Package sourcecheck finds unknown keys of nested attributes in a configuration's source files. The CLI discards
// such keys before it calls the provider. The check follows only expressions whose result is certain.
package sourcecheck

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	providerName = "beam"
	// maxFileSize is the size in bytes above which a file is skipped.
	maxFileSize = 4 << 20
)

type checker struct {
	// paths holds the dotted paths of the configurable attributes by block type, such as "resource.beam_dataflow_job".
	paths map[string][]string
	// objectPaths holds the paths of the attributes that have fixed keys: objects, and lists or sets of objects.
	objectPaths map[string]bool
	reported    map[hcl.Range]bool
	diagnostics []*tfprotov6.Diagnostic

	// The remaining fields describe the current block. locals is nil if the block may have no instance.
	blockType, address string
	locals             hclsyntax.Attributes
}

// FindUnknownKeys returns an error for each unknown key in the root module, which is the working directory, and in
// the modules that the manifest in dataDirectory lists.
func FindUnknownKeys(dataDirectory string, schemas *tfprotov6.GetProviderSchemaResponse) []*tfprotov6.Diagnostic {
	c := checker{paths: map[string][]string{}, objectPaths: map[string]bool{}, reported: map[hcl.Range]bool{}}
	c.addPaths("provider", "", schemas.Provider.Block.Attributes)
	for name, schema := range schemas.ResourceSchemas {
		c.addPaths("resource."+name, "", schema.Block.Attributes)
	}
	for name, schema := range schemas.DataSourceSchemas {
		c.addPaths("data."+name, "", schema.Block.Attributes)
	}
	for name, action := range schemas.ActionSchemas {
		c.addPaths("action."+name, "", action.Schema.Block.Attributes)
	}
	for _, called := range listModules(dataDirectory, c.objectPaths) {
		for _, address := range slices.Sorted(maps.Keys(called)) {
			c.checkBlock(called, address)
		}
	}
	return c.diagnostics
}

func (c *checker) addPaths(blockType, prefix string, attributes []*tfprotov6.SchemaAttribute) {
	for _, attribute := range attributes {
		if path := prefix + attribute.Name; attribute.Optional || attribute.Required {
			c.paths[blockType] = append(c.paths[blockType], path)
			if nested := attribute.NestedType; nested != nil && nested.Nesting != tfprotov6.SchemaObjectNestingModeMap {
				c.objectPaths[path] = true
				c.addPaths(blockType, path+".", nested.Attributes)
			}
		}
	}
}

func (c *checker) checkBlock(called module, address string) {
	block := called[address]
	label := strings.Split(address+".", ".")[1] // "" for a block without labels
	blockType, localName := block.Type+"."+label, providerName
	if block.Type == "provider" {
		blockType, localName = block.Type, label
	} else if provider := block.Body.Attributes["provider"]; provider != nil && len(provider.Expr.Variables()) > 0 {
		localName = provider.Expr.Variables()[0].RootName()
	}
	if !called.isOwnProvider(localName) {
		return
	}
	c.blockType, c.address, c.locals = blockType, strings.TrimPrefix(address, "resource."), nil
	if called["locals"] != nil && block.Body.Attributes["count"] == nil && block.Body.Attributes["for_each"] == nil {
		c.locals = called["locals"].Body.Attributes
	}
	if i := slices.IndexFunc(block.Body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == "config" }); i >= 0 {
		block = block.Body.Blocks[i] // an action's attributes
	}
	for _, path := range c.paths[blockType] {
		if attribute := block.Body.Attributes[path]; attribute != nil && c.objectPaths[path] {
			c.checkExpression(attribute.Expr, path, true, nil)
		}
	}
}

// checkExpression checks the keys that expression supplies to the attribute at path. isFinal is false if a later
// argument of a function can replace their values. visitedLocals ends a cycle.
func (c *checker) checkExpression(expression hclsyntax.Expression, path string, isFinal bool, visitedLocals []string) {
	switch e := expression.(type) {
	case *hclsyntax.ParenthesesExpr:
		c.checkExpression(e.Expression, path, isFinal, visitedLocals)
	case *hclsyntax.TupleConsExpr:
		for _, element := range e.Exprs {
			c.checkExpression(element, path, isFinal, visitedLocals)
		}
	case *hclsyntax.FunctionCallExpr:
		for i, argument := range e.Args {
			if slices.Contains([]string{"concat", "merge"}, e.Name) {
				c.checkExpression(argument, path, isFinal && i == len(e.Args)-1 && !e.ExpandFinal, visitedLocals)
			}
		}
	case *hclsyntax.ScopeTraversalExpr:
		if step, ok := e.Traversal[len(e.Traversal)-1].(hcl.TraverseAttr); ok && len(e.Traversal) == 2 && e.Traversal.RootName() == "local" {
			if local := c.locals[step.Name]; local != nil && !slices.Contains(visitedLocals, step.Name) {
				c.checkExpression(local.Expr, path, isFinal, append(visitedLocals, step.Name))
			}
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			key := evaluateString(item.KeyExpr)
			if member := path + "." + key; !slices.Contains(c.paths[c.blockType], member) {
				c.reportKey(path, key, item.KeyExpr.Range())
			} else if isFinal && c.objectPaths[member] {
				c.checkExpression(item.ValueExpr, member, true, visitedLocals)
			}
		}
	}
}

func (c *checker) reportKey(path, key string, location hcl.Range) {
	if position := fmt.Sprintf("%s:%d", location.Filename, location.Start.Line); key != "" && !c.reported[location] { // a computed key is ""
		c.reported[location] = true
		c.diagnostics = append(c.diagnostics, &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityError,
			Summary:  fmt.Sprintf("Unknown key %q at %s", key, position),
			Detail:   fmt.Sprintf("%s: %s of %s has no member %q. %s", position, path, c.address, key, c.suggestCorrection(path, key)),
		})
	}
}

// suggestCorrection names the attribute that key, which is no member of the attribute at path, most likely means.
func (c *checker) suggestCorrection(path, key string) string {
	if slices.Contains(c.paths[c.blockType], key) {
		return "It is a top-level attribute: move it out of " + path + "."
	}
	var members []string
	for _, other := range c.paths[c.blockType] {
		if strings.HasSuffix(other, "."+key) {
			return "Did you mean " + other + "?"
		} else if member, ok := strings.CutPrefix(other, path+"."); ok && !strings.Contains(member, ".") {
			members = append(members, member)
		}
	}
	for _, blockType := range slices.Backward(slices.Sorted(maps.Keys(c.paths))) { // resources first
		if slices.Contains(c.paths[blockType], path+"."+key) {
			return "It is a member of " + path + " on " + strings.TrimPrefix(blockType, "resource.") + ", but not here."
		}
	}
	if name := options.FindClosestName(key, members); name != "" {
		return fmt.Sprintf("Did you mean %q?", name)
	}
	return "Its members are " + strings.Join(members, ", ") + "."
}

// module holds the top-level blocks of a directory by address, with override files applied. The blocks "locals" and
// "required_providers" hold the attributes of all blocks of their type.
type module map[string]*hclsyntax.Block

// listModules returns the called modules that may assign one of names. It parses only those and their callers.
func listModules(dataDirectory string, names map[string]bool) (modules []module) {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	content, _ := os.ReadFile(filepath.Join(dataDirectory, "modules", "modules.json"))
	_ = json.Unmarshal(content, &manifest) // a configuration without module calls has no manifest
	pathByKey, keysByPath, parsed := map[string]string{"": "."}, map[string][]string{".": {""}}, map[string]module{}
	for _, entry := range manifest.Modules {
		pathByKey[entry.Key], keysByPath[entry.Dir] = entry.Dir, append(keysByPath[entry.Dir], entry.Key)
	}
	getModule := func(path string) module {
		if parsed[path] == nil {
			parsed[path] = parseModule(readSources(path))
		}
		return parsed[path]
	}
	// The manifest keeps the entry of a module block that has been removed. A nested module's key is "a.b".
	var isCalled func(key string) bool
	isCalled = func(key string) bool {
		dot := strings.LastIndex(key, ".")
		parent := key[:max(dot, 0)]
		return key == "" || getModule(pathByKey[parent])["module."+key[dot+1:]] != nil && isCalled(parent)
	}
	for _, path := range slices.Sorted(maps.Keys(keysByPath)) {
		if mayAssign(readSources(path), names) && slices.ContainsFunc(keysByPath[path], isCalled) {
			modules = append(modules, getModule(path))
		}
	}
	return modules
}

// readSources returns the source files of a directory by path. It skips what it cannot read, since the CLI reports that.
func readSources(directory string) map[string][]byte {
	sources := map[string][]byte{}
	entries, _ := os.ReadDir(directory)
	for _, entry := range entries {
		path, extension := filepath.Join(directory, entry.Name()), filepath.Ext(entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || extension != ".tf" && extension != ".tofu" {
			continue
		}
		delete(sources, strings.TrimSuffix(path, extension)+".tf") // a .tofu file shadows the .tf file, which sorts before it
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileSize {
			sources[path], _ = os.ReadFile(path)
		}
	}
	return sources
}

// mayAssign reports, without parsing, whether a file that mentions the provider has one of names before an "=".
func mayAssign(sources map[string][]byte, names map[string]bool) bool {
	for _, source := range sources {
		for text := range bytes.SplitSeq(source, []byte("=")) {
			text = bytes.TrimRight(text, " \t")
			if names[string(text[bytes.LastIndexAny(text, " \t\n{")+1:])] && bytes.Contains(source, []byte(providerName)) {
				return true
			}
		}
	}
	return false
}

// parseModule skips a file with a syntax error.
func parseModule(sources map[string][]byte) module {
	parsed, overrides := module{}, hclsyntax.Blocks{}
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		file, diagnostics := hclsyntax.ParseConfig(sources[path], path, hcl.InitialPos)
		if body, ok := file.Body.(*hclsyntax.Body); !ok || diagnostics.HasErrors() {
			continue
		} else if strings.HasSuffix("_"+strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "_override") {
			overrides = append(overrides, body.Blocks...)
		} else {
			parsed.addBlocks(body.Blocks)
		}
	}
	parsed.addBlocks(overrides)
	return parsed
}

func (m module) addBlocks(blocks hclsyntax.Blocks) {
	for _, block := range blocks {
		address := strings.Join(append([]string{block.Type}, block.Labels...), ".")
		if alias := block.Body.Attributes["alias"]; alias != nil && block.Type == "provider" {
			address += "." + evaluateString(alias.Expr)
		}
		if block.Type == "terraform" || block.Type == "check" {
			m.addBlocks(block.Body.Blocks)
		} else if earlier := m[address]; earlier != nil {
			maps.Copy(earlier.Body.Attributes, block.Body.Attributes)
		} else {
			m[address] = block
		}
	}
}

// isOwnProvider reports whether a provider's local name has a source address of this provider's type.
func (m module) isOwnProvider(localName string) bool {
	if block := m["required_providers"]; block != nil && block.Body.Attributes[localName] != nil {
		items, _ := hcl.ExprMap(block.Body.Attributes[localName].Expr) // a version string has no source
		if i := slices.IndexFunc(items, func(item hcl.KeyValuePair) bool { return evaluateString(item.Key) == "source" }); i >= 0 {
			return strings.HasSuffix(evaluateString(items[i].Value), "/"+providerName)
		}
	}
	return localName == providerName
}

// evaluateString returns the value of a constant string, or "".
func evaluateString(expression hcl.Expression) string {
	if value, _ := expression.Value(nil); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		return value.AsString()
	}
	return ""
}
