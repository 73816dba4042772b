package simulator

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const metadataSuffix = "_metadata"

// template is the parsed content of a classic template or a Flex spec.
type template struct {
	kind      launchKind
	sdk       string
	streaming bool
	image     string                     // a Flex spec's
	metadata  *dataflow.TemplateMetadata // nil if it has none
	defaults  *Environment               // a Flex spec's
	options   map[string]json.RawMessage // a classic template's, as built; null marks a runtime parameter
}

func (s *Simulator) readTemplate(gsURL string) (*template, error) {
	name, ok := parseObjectURL(gsURL)
	if !ok {
		return nil, newInvalidArgumentError("Invalid template path %q: it must be a Cloud Storage URL beginning with gs://.", gsURL)
	}
	stored := s.objects.get(name)
	if stored == nil {
		return nil, newServiceError(http.StatusNotFound, "Unable to open template file: %s.", gsURL)
	}
	var spec dataflow.ContainerSpec
	if lenientDecoder.decode(stored.content, &spec) == nil && spec.Image != "" {
		return newFlexTemplate(&spec), nil
	}
	var templateJob dataflow.Job
	if lenientDecoder.decode(stored.content, &templateJob) != nil || (templateJob.Environment == nil && templateJob.Steps == nil) {
		return nil, newInvalidTemplateError(gsURL)
	}
	env := cmp.Or(templateJob.Environment, &dataflow.Environment{})
	classic := &template{
		kind: classicLaunch, sdk: detectSDK(env), streaming: templateJob.Type == typeStreaming, options: getPipelineOptions(env),
	}
	if metadata := s.objects.get(objectName{name.bucket, name.path + metadataSuffix}); metadata != nil {
		if err := lenientDecoder.decode(metadata.content, &classic.metadata); err != nil {
			return nil, newInvalidArgumentError("Unable to parse template metadata file %s%s: %v", gsURL, metadataSuffix, err)
		}
	}
	return classic, nil
}

func newInvalidTemplateError(gsURL string) error {
	return newInvalidArgumentError("Invalid template file %s.", gsURL)
}

// newFlexTemplate parses spec. Its job is streaming if the metadata says so or the image name contains "stream".
func newFlexTemplate(spec *dataflow.ContainerSpec) *template {
	flex := &template{kind: flexLaunch, sdk: sdkJava, image: spec.Image, metadata: spec.Metadata, defaults: spec.DefaultEnvironment}
	flex.streaming = strings.Contains(spec.Image, "stream") || (spec.Metadata != nil && spec.Metadata.Streaming)
	if spec.SdkInfo != nil && spec.SdkInfo.Language != "UNKNOWN" {
		flex.sdk = cmp.Or(spec.SdkInfo.Language, sdkJava)
	}
	return flex
}

func (s *Simulator) getTemplate(r *request) (any, error) {
	if _, err := r.parseEnumParam("view", templateViews); err != nil {
		return nil, err
	}
	found, err := s.readTemplate(r.getParam("gcsPath"))
	if err != nil && s.config.TemplateGetFailsOverHTTP {
		return nil, err
	}
	if err != nil {
		code := map[int]int64{http.StatusBadRequest: 3, http.StatusNotFound: 5}[asAPIError(err).Code] // google.rpc.Code
		message := "Fail to process as Flex Template and Legacy Template. " + err.Error()
		return &dataflow.GetTemplateResponse{Status: &dataflow.Status{Code: code, Message: message}}, nil
	}
	return &dataflow.GetTemplateResponse{
		Status:          &dataflow.Status{},
		TemplateType:    strings.ToUpper(found.getTypeName()),
		Metadata:        found.metadata,
		RuntimeMetadata: &dataflow.RuntimeMetadata{SdkInfo: &dataflow.SDKInfo{Language: found.sdk}},
	}, nil
}

func (t *template) getTypeName() string {
	if t.kind == flexLaunch {
		return "flex"
	}
	return "legacy"
}
