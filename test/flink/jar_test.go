//go:build flink && linux

package flink_test

import (
	"archive/zip"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// jarLayout says where the cluster finds Beam's classes.
type jarLayout string

const (
	// bundledBeam is a stock cluster, and a jar that contains Beam.
	bundledBeam jarLayout = "bundled"
	// providedBeam has Beam in the cluster's lib directory, so that a launch loads only the pipeline's classes.
	providedBeam jarLayout = "provided"
)

func isPipelineEntry(name string) bool {
	return strings.HasPrefix(name, "example/") || name == "META-INF/MANIFEST.MF"
}

// copyJar copies the entries of sourcePath that isIncluded selects to path, and adds an uncompressed entry of paddingSize bytes.
func copyJar(tb testing.TB, sourcePath, path string, isIncluded func(name string) bool, paddingSize int) string {
	tb.Helper()
	source, err := zip.OpenReader(sourcePath)
	acctest.RequireNoError(tb, err)
	file, err := os.Create(path)
	acctest.RequireNoError(tb, err)
	writer := zip.NewWriter(file)
	for _, entry := range source.File {
		if !entry.Mode().IsDir() && isIncluded(entry.Name) { // Copy rejects a compressed directory entry
			acctest.RequireNoError(tb, writer.Copy(entry))
		}
	}
	padding, err := writer.CreateHeader(&zip.FileHeader{Name: "padding", Method: zip.Store})
	acctest.RequireNoError(tb, err)
	_, err = padding.Write(make([]byte, paddingSize))
	acctest.RequireNoError(tb, err)
	acctest.RequireNoError(tb, writer.Close())
	acctest.RequireNoError(tb, file.Close())
	acctest.RequireNoError(tb, source.Close())
	return path
}

// writeJarVariant copies the cluster's pipeline jar to path. Each paddingSize gives another digest.
func (c *cluster) writeJarVariant(tb testing.TB, path string, paddingSize int) string {
	tb.Helper()
	return copyJar(tb, c.jarPath, path, func(name string) bool { return name != "padding" }, paddingSize)
}

// listJarIDs lists the uploaded jars that are not among excludedIDs.
func (c *cluster) listJarIDs(tb testing.TB, excludedIDs []string) (jarIDs []string) {
	tb.Helper()
	jars, err := c.ListJars(tb.Context())
	acctest.RequireNoError(tb, err)
	for _, jar := range jars {
		if !slices.Contains(excludedIDs, jar.ID) {
			jarIDs = append(jarIDs, jar.ID)
		}
	}
	slices.Sort(jarIDs)
	return jarIDs
}
