package simulator_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func (f fixture) downloadObject(path string) (string, error) {
	response, err := f.storage.Objects.Get("b", path).Download()
	if err != nil {
		return "", err
	}
	defer func() { f.requireNoError(response.Body.Close()) }()
	content, err := io.ReadAll(response.Body)
	return string(content), err
}

func TestStorage_UploadsReadsAndDeletes(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		insert := func() (*storage.Object, error) {
			return f.storage.Objects.Insert("b", &storage.Object{Name: "dir/file"}).IfGenerationMatch(0).Media(strings.NewReader("hello")).Do()
		}
		object, err := insert()
		f.requireNoError(err)
		f.assertEqual([]any{object.Size, object.Md5Hash, object.Crc32c}, []any{uint64(5), "XUFAKrxLKna5cZ2REBfFkg==", "mnG7TA=="})
		f.assertAPIError(getError(insert()), 412, "pre-conditions")
		content, err := f.downloadObject("dir/file")
		f.requireNoError(err)
		f.assertEqual(content, "hello")
		f.requireNoError(f.storage.Objects.Delete("b", "dir/file").Do())
		f.assertAPIError(getError(f.storage.Objects.Get("b", "dir/file").Do()), 404, "No such object")
	})
}

func TestStorage_KeepsLargeUploadsOnlyIfJSON(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		for name, start := range map[string]string{"jar": "PK", "template": "{ "} {
			content := strings.NewReader(start + strings.Repeat("x", 600_000))
			object, err := f.storage.Objects.Insert("b", &storage.Object{Name: name}).Media(content, googleapi.ChunkSize(1)).Do()
			f.requireNoError(err)
			f.assertEqual(object.Size, uint64(600_002))
		}
		content, err := f.downloadObject("template")
		f.requireNoError(err)
		f.assertEqual(len(content), 600_002)
		f.assertContains(getError(f.downloadObject("jar")).Error(), "retained only the size")
	})
}

func TestStorage_AcceptsGzipAndBatchRequests(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		var compressed bytes.Buffer
		compressor := gzip.NewWriter(&compressed)
		f.requireNoError(getError(io.WriteString(compressor, "hello")))
		f.requireNoError(compressor.Close())
		f.requireResponse("POST", "/upload/storage/v1/b/b/o?uploadType=media&name=a/1", compressed.String(), "Content-Encoding", "gzip")

		const part = "--x\r\nContent-Type: application/http\r\n\r\nGET http://simulator.invalid/storage/v1/b/b/o/"
		responseBody := f.requireResponse("POST", "/batch/storage/v1", part+"a%2F1 HTTP/1.1\r\n\r\n"+part+"absent HTTP/1.1\r\n\r\n--x--\r\n",
			"Content-Type", "multipart/mixed; boundary=x")
		f.assertContains(responseBody, `"size":"5"`)
		f.assertContains(responseBody, "HTTP/1.1 404 Not Found")
	})
}

func TestStorage_ListsDirectoryAndStoredObjects(t *testing.T) {
	runSimulation(t, config{Objects: fstest.MapFS{"b/a/1": {}, "b/a/2": {}, "b/z": {}}}, func(f fixture) {
		f.PutObject("gs://b/m", nil)
		var listed []string
		f.requireNoError(f.storage.Objects.List("b").Delimiter("/").MaxResults(1).Pages(f.Context(), func(page *storage.Objects) error {
			listed = append(listed, page.Prefixes...)
			for _, object := range page.Items {
				listed = append(listed, object.Name)
			}
			return nil
		}))
		f.assertEqual(listed, []string{"a/", "m", "z"})
		f.assertAPIError(f.storage.Objects.Delete("b", "z").Do(), 403, "read-only")
	})
}

func (f fixture) uploadObject(path string) *storage.ObjectsInsertCall {
	return f.storage.Objects.Insert("b", &storage.Object{Name: path, Metadata: stringMap{"state": "open"}}).Media(strings.NewReader("{}"))
}

func TestStorage_AccessLevelsRestrictWrites(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.SetStorageAccess(simulator.StorageCreateOnly)
		f.requireNoError(getError(f.uploadObject("a").Do()))
		f.assertAPIError(getError(f.uploadObject("a").Do()), 403, "storage.objects.delete")
		f.assertAPIError(f.storage.Objects.Delete("b", "a").Do(), 403, "storage.objects.delete")
		f.SetStorageAccess(simulator.StorageReadOnly)
		f.assertAPIError(getError(f.uploadObject("c").Do()), 403, "storage.objects.create")
		f.assertEqual(f.ListObjects("gs://b/"), map[string][]byte{"gs://b/a": []byte("{}")})
	})
}

func TestStorage_ConcurrentConditionalUploadsSucceedOnce(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		var successCount atomic.Int32
		var uploads sync.WaitGroup
		for range 20 {
			uploads.Go(func() {
				if getError(f.uploadObject("a").IfGenerationMatch(0).Do()) == nil {
					successCount.Add(1)
				}
			})
		}
		uploads.Wait()
		f.assertEqual(successCount.Load(), int32(1))
	})
}

func TestStorage_OpsSeparateUploadsFromTemplateReads(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.PutObject("gs://b/template", nil)
		f.requireNoError(getError(f.uploadObject("tmp/a").Do()))
		listed, err := f.storage.Objects.List("b").Prefix("tmp/").Do()
		f.requireNoError(err)
		f.assertEqual([]any{len(listed.Items), listed.Items[0].Metadata}, []any{1, stringMap{"state": "open"}})
		f.requireNoError(getError(f.downloadObject("tmp/a")))
		f.requireNoError(getError(f.downloadObject("template")))
		var ops []simulator.Op
		for _, call := range f.Calls() {
			ops = append(ops, call.Op)
		}
		f.assertEqual(ops, []simulator.Op{simulator.OpObjectUpload, simulator.OpObjectList, simulator.OpObjectGet, simulator.OpStorage})
	})
}

func TestStorage_AcceptsSingleQuotedBoundary(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		body := "--==x==\n\n{\"name\": \"a\"}\n--==x==\n\nhello\n--==x==--\n"
		f.requireResponse("POST", "/upload/storage/v1/b/b/o?uploadType=multipart", body, "Content-Type", "multipart/related; boundary='==x=='")
		f.assertEqual(string(f.ListObjects("gs://b/a")["gs://b/a"]), "hello")
	})
}
