// Package beamyaml reads the text of a Beam YAML pipeline.
package beamyaml

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// The attributes of beam_yaml_job, and the parameters of Google's YAML template. Variables is both.
const (
	Pipeline  = "pipeline"
	Variables = "jinja_variables"

	TextParameter = "yaml_pipeline"
	FileParameter = "yaml_pipeline_file"
)

// Document is what the provider reads from the text of a Beam YAML pipeline.
type Document struct {
	// Neither flag is set if Jinja hides options.streaming.
	IsStreaming, OmitsStreaming bool
	// Location holds options.project and options.region.
	Location map[string]string
}

var jinjaDelimiter = regexp.MustCompile(`\{[{%#]`)

// documents maps a pipeline's text to a function that parses it once. A plan resolves each job several times.
var documents sync.Map

// GetDocument returns the cached result of parseDocument. Callers must not modify it.
func GetDocument(text string) (Document, error) {
	parse, _ := documents.LoadOrStore(text, sync.OnceValues(func() (Document, error) { return parseDocument(text) }))
	return parse.(func() (Document, error))() //nolint:forcetypeassert // the map holds no other type
}

// parseDocument returns an error that completes "pipeline ...". Text that uses Jinja need not be valid YAML, since
// the launcher expands it first.
func parseDocument(text string) (Document, error) {
	usesJinja := jinjaDelimiter.MatchString(text)
	root, err := parseMapping(text)
	switch {
	case err != nil && usesJinja:
		return Document{}, nil
	case err != nil:
		return Document{}, err
	case !usesJinja && getValue(root, "pipeline") == nil:
		return Document{}, errors.New(`has no top-level key "pipeline"`)
	}
	document, pipelineOptions := Document{Location: map[string]string{}}, getValue(root, "options")
	if streaming := getValue(pipelineOptions, "streaming"); streaming != nil && streaming.Decode(&document.IsStreaming) != nil && !usesJinja {
		return document, fmt.Errorf("has an invalid options.streaming on line %d: it must be true or false, without quotes", streaming.Line)
	}
	document.OmitsStreaming = !document.IsStreaming && !usesJinja
	for _, name := range []string{"project", "region"} {
		if value := getValue(pipelineOptions, name); value != nil && value.Tag == "!!str" && !jinjaDelimiter.MatchString(value.Value) {
			document.Location[name] = value.Value
		}
	}
	return document, nil
}

// parseMapping parses one document. It does not expand aliases, so its cost is linear in the text's length.
func parseMapping(text string) (*yaml.Node, error) {
	document, second, err := decodeDocuments(text)
	switch {
	case err == nil && document.IsZero():
		return nil, errors.New("is empty")
	case err == nil && !second.IsZero():
		return nil, fmt.Errorf("must be one YAML document, but a second one starts on line %d", second.Line)
	case err != nil:
		return nil, fmt.Errorf("is not valid YAML: line %d: %s", findErrorLine(text, err), errorPrefix.ReplaceAllString(err.Error(), ""))
	case len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode:
		return nil, errors.New(`must be the text of a YAML mapping. To read a file, use file("pipeline.yaml")`)
	}
	return document.Content[0], nil
}

// decodeDocuments returns the first two documents. An absent one is the zero Node.
func decodeDocuments(text string) (first, second yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err = decoder.Decode(&first); err == nil {
		err = decoder.Decode(&second)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return first, second, err
}

var errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// findErrorLine returns the first line through which text fails with parseErr. The parser's own line
// number is often that of the enclosing block.
func findErrorLine(text string, parseErr error) int {
	lines := slices.Collect(strings.Lines(text))
	return 1 + sort.Search(len(lines)-1, func(index int) bool {
		_, _, err := decodeDocuments(strings.Join(lines[:index+1], ""))
		return err != nil && err.Error() == parseErr.Error()
	})
}

// getValue returns the value of key, or nil. Like Beam's parser, it takes the last of duplicate keys.
func getValue(mapping *yaml.Node, key string) (value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			value = mapping.Content[i+1]
		}
	}
	if value != nil && value.Alias != nil {
		return value.Alias
	}
	return value
}
