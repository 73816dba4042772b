package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"
)

func TestFlags_RejectInvalidValues(t *testing.T) {
	for args, expected := range map[string]string{
		"-fail-rate 2":      "from 0 to 1",
		"-pace -1s":         "must not be negative",
		"-templates absent": "absent",
		"serve":             `unexpected argument "serve"`,
		"-h":                "DIR/BUCKET/PATH",
	} {
		var output strings.Builder
		if _, err := parseFlags(strings.Fields(args), &output); err == nil || !strings.Contains(output.String(), expected) {
			t.Errorf("%s: error %v and output %q, expected %q", args, err, output.String(), expected)
		}
	}
}

func TestFlags_JobQuotaOverridesDefault(t *testing.T) {
	parsed, err := parseFlags([]string{"-job-quota", "200", "-quotas"}, io.Discard)
	if err != nil || parsed.config.RateQuota != 60 || parsed.config.JobQuota != 200 {
		t.Errorf("actual %+v, %v", parsed.config, err)
	}
}

func TestServe_LaunchesFromDirectoryAndLogsEvents(t *testing.T) {
	directory := t.TempDir()
	urlFile := filepath.Join(directory, "url")
	requireNoError(t, os.Mkdir(filepath.Join(directory, "bucket"), 0o755))
	requireNoError(t, os.WriteFile(filepath.Join(directory, "bucket", "orders"), []byte(`{"type": "JOB_TYPE_STREAMING", "steps": []}`), 0o644))
	parsed, err := parseFlags([]string{"-templates", directory, "-url-file", urlFile, "-pace", "0"}, io.Discard)
	requireNoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, log, err := os.Pipe()
	requireNoError(t, err)
	serveErrors := make(chan error, 1)
	go func() { serveErrors <- errors.Join(serve(ctx, parsed, log), log.Close()) }()
	lines := bufio.NewScanner(output)
	waitForLine := func(text string) string {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return lines.Text()
			}
		}
		t.Fatalf("no line has %q: %v", text, <-serveErrors)
		return ""
	}

	endpoint := strings.Split(waitForLine("dataflow_custom_endpoint"), `"`)[1]
	base := strings.TrimSuffix(endpoint, "/v1b3/")
	service, err := dataflow.NewService(ctx, option.WithEndpoint(base), option.WithoutAuthentication())
	requireNoError(t, err)
	_, err = service.Projects.Templates.Create("p", &dataflow.CreateJobFromTemplateRequest{
		JobName: "orders", GcsPath: "gs://bucket/orders",
	}).Do()
	requireNoError(t, err)
	waitForLine("RUNNING")
	if written, err := os.ReadFile(urlFile); string(written) != base+"\n" {
		t.Errorf("the URL file contains %q, %v; expected %s", written, err, base)
	}

	stop()
	requireNoError(t, <-serveErrors)
	if _, err := os.Stat(urlFile); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the URL file exists after shutdown: %v", err)
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
