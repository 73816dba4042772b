package simulator

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// objectMetadata is the part of an upload's metadata that the simulator stores.
type objectMetadata struct {
	Name, ContentType string
	Metadata          map[string]string
}

// upload is an upload in progress.
type upload struct {
	mu              sync.Mutex
	name            objectName
	metadata        objectMetadata
	generationMatch string
	content         *body
}

func (o *objectStore) upload(r *request) (any, error) {
	if r.getParam("upload_id") != "" {
		return o.continueUpload(r)
	}
	if r.Method != http.MethodPost {
		return handleUnknownRoute(r)
	}
	metadata, media, err := readUploadStart(r)
	if err != nil {
		return nil, err
	}
	current := &upload{
		name:     objectName{r.PathValue("bucket"), cmp.Or(r.getParam("name"), metadata.Name)},
		metadata: metadata, generationMatch: r.getParam("ifGenerationMatch"), content: newBody(),
	}
	if current.name.path == "" {
		return nil, errors.New("the upload has no object name")
	}
	if media == nil {
		if err := o.checkWrite(current.name, current.generationMatch); err != nil {
			return nil, err
		}
		return o.startUpload(r, current), nil
	}
	if _, err := io.Copy(current.content, media); err != nil {
		return nil, err
	}
	return o.commitUpload(current)
}

// commitUpload stores a complete upload if its permission and its precondition hold.
func (o *objectStore) commitUpload(u *upload) (any, error) {
	o.writeMu.Lock()
	defer o.writeMu.Unlock()
	if err := o.checkWrite(u.name, u.generationMatch); err != nil {
		return nil, err
	}
	return &o.put(u.name, u.content, &u.metadata).metadata, nil
}

// readUploadStart returns an upload's metadata, and its media unless the upload is resumable.
func readUploadStart(r *request) (metadata objectMetadata, media io.Reader, err error) {
	switch uploadType := r.getParam("uploadType"); uploadType {
	case "media":
		return metadata, r.content, nil
	case "resumable":
		metadata, err = readObjectMetadata(r.content)
		return metadata, nil, err
	case "multipart":
		parts := r.newPartReader()
		metadataPart, err := parts.NextPart()
		if err != nil {
			return metadata, nil, err
		}
		if metadata, err = readObjectMetadata(metadataPart); err != nil {
			return metadata, nil, err
		}
		media, err = parts.NextPart()
		return metadata, media, err
	default:
		return metadata, nil, newInvalidValueError("uploadType", uploadType)
	}
}

func readObjectMetadata(content io.Reader) (metadata objectMetadata, err error) {
	if err := json.NewDecoder(io.LimitReader(content, requestLimit)).Decode(&metadata); err != nil && !errors.Is(err, io.EOF) {
		return metadata, err
	}
	return metadata, nil
}

func (r *request) newPartReader() *multipart.Reader {
	// Without a boundary, reading the first part fails.
	// gcloud encloses the boundary in single quotes, which Cloud Storage accepts.
	_, parameters, _ := mime.ParseMediaType(strings.ReplaceAll(r.Header.Get("Content-Type"), "'", `"`))
	return multipart.NewReader(r.content, parameters["boundary"])
}

func (o *objectStore) startUpload(r *request, current *upload) http.Handler {
	id := rand.Text()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.uploads[id] = current
	location := url.URL{Scheme: cmp.Or(r.URL.Scheme, "http"), Host: r.Host, Path: r.URL.Path, RawQuery: "uploadType=resumable&upload_id=" + id}
	return newEmptyResponse(http.StatusOK, map[string]string{"Location": location.String()})
}

var contentRange = regexp.MustCompile(`^bytes (?:\*|(\d+)-(?:-?\d+|\*))/(\*|\d+)$`)

func (o *objectStore) continueUpload(r *request) (any, error) {
	id := r.getParam("upload_id")
	o.mu.Lock()
	current := o.uploads[id]
	o.mu.Unlock()
	if current == nil {
		return nil, newHTTPError(http.StatusNotFound, "No such upload: %s", id)
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	complete, err := current.receiveChunk(r)
	if err != nil {
		return nil, err
	}
	if !complete {
		return current.newProgressResponse(r), nil
	}
	o.mu.Lock()
	delete(o.uploads, id)
	o.mu.Unlock()
	return o.commitUpload(current)
}

func (u *upload) receiveChunk(r *request) (complete bool, err error) {
	header := r.Header.Get("Content-Range")
	bounds := contentRange.FindStringSubmatch(cmp.Or(header, "bytes 0-*/*"))
	if bounds == nil {
		return false, newInvalidValueError("Content-Range", header)
	}
	if bounds[1] != "" {
		start, err := strconv.ParseInt(bounds[1], 10, 64)
		if err != nil || start > u.content.size {
			return false, newInvalidValueError("Content-Range", header)
		}
		// A retried chunk repeats bytes that have already arrived.
		if _, err := io.CopyN(io.Discard, r.content, u.content.size-start); err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if _, err := io.Copy(u.content, r.content); err != nil {
			return false, err
		}
	}
	return header == "" || bounds[2] == strconv.FormatInt(u.content.size, 10), nil
}

func (u *upload) newProgressResponse(r *request) http.Handler {
	header := map[string]string{}
	if u.content.size > 0 {
		header["Range"] = fmt.Sprintf("bytes=0-%d", u.content.size-1)
	}
	// Go's client requests this form, because net/http treats 308 as a redirect.
	if r.Header.Get("X-Guploader-No-308") == "yes" {
		header["X-Http-Status-Code-Override"] = "308"
		return newEmptyResponse(http.StatusOK, header)
	}
	return newEmptyResponse(http.StatusPermanentRedirect, header)
}
