package flink

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	rest "terraform.local/terraform-provider-beam/internal/flink"
)

// jarNamePattern matches the provider's uploads. A jar is stored once for each digest. Each job that
// may need it, for a launch or a rollback, adds an empty lease jar, so that the reference count is
// shared by all workspaces and survives a kill.
var jarNamePattern = regexp.MustCompile(`^terraform-beam-([0-9a-f]{64})(?:-lease-([0-9a-f]+))?\.jar$`)

// jarStore manages the provider's jars on one cluster.
type jarStore struct {
	client *rest.Client
	mutex  sync.Mutex
}

type storedJar struct {
	id, sha256 string
	// leaseHolder is empty for the jar that has the content.
	leaseHolder string
}

func deriveLeaseHolder(jobName string) string { return deriveID("lease", jobName)[:16] }

func (s *jarStore) listJars(ctx context.Context) (stored []storedJar, err error) {
	jars, err := s.client.ListJars(ctx)
	for _, jar := range jars {
		if match := jarNamePattern.FindStringSubmatch(jar.Name); match != nil {
			stored = append(stored, storedJar{jar.ID, match[1], match[2]})
		}
	}
	return stored, err
}

func findJarID(stored []storedJar, digest, leaseHolder string) string {
	for _, jar := range stored {
		if jar.sha256 == digest && jar.leaseHolder == leaseHolder {
			return jar.id
		}
	}
	return ""
}

func (s *jarStore) uploadEmptyJar(ctx context.Context, name string) error {
	var emptyJar bytes.Buffer
	_ = zip.NewWriter(&emptyJar).Close() // a write to a buffer cannot fail
	_, err := s.client.UploadJar(ctx, name, &emptyJar, int64(emptyJar.Len()))
	return err
}

// acquireJar leases the jar with digest to jobName and returns its ID. It uploads path if the
// cluster lacks the content.
func (s *jarStore) acquireJar(ctx context.Context, jobName, path, digest string) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stored, err := s.listJars(ctx)
	if err != nil {
		return "", err
	}
	if holder := deriveLeaseHolder(jobName); findJarID(stored, digest, holder) == "" {
		if err := s.uploadEmptyJar(ctx, fmt.Sprintf("terraform-beam-%s-lease-%s.jar", digest, holder)); err != nil {
			return "", err
		}
	}
	if jarID := findJarID(stored, digest, ""); jarID != "" {
		return jarID, nil
	}
	file, size, err := openJar(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	jarID, err := s.client.UploadJar(ctx, "terraform-beam-"+digest+".jar", verifyingReader{file, sha256.New(), digest}, size)
	if errors.Is(err, errJarChanged) {
		return "", errJarChanged
	}
	return jarID, err
}

// releaseJars ends jobName's leases, except on keptDigests, and deletes the jars that it alone held.
func (s *jarStore) releaseJars(ctx context.Context, jobName string, keptDigests ...string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stored, err := s.listJars(ctx)
	if err != nil {
		return err
	}
	holder := deriveLeaseHolder(jobName)
	// The content goes first, so that an interruption leaves no jar without a lease.
	for _, deletedHolder := range []string{"", holder} {
		for _, jar := range stored {
			isShared := slices.ContainsFunc(stored, func(other storedJar) bool {
				return other.sha256 == jar.sha256 && other.leaseHolder != "" && other.leaseHolder != holder
			})
			isReleased := findJarID(stored, jar.sha256, holder) != "" && !slices.Contains(keptDigests, jar.sha256)
			if isReleased && jar.leaseHolder == deletedHolder && (deletedHolder != "" || !isShared) {
				err = errors.Join(err, s.client.DeleteJar(ctx, jar.id))
			}
		}
	}
	return err
}
