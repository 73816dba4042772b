package simulator

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/api/storage/v1"
)

func (s *Simulator) routeStorage(mux *http.ServeMux) {
	const bucket = "/storage/v1/b/{bucket}"
	readTemplate, readUpload := s.serve(OpStorage, s.getObject), s.serve(OpObjectGet, s.getObject)
	read := func(w http.ResponseWriter, r *http.Request) {
		if s.objects.isUploaded(objectName{r.PathValue("bucket"), r.PathValue("object")}) {
			readUpload(w, r)
		} else {
			readTemplate(w, r)
		}
	}
	for pattern, serve := range map[string]http.HandlerFunc{
		"GET " + bucket:                             s.serve(OpStorage, getBucket),
		"GET " + bucket + "/o":                      s.serve(OpObjectList, s.listObjects),
		"GET " + bucket + "/o/{object...}":          read,
		"GET /download" + bucket + "/o/{object...}": read,
		"DELETE " + bucket + "/o/{object...}":       s.serve(OpObjectDelete, s.deleteObject),
		"/upload" + bucket + "/o":                   s.serve(OpObjectUpload, s.objects.upload),
		"/resumable/upload" + bucket + "/o":         s.serve(OpObjectUpload, s.objects.upload),
		"POST /batch/storage/v1":                    s.serve(OpStorage, s.handleBatch),
	} {
		mux.Handle(pattern, serve)
	}
}

func getBucket(r *request) (any, error) {
	name := r.PathValue("bucket")
	return &storage.Bucket{
		Kind: "storage#bucket", Id: name, Name: name, ProjectNumber: projectNumber, Location: "US", StorageClass: "STANDARD",
		Metageneration: 1, TimeCreated: formatTimestamp(time.Unix(0, 0)), Updated: formatTimestamp(time.Unix(0, 0)),
	}, nil
}

func (s *Simulator) findRequestedObject(r *request) (objectName, *object, error) {
	name := objectName{r.PathValue("bucket"), r.PathValue("object")}
	found := s.objects.get(name)
	if found == nil || !matchesFilter(r.getParam("generation"), strconv.FormatInt(found.metadata.Generation, 10)) {
		return name, nil, newHTTPError(http.StatusNotFound, "No such object: %s/%s", name.bucket, name.path)
	}
	return name, found, checkGeneration(r.getParam("ifGenerationMatch"), found)
}

func (s *Simulator) getObject(r *request) (any, error) {
	name, found, err := s.findRequestedObject(r)
	switch {
	case err != nil:
		return nil, err
	case r.getParam("alt") != "media":
		return &found.metadata, nil
	case uint64(len(found.content)) < found.metadata.Size:
		return nil, newHTTPError(http.StatusNotImplemented, "The simulator retained only the size and checksums of %s.", name.url())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		w.Header().Set("Content-Type", found.metadata.ContentType)
		w.Header().Set("X-Goog-Generation", strconv.FormatInt(found.metadata.Generation, 10))
		w.Header().Set("X-Goog-Hash", "crc32c="+found.metadata.Crc32c+",md5="+found.metadata.Md5Hash)
		http.ServeContent(w, raw, "", time.Time{}, bytes.NewReader(found.content))
	}), nil
}

func (s *Simulator) deleteObject(r *request) (any, error) {
	s.objects.writeMu.Lock()
	defer s.objects.writeMu.Unlock()
	name, _, err := s.findRequestedObject(r)
	if s.objects.getAccess() != StorageFullAccess {
		return nil, newStoragePermissionError("delete", name)
	}
	if err != nil {
		return nil, err
	}
	if !s.objects.remove(name) {
		return nil, newHTTPError(http.StatusForbidden, "%s is read-only.", name.url())
	}
	return newEmptyResponse(http.StatusNoContent, nil), nil
}

func (s *Simulator) listObjects(r *request) (any, error) {
	bucket, prefix, delimiter := r.PathValue("bucket"), r.getParam("prefix"), r.getParam("delimiter")
	start, end := max(r.getParam("pageToken"), r.getParam("startOffset")), r.getParam("endOffset")
	size := s.config.PageSize
	if requested, err := strconv.Atoi(r.getParam("maxResults")); err == nil && requested > 0 {
		size = min(size, requested)
	}
	response := &storage.Objects{Kind: "storage#objects"}
	for _, path := range s.objects.listPaths(bucket, prefix) {
		directory, _, nested := strings.Cut(strings.TrimPrefix(path, prefix), delimiter)
		directory, nested = prefix+directory+delimiter, nested && delimiter != ""
		if path < start || (end != "" && path >= end) || (nested && slices.Contains(response.Prefixes, directory)) {
			continue
		}
		if len(response.Items)+len(response.Prefixes) == size {
			response.NextPageToken = path
			break
		}
		if nested {
			response.Prefixes = append(response.Prefixes, directory)
		} else if found := s.objects.get(objectName{bucket, path}); found != nil {
			response.Items = append(response.Items, &found.metadata)
		}
	}
	return response, nil
}

func newEmptyResponse(status int, header map[string]string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
	})
}
