package simulator

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"hash"
	"hash/crc32"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/api/storage/v1"
)

// PutObject stores an object. Every bucket exists.
func (s *Simulator) PutObject(gsURL string, content []byte) {
	if name, ok := parseObjectURL(gsURL); ok {
		s.objects.put(name, newCompleteBody(content), nil)
	}
}

// ListObjects returns the content of each object whose URL starts with gsPrefix, by URL.
func (s *Simulator) ListObjects(gsPrefix string) map[string][]byte {
	prefix, _ := parseObjectURL(gsPrefix)
	contents := map[string][]byte{}
	for _, path := range s.objects.listPaths(prefix.bucket, prefix.path) {
		name := objectName{prefix.bucket, path}
		if found := s.objects.get(name); found != nil {
			contents[name.url()] = bytes.Clone(found.content)
		}
	}
	return contents
}

// DeleteObject removes an object that was stored or uploaded.
func (s *Simulator) DeleteObject(gsURL string) {
	if name, ok := parseObjectURL(gsURL); ok {
		s.objects.remove(name)
	}
}

type objectName struct{ bucket, path string }

func parseObjectURL(gsURL string) (objectName, bool) {
	rest, isURL := strings.CutPrefix(gsURL, "gs://")
	bucket, path, _ := strings.Cut(rest, "/")
	return objectName{bucket, path}, isURL && bucket != "" && path != ""
}

func (n objectName) url() string { return "gs://" + n.bucket + "/" + n.path }

// A bucket whose name ends in "templates" has a copy in each region, as Google's does.
var regionalBucket = regexp.MustCompile(`^(.*templates)-[a-z]+-[a-z]+\d+$`)

func (n objectName) toRegionalName(region string) objectName {
	if strings.HasSuffix(n.bucket, "templates") {
		n.bucket += "-" + region
	}
	return n
}

type object struct {
	metadata storage.Object
	content  []byte // shorter than metadata.Size if it was not retained
	uploaded bool   // created by an API call
}

// objectStore has its own lock, so that an upload does not block Dataflow calls.
type objectStore struct {
	directory                    fs.FS
	permissionBeforePrecondition bool

	writeMu sync.Mutex // makes the checks and the write of an API call atomic; acquired before mu

	mu         sync.Mutex
	stored     map[objectName]*object
	uploads    map[string]*upload
	generation int64
	access     StorageAccess
}

func newObjectStore(config Config) *objectStore {
	return &objectStore{
		directory: config.Objects, permissionBeforePrecondition: config.PermissionBeforePrecondition,
		stored: map[objectName]*object{}, uploads: map[string]*upload{},
	}
}

// put stores an object. uploadMetadata is nil unless an API call creates it.
func (o *objectStore) put(name objectName, content *body, uploadMetadata *objectMetadata) *object {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.generation = max(o.generation+1, time.Now().UnixMicro())
	created := content.object(name, o.generation)
	if created.uploaded = uploadMetadata != nil; created.uploaded {
		created.metadata.Metadata = uploadMetadata.Metadata
		override(&created.metadata.ContentType, uploadMetadata.ContentType)
	}
	o.stored[name] = created
	return created
}

func (o *objectStore) isUploaded(name objectName) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stored[name] != nil && o.stored[name].uploaded
}

func (o *objectStore) remove(name objectName) (removed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	removed = o.stored[name] != nil
	delete(o.stored, name)
	return removed
}

// get returns nil if there is no such object.
func (o *objectStore) get(name objectName) *object {
	o.mu.Lock()
	found := o.stored[name]
	o.mu.Unlock()
	if found == nil {
		found = cmp.Or(o.readFromDirectory(name), findBuiltInObject(name))
	}
	if original := regionalBucket.FindStringSubmatch(name.bucket); found == nil && original != nil {
		return o.get(objectName{original[1], name.path})
	}
	return found
}

// readFromDirectory reads the file each time, so that edits take effect without a restart.
func (o *objectStore) readFromDirectory(name objectName) *object {
	if o.directory == nil {
		return nil
	}
	file := name.bucket + "/" + name.path
	info, statErr := fs.Stat(o.directory, file)
	content, readErr := fs.ReadFile(o.directory, file)
	if statErr != nil || readErr != nil {
		return nil
	}
	return newCompleteBody(content).object(name, info.ModTime().UnixMicro())
}

func (o *objectStore) listPaths(bucket, prefix string) []string {
	paths := map[string]bool{}
	if o.directory != nil {
		// A bucket need not have a directory.
		_ = fs.WalkDir(o.directory, bucket, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.HasPrefix(file, bucket+"/"+prefix) {
				paths[strings.TrimPrefix(file, bucket+"/")] = true
			}
			return err
		})
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for name := range o.stored {
		if name.bucket == bucket && strings.HasPrefix(name.path, prefix) {
			paths[name.path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// Size limits for retained content. A JSON object may be a template; other large uploads are never read.
const (
	maxRetainedBytes     = 64 << 10
	maxRetainedJSONBytes = 32 << 20
)

// body accumulates an object's content, size and checksums during an upload.
type body struct {
	retained    []byte
	size        int64
	md5, crc32c hash.Hash
}

func newBody() *body {
	return &body{md5: md5.New(), crc32c: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
}

func newCompleteBody(content []byte) *body {
	b := newBody()
	b.updateChecksums(content)
	b.retained = bytes.Clone(content)
	return b
}

func (b *body) updateChecksums(chunk []byte) {
	b.size += int64(len(chunk))
	b.md5.Write(chunk)
	b.crc32c.Write(chunk)
}

func (b *body) Write(chunk []byte) (int, error) {
	if isComplete := int64(len(b.retained)) == b.size; isComplete {
		b.retained = append(b.retained, chunk...)
	}
	b.updateChecksums(chunk)
	if b.size > maxRetainedJSONBytes || (b.size > maxRetainedBytes && !bytes.HasPrefix(bytes.TrimSpace(b.retained), []byte("{"))) {
		b.retained = nil
	}
	return len(chunk), nil
}

func (b *body) object(name objectName, generation int64) *object {
	written, version := formatTimestamp(time.UnixMicro(generation)), strconv.FormatInt(generation, 10)
	return &object{content: b.retained, metadata: storage.Object{
		Kind: "storage#object", Id: name.bucket + "/" + name.path + "/" + version, Bucket: name.bucket, Name: name.path,
		Generation: generation, Metageneration: 1, Etag: version, TimeCreated: written, Updated: written,
		ContentType: "application/octet-stream", StorageClass: "STANDARD", Size: uint64(b.size), ForceSendFields: []string{"Size"},
		Md5Hash: base64.StdEncoding.EncodeToString(b.md5.Sum(nil)), Crc32c: base64.StdEncoding.EncodeToString(b.crc32c.Sum(nil)),
	}}
}
