package simulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	yamlImage = "gcr.io/dataflow-templates/yaml-template:simulated"

	yamlTextParameter  = "yaml_pipeline"
	yamlFileParameter  = "yaml_pipeline_file"
	yamlJinjaParameter = "jinja_variables"
)

// yamlTemplateURL matches every version of Google's Beam YAML template. objectStore.get adds the regional buckets.
var yamlTemplateURL = regexp.MustCompile(`^gs://dataflow-templates/[^/]+/flex/Yaml_Template$`)

// findBuiltInObject returns Google's Beam YAML template if name refers to it, and otherwise nil.
func findBuiltInObject(name objectName) *object {
	if !yamlTemplateURL.MatchString(name.url()) {
		return nil
	}
	template := Template{Parameters: []Parameter{
		{Name: yamlTextParameter, Optional: true}, {Name: yamlFileParameter, Optional: true}, {Name: yamlJinjaParameter, Optional: true},
	}}
	spec := &dataflow.ContainerSpec{Image: yamlImage, Metadata: template.metadata("YAML"), SdkInfo: &dataflow.SDKInfo{Language: sdkPython}}
	return newCompleteBody(toJSON(spec)).object(name, 1)
}

// resolveYAMLPipeline sets l.streaming from options.streaming in the pipeline. The result is the error with which the
// launcher fails later, since the service does not read the pipeline during the launch request.
func (s *Simulator) resolveYAMLPipeline(l *launch) error {
	text, err := s.readYAMLPipeline(l)
	if err != nil {
		return err
	}
	var variables map[string]any
	if json.Unmarshal([]byte(cmp.Or(l.parameters[yamlJinjaParameter], "{}")), &variables) != nil {
		return errors.New(yamlJinjaParameter + " is not a JSON object")
	}
	var document struct{ Options struct{ Streaming bool } }
	// Jinja is only approximated, so a document that uses it is never rejected.
	if yaml.Unmarshal([]byte(approximateJinja(text, variables)), &document) != nil && !jinjaTag.MatchString(text) {
		return errors.New("the pipeline is not a valid YAML mapping")
	}
	option, hasOption := l.extraOptions["streaming"]
	l.streaming = l.streaming || document.Options.Streaming || (hasOption && option != "false")
	return nil
}

func (s *Simulator) readYAMLPipeline(l *launch) (string, error) {
	text, path := l.parameters[yamlTextParameter], l.parameters[yamlFileParameter]
	if metadata := l.template.metadata; metadata != nil && path == "" {
		text = cmp.Or(text, metadata.YamlDefinition)
	}
	if (text == "") == (path == "") {
		return "", fmt.Errorf("exactly one of %s and %s must be set", yamlTextParameter, yamlFileParameter)
	}
	if text != "" {
		return text, nil
	}
	name, _ := parseObjectURL(path)
	if file := s.objects.get(name); file != nil {
		return string(file.content), nil
	}
	return "", fmt.Errorf("%s does not exist", yamlFileParameter)
}

var jinjaTag = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}|\{%.*?%\}|\{#.*?#\}`)

// approximateJinja replaces each {{ NAME }} in text with its value in variables, and removes every other Jinja tag.
func approximateJinja(text string, variables map[string]any) string {
	return jinjaTag.ReplaceAllStringFunc(text, func(tag string) string {
		if value, found := variables[jinjaTag.FindStringSubmatch(tag)[1]]; found {
			return fmt.Sprint(value)
		}
		return ""
	})
}
