package gcp

import (
	"context"
	"fmt"
	"io"
)

// MaxObjectSize limits the templates, specs and metadata files that are read.
const MaxObjectSize = 64 << 20

// ErrTooLarge is returned for an object over MaxObjectSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxObjectSize>>20)

// ReadObject downloads a gs:// path on behalf of a project, which may be empty.
func (c *Client) ReadObject(ctx context.Context, project, path string) ([]byte, error) {
	bucket, name := splitObjectPath(path)
	return callWithRetry(ctx, c, project, func(s callAttempt) ([]byte, error) {
		response, err := setQuotaProjectHeader(s, s.storage.Objects.Get(bucket, name)).Context(ctx).Download()
		if err != nil {
			return nil, err
		}
		defer response.Body.Close() //nolint:errcheck // read-only
		if response.ContentLength > MaxObjectSize {
			return nil, ErrTooLarge
		}
		content, err := io.ReadAll(io.LimitReader(response.Body, MaxObjectSize+1))
		if len(content) > MaxObjectSize {
			return nil, ErrTooLarge
		}
		return content, err
	})
}
