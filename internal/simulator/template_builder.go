package simulator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// Template describes a template for PutTemplate to write.
type Template struct {
	Flex, Streaming bool
	SDK             string // JAVA (default), PYTHON or GO
	Parameters      []Parameter
	Unlisted        []string // runtime parameters of a classic template that its metadata omits
	NoMetadata      bool     // any parameter is then accepted
	Revision        string   // varies the content

	Image              string       // of a Flex spec; by default derived from Streaming and Revision
	DefaultEnvironment *Environment // of a Flex spec
}

// Parameter is one of a template's declared parameters.
type Parameter struct {
	Name     string
	Optional bool
	Regexes  []string
}

// PutTemplate stores a Flex spec, or a classic template with its metadata file.
func (s *Simulator) PutTemplate(gsURL string, t Template) {
	t.SDK = strings.ToUpper(cmp.Or(t.SDK, sdkJava))
	metadata := t.metadata(path.Base(gsURL))
	if t.Flex {
		s.PutObject(gsURL, toJSON(&dataflow.ContainerSpec{
			Image: cmp.Or(t.Image, t.image()), Metadata: metadata, SdkInfo: &dataflow.SDKInfo{Language: t.SDK},
			DefaultEnvironment: t.DefaultEnvironment,
		}))
		return
	}
	s.PutObject(gsURL, toJSON(t.buildJob(gsURL)))
	if metadata == nil {
		s.DeleteObject(gsURL + metadataSuffix)
	} else {
		s.PutObject(gsURL+metadataSuffix, toJSON(metadata))
	}
}

func (t Template) metadata(name string) *dataflow.TemplateMetadata {
	if t.NoMetadata {
		return nil
	}
	metadata := &dataflow.TemplateMetadata{Name: name, Description: "A simulated template.", Streaming: t.Streaming}
	for _, p := range t.Parameters {
		metadata.Parameters = append(metadata.Parameters, &dataflow.ParameterMetadata{
			Name: p.Name, Label: p.Name, HelpText: "The value of " + p.Name + ".", IsOptional: p.Optional, Regexes: p.Regexes, ParamType: "TEXT",
		})
	}
	return metadata
}

func (t Template) buildID() string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(t.Revision)))
}

func (t Template) image() string {
	if t.Streaming {
		return "registry.example/pipelines/streaming:" + t.buildID()
	}
	return "registry.example/pipelines/batch:" + t.buildID()
}

func (t Template) buildJob(gsURL string) *dataflow.Job {
	name := "pipeline-builder-" + t.buildID()
	options := map[string]any{"project": "template-builder", "region": defaultRegion, "streaming": t.Streaming}
	options[selectOptionName(t.SDK, "jobName", "job_name")] = name
	options[selectOptionName(t.SDK, "stagingLocation", "staging_location")] = "gs://template-builder/staging"
	options[selectOptionName(t.SDK, "templateLocation", "template_location")] = gsURL
	for _, p := range t.Parameters {
		options[p.Name] = nil
	}
	for _, unlisted := range t.Unlisted {
		options[unlisted] = nil
	}
	return &dataflow.Job{
		Name: name, ProjectId: "template-builder", Type: formatJobType(t.Streaming), Steps: slices.Clone(graphSteps()[:2]),
		Environment: &dataflow.Environment{
			UserAgent:          buildUserAgent(t.SDK),
			Version:            buildEnvironmentVersion(t.Streaming),
			SdkPipelineOptions: toJSON(map[string]any{"options": options}),
			WorkerPools:        []*dataflow.WorkerPool{{Kind: "harness"}},
		},
	}
}
