package flink

import (
	"bytes"
	"context"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
)

// Jar is an uploaded jar. Name is the file name of the upload; ID adds a random prefix to it.
type Jar struct{ ID, Name string }

type jarList struct{ Files []Jar }

func (l *jarList) isValid() bool { return l.Files != nil }

// ListJars lists the uploaded jars.
func (c *Client) ListJars(ctx context.Context) ([]Jar, error) {
	list, err := getJSON[jarList](ctx, c, "/jars")
	return list.Files, err
}

type uploadResponse struct{ Filename string }

func (r *uploadResponse) isValid() bool { return r.Filename != "" }

// UploadJar streams size bytes of content under the file name name, and returns the jar ID.
// An error from content aborts the upload.
func (c *Client) UploadJar(ctx context.Context, name string, content io.Reader, size int64) (string, error) {
	var envelope bytes.Buffer
	writer := multipart.NewWriter(&envelope)
	_, _ = writer.CreateFormFile("jarfile", name) // a write to a bytes.Buffer cannot fail
	headerSize := envelope.Len()
	_ = writer.Close()
	body := io.MultiReader(bytes.NewReader(envelope.Bytes()[:headerSize]), content, bytes.NewReader(envelope.Bytes()[headerSize:]))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint+"/jars/upload", body)
	if err != nil {
		return "", err
	}
	request.ContentLength = int64(envelope.Len()) + size
	request.Header.Set("Content-Type", writer.FormDataContentType())
	var response uploadResponse
	err = c.sendRequest(request, &response)
	return response.Filename[strings.LastIndexAny(response.Filename, `/\`)+1:], err
}

// DeleteJar removes an uploaded jar, and succeeds if it does not exist. Jobs that were started from it keep running.
func (c *Client) DeleteJar(ctx context.Context, jarID string) error {
	err := c.sendWithRetry(ctx, http.MethodDelete, joinPath("jars", jarID), nil, nil)
	return ignoreException(err, jarID+" does not exist")
}

// Program is an invocation of a jar's main method.
type Program struct {
	MainClass     string            `json:"entryClass,omitempty"`
	Arguments     []string          `json:"programArgsList,omitempty"`
	Configuration map[string]string `json:"flinkConfiguration,omitempty"`
}

// RunRequest is a Program with the job's ID and the state that it starts from.
type RunRequest struct {
	Program
	JobID                 string `json:"jobId"`
	SavepointPath         string `json:"savepointPath,omitempty"`
	AllowNonRestoredState bool   `json:"allowNonRestoredState,omitempty"`
}

// RunJar runs main in the JobManager, once. An error does not mean that no job started, and success
// does not mean that the job can run: look request.JobID up.
func (c *Client) RunJar(ctx context.Context, jarID string, request RunRequest) error {
	return c.sendJSON(ctx, http.MethodPost, joinPath("jars", jarID, "run"), request, nil)
}

// Plan is the job graph that a Program builds.
type Plan struct {
	Type  JobType
	Nodes []PlanNode
}

// PlanNode is a chain of operators. ID is the first operator's.
type PlanNode struct {
	ID, Description string
	Parallelism     int
}

// FormatName returns the node's description without its HTML markup.
func (n PlanNode) FormatName() string {
	return formatLine(html.UnescapeString(strings.ReplaceAll(n.Description, "<br/>", " ")), maxCauseLength)
}

type planResponse struct{ Plan Plan }

func (r *planResponse) isValid() bool { return r.Plan.Nodes != nil }

// PlanJar runs main in the JobManager up to the submission, and starts no job.
func (c *Client) PlanJar(ctx context.Context, jarID string, program Program) (Plan, error) {
	var response planResponse
	err := c.sendJSON(ctx, http.MethodPost, joinPath("jars", jarID, "plan"), program, &response)
	return response.Plan, err
}
