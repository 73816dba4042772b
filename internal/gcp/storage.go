package gcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/api/googleapi"
	storage "google.golang.org/api/storage/v1"
)

// MaxObjectSize limits the templates, specs and metadata files that are read.
const MaxObjectSize = 64 << 20

// ErrTooLarge is returned for an object over MaxObjectSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxObjectSize>>20)

// ReadObject downloads a gs:// path on behalf of a project, which may be empty.
func (c *Client) ReadObject(ctx context.Context, project, path string) ([]byte, error) {
	bucket, name := splitObjectPath(path)
	var content []byte
	_, err := callWithRetry(ctx, c, project, func(ctx context.Context, s *services) (*[]byte, error) {
		response, err := s.storage.Objects.Get(bucket, name).Context(ctx).Download()
		if err != nil {
			return nil, err
		}
		defer response.Body.Close() //nolint:errcheck // read-only
		if response.ContentLength > MaxObjectSize {
			return nil, ErrTooLarge
		}
		content, err = readWithLimit(response.Body, MaxObjectSize, ErrTooLarge)
		return &content, err
	})
	return content, err
}

// readWithLimit returns tooLarge if reader has more than maxSize bytes.
func readWithLimit(reader io.Reader, maxSize int, tooLarge error) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, int64(maxSize)+1))
	if len(content) > maxSize {
		return nil, tooLarge
	}
	return content, err
}

func splitObjectPath(path string) (bucket, name string) {
	bucket, name, _ = strings.Cut(strings.TrimPrefix(path, "gs://"), "/")
	return bucket, name
}

// CreateEmptyObject creates the object at a gs:// path. It succeeds if the object exists, and never overwrites it.
func (c *Client) CreateEmptyObject(ctx context.Context, project, path string) error {
	bucket, name := splitObjectPath(path)
	_, err := callWithRetry(ctx, c, project, func(ctx context.Context, s *services) (*storage.Object, error) {
		return s.storage.Objects.Insert(bucket, &storage.Object{Name: name}).
			IfGenerationMatch(0).Media(strings.NewReader(""), googleapi.ChunkSize(0)).Fields("name").Context(ctx).Do()
	})
	// HTTP 412 has other reasons too, such as an organization policy, after which nothing was written.
	if response, ok := errors.AsType[*Error](err); ok && response.reason == "conditionNotMet" {
		return nil
	}
	return err
}

// ListObjectNames returns the names of the objects under a gs:// prefix, without that prefix.
func (c *Client) ListObjectNames(ctx context.Context, project, prefix string) ([]string, error) {
	bucket, namePrefix := splitObjectPath(prefix)
	var names []string
	err := readPages(MaxPageCount, func(token string) (string, error) {
		page, err := callWithRetry(ctx, c, project, func(ctx context.Context, s *services) (*storage.Objects, error) {
			return s.storage.Objects.List(bucket).Prefix(namePrefix).PageToken(token).Fields("nextPageToken,items/name").Context(ctx).Do()
		})
		if err != nil {
			return "", err
		}
		for _, object := range page.Items {
			if object != nil {
				names = append(names, strings.TrimPrefix(object.Name, namePrefix))
			}
		}
		return page.NextPageToken, nil
	})
	return names, err
}
