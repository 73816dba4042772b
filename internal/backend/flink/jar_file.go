package flink

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
)

// portableManifestPath exists in a jar that --output_executable_path has built.
const portableManifestPath = "BEAM-PIPELINE/pipeline-manifest.json"

// maxEntrySize limits a JSON file in a jar, in bytes.
const maxEntrySize = 16 << 20

// jarFile describes a local jar.
type jarFile struct {
	sha256 string
	// portableJobName is the job name in a portable jar, which holds its pipeline options and accepts no flags.
	portableJobName string
	// hasCheckpointInterval is true if those options enable checkpoints.
	hasCheckpointInterval bool
}

func openJar(path string) (*os.File, int64, error) {
	information, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !information.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	return file, information.Size(), err
}

// readJarFile validates the jar at path and computes its digest.
func readJarFile(path string) (jar jarFile, err error) {
	defer func() {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			err = fmt.Errorf("jar = %q cannot be read: %w", path, err)
		}
	}()
	file, size, err := openJar(path)
	if err != nil {
		return jar, err
	}
	defer func() { _ = file.Close() }()
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return jar, err
	}
	if err := jar.readPortableOptions(archive); err != nil {
		return jar, err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	jar.sha256 = hex.EncodeToString(digest.Sum(nil))
	return jar, err
}

// readPortableOptions sets the fields that describe a portable jar. It leaves them empty for any other jar.
func (jar *jarFile) readPortableOptions(archive *zip.Reader) error {
	var manifest struct{ DefaultJobName string }
	if err := decodeEntry(archive, portableManifestPath, &manifest); err != nil || manifest.DefaultJobName == "" {
		return err
	}
	var pipelineOptions struct {
		CheckpointingInterval json.Number `json:"beam:option:checkpointing_interval:v1"`
	}
	err := decodeEntry(archive, "BEAM-PIPELINE/"+manifest.DefaultJobName+"/pipeline-options.json", &pipelineOptions)
	interval, _ := pipelineOptions.CheckpointingInterval.Float64() // unset is 0
	jar.portableJobName, jar.hasCheckpointInterval = manifest.DefaultJobName, interval > 0
	return err
}

// decodeEntry decodes the JSON file name, if archive has it. Reader.Open would first index every entry.
func decodeEntry(archive *zip.Reader, name string, result any) error {
	index := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return entry.Name == name })
	if index < 0 {
		return nil
	}
	content, err := archive.File[index].Open()
	if err == nil {
		err = errors.Join(json.NewDecoder(io.LimitReader(content, maxEntrySize)).Decode(result), content.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// errJarChanged means that a jar's content is not the one that the plan showed.
var errJarChanged = errors.New("the jar's content has changed since the plan was made")

// verifyingReader returns errJarChanged in place of io.EOF unless the content has expectedSHA256.
type verifyingReader struct {
	source         io.Reader
	digest         hash.Hash
	expectedSHA256 string
}

func (r verifyingReader) Read(buffer []byte) (int, error) {
	byteCount, err := r.source.Read(buffer)
	r.digest.Write(buffer[:byteCount])
	if errors.Is(err, io.EOF) && hex.EncodeToString(r.digest.Sum(nil)) != r.expectedSHA256 {
		err = errJarChanged
	}
	return byteCount, err
}

// jarFileCache reads a jar once for all resources, until its size or modification time changes.
type jarFileCache struct {
	mutex sync.Mutex
	jars  map[jarVersion]jarFile
}

type jarVersion struct {
	path                   string
	size, modificationTime int64
}

func (c *jarFileCache) getJarFile(path string) (jarFile, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var version jarVersion
	if information, err := os.Stat(path); err == nil {
		version = jarVersion{path, information.Size(), information.ModTime().UnixNano()}
		if jar, ok := c.jars[version]; ok {
			return jar, nil
		}
	}
	jar, err := readJarFile(path)
	if err == nil {
		if c.jars == nil {
			c.jars = map[jarVersion]jarFile{}
		}
		c.jars[version] = jar
	}
	return jar, err
}
