package dataflow

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// ReadSource implements backend.Driver.
func (d *Driver) ReadSource(ctx context.Context, config *options.Resolved) (source backend.Source, err error) {
	switch {
	case config.Kind == options.Program:
		source.Digest, err = backend.HashCommandFiles(config)
		return source, err
	case config.TemplateLocation() == "":
		return source, nil
	case !d.defaults.CanCallService():
		return source, d.defaults.NewUnknownAttributesError()
	}
	stored, err := d.getCachedTemplate(ctx, config)
	if err != nil {
		return source, err
	}
	if source.Digest = stored.Digest; stored.Kind == config.Kind {
		source.Template = stored.Template
	}
	return source, nil
}

// checkSourceDigest fails if the code to launch is not the code that the plan or the rollback refers to.
func checkSourceDigest(request *backend.SubmitRequest, actual string) error {
	if request.Source != nil && request.Source.Digest != actual {
		return fmt.Errorf("the code of the previous launch has been overwritten: its digest is %s, not %s", actual, request.Source.Digest)
	}
	return backend.CheckExpectedDigest(request.Options.TemplateLocation(), request.ExpectedDigest, actual)
}

// newTemplateSource returns the Source of a template. For a Flex spec it holds the spec, without descriptions.
func newTemplateSource(stored *StoredTemplate) *job.Source {
	source := &job.Source{Digest: stored.Digest}
	if stored.Kind != options.Flex {
		return source
	}
	var fields map[string]any
	if json.Unmarshal(bytes.TrimPrefix(stored.content, []byte("\uFEFF")), &fields) != nil {
		return source
	}
	fields = convertKeysToCamelCase(fields)
	// The parameters are taken from stored, whose parser accepts more spellings than the API's struct.
	if metadata, ok := fields["metadata"].(map[string]any); ok {
		fields["metadata"] = map[string]any{
			"name": stored.Name, "streaming": stored.Streaming, "defaultStreamingMode": metadata["defaultStreamingMode"],
			"supportsAtLeastOnce": metadata["supportsAtLeastOnce"], "supportsExactlyOnce": metadata["supportsExactlyOnce"],
		}
	}
	// An unknown field fails the conversion, since an inline spec without it would be another launch.
	spec, err := convertFromFields[api.ContainerSpec](fields)
	if err != nil || spec.Metadata == nil && len(stored.Parameters) > 0 {
		return source
	}
	for _, parameter := range stored.Parameters {
		spec.Metadata.Parameters = append(spec.Metadata.Parameters, &api.ParameterMetadata{Name: parameter.Name, IsOptional: parameter.Optional})
	}
	source.Data, err = json.Marshal(spec)
	source.SelfContained = err == nil
	return source
}

// convertKeysToCamelCase renames the snake-case fields that a spec may have. Label keys are kept.
func convertKeysToCamelCase(fields map[string]any) map[string]any {
	converted := map[string]any{}
	for key, value := range fields {
		key = snakeCaseSeparator.ReplaceAllStringFunc(key, func(match string) string { return strings.ToUpper(match[1:]) })
		if object, ok := value.(map[string]any); ok && key != "additionalUserLabels" {
			value = convertKeysToCamelCase(object)
		}
		converted[key] = value
	}
	return converted
}

var snakeCaseSeparator = regexp.MustCompile(`_[a-z]`)

// decodeFlexSpec returns the spec in source, or nil if it has none.
func decodeFlexSpec(source *job.Source) *api.ContainerSpec {
	var spec *api.ContainerSpec
	if source == nil || json.Unmarshal(source.Data, &spec) != nil || spec == nil {
		return nil
	}
	if spec.Metadata != nil {
		for _, parameter := range spec.Metadata.Parameters {
			parameter.Label, parameter.HelpText = parameter.Name, parameter.Name // the API requires both
		}
	}
	return spec
}

const templateReadTimeout = 2 * time.Minute

// StoredTemplate is a template as Cloud Storage holds it.
type StoredTemplate struct {
	*options.Template
	// Digest is the SHA-256 of the template or spec file.
	Digest string
	// MetadataErr is set if a classic template's metadata file may exist and could not be read.
	MetadataErr error
	// content is kept only for a Flex spec.
	content []byte
}

type templateReader func() (*StoredTemplate, error)

// invalidTemplateError means that a file was read and could not be parsed.
type invalidTemplateError struct{ error }

// ReadTemplate reads a template without the cache, and caches the result.
func (d *Driver) ReadTemplate(ctx context.Context, project, path string) (*StoredTemplate, error) {
	if !d.defaults.CanCallService() {
		return nil, d.defaults.NewUnknownAttributesError()
	}
	read := d.newTemplateReader(ctx, project, path)
	d.templates.Store(path, read)
	return read()
}

func (d *Driver) getCachedTemplate(ctx context.Context, desired *options.Resolved) (*StoredTemplate, error) {
	path := desired.TemplateLocation()
	read, _ := d.templates.LoadOrStore(path, d.newTemplateReader(ctx, desired.Text(options.Project), path))
	return read.(templateReader)() //nolint:forcetypeassert // the map holds no other type
}

func (d *Driver) newTemplateReader(ctx context.Context, project, path string) templateReader {
	return sync.OnceValues(func() (*StoredTemplate, error) {
		ctx, cancel := wait.WithTimeout(ctx, "", templateReadTimeout)
		defer cancel()
		content, err := d.client.ReadObject(ctx, project, path)
		if err != nil {
			return nil, err
		}
		template, err := templates.Parse(content)
		if err != nil {
			return nil, &invalidTemplateError{err}
		}
		digest := sha256.Sum256(content)
		stored := &StoredTemplate{Template: template, Digest: hex.EncodeToString(digest[:])}
		if template.Kind == options.Flex {
			stored.content = content
		} else {
			if content, err = d.client.ReadObject(ctx, project, path+"_metadata"); err == nil {
				err = templates.AddMetadata(template, content)
			}
			if err != nil && !gcp.IsNotFound(err) {
				stored.MetadataErr = fmt.Errorf("%s_metadata cannot be read: %w", path, err)
			}
		}
		return stored, nil
	})
}
