package dataflow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"
	"time"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/wait"
)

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
