package flink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// maxResponseSize limits a response body, in bytes.
	maxResponseSize = 16 << 20
	// requestTimeout limits one attempt of a request that neither uploads a jar nor runs main.
	requestTimeout = 30 * time.Second
	// maxAttemptCount limits the attempts of an idempotent request.
	maxAttemptCount = 5
)

// validator is a response type with required fields. Another service's JSON must not decode as an
// empty cluster.
type validator interface{ isValid() bool }

// getJSON reads path into a new T, with retries.
func getJSON[T any](ctx context.Context, c *Client, path string) (T, error) {
	var result T
	err := c.sendWithRetry(ctx, http.MethodGet, path, nil, &result)
	return result, err
}

// sendWithRetry sends an idempotent request, and repeats it after a transient error.
func (c *Client) sendWithRetry(ctx context.Context, method, path string, body, result any) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		attemptCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		err := c.sendJSON(attemptCtx, method, path, body, result)
		if err != nil && !IsTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(wait.NewBackOff()), backoff.WithMaxTries(maxAttemptCount), backoff.WithMaxElapsedTime(requestTimeout))
	return err
}

// sendJSON makes one attempt. A nil body sends none, and a nil result ignores the response body.
func (c *Client) sendJSON(ctx context.Context, method, path string, body, result any) error {
	var encoded []byte
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	return c.sendRequest(request, result)
}

// sendRequest makes one attempt, and explains a rejection that can be due to withheld credentials.
func (c *Client) sendRequest(request *http.Request, result any) error {
	err := c.executeRequest(request, result)
	if c.credentialsEndpoint != "" && mayNeedCredentials(err) {
		return fmt.Errorf("%w. No token or client certificate was sent, since the provider's are for flink.endpoint = %q only. "+
			"If %s needs credentials, use a provider alias with that endpoint", err, c.credentialsEndpoint, c.endpoint)
	}
	return err
}

func (c *Client) executeRequest(request *http.Request, result any) error {
	description := request.Method + " " + request.URL.String()
	token := c.token
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.httpClient.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if err != nil {
		return &ConnectionError{Request: description, Err: err}
	}
	defer func() { _ = response.Body.Close() }()

	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize+1))
	switch {
	case err != nil:
		return &ConnectionError{Request: description, Err: err}
	case len(body) > maxResponseSize:
		return fmt.Errorf("%s: the response exceeds %d MiB", description, maxResponseSize>>20)
	case response.StatusCode/100 != 2:
		text := string(body)
		if token != "" {
			text = strings.ReplaceAll(text, token, "(token)") // a proxy's error page can echo the request
		}
		return newResponseError(description, response.StatusCode, text)
	case result == nil:
		return nil
	}
	err = json.Unmarshal(body, result)
	if required, ok := result.(validator); err != nil || ok && !required.isValid() {
		return fmt.Errorf("%s: %w", description, ErrNotFlink)
	}
	return nil
}

// joinPath builds a URL path from segments, each of which is escaped.
func joinPath(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}
