package flink

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

const testToken = "dummy-token"

func newTestClient(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	connector, err := NewConnector(Credentials{Endpoint: server.URL, Token: testToken + "\n"})
	if err != nil {
		t.Fatal(err)
	}
	return connector.NewClient(server.URL + "/")
}

func respondWith(statusCode int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/login")
		w.WriteHeader(statusCode)
		_, _ = io.WriteString(w, body)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("actual error %v, expected one that contains %q", err, expected)
	}
}

func TestListJobs_RejectsResponsesOfOtherServers(t *testing.T) {
	for name, c := range map[string]struct {
		statusCode     int
		body, expected string
	}{
		"HTML page":       {200, "<html>Welcome</html>", "not from Flink's REST API"},
		"other JSON":      {200, `{"status":"ok"}`, "not from Flink's REST API"},
		"null":            {200, `null`, "not from Flink's REST API"},
		"oversized body":  {200, strings.Repeat(" ", maxResponseSize+1), "exceeds 16 MiB"},
		"redirect":        {302, "", "HTTP 302; check that endpoint"},
		"wrong path":      {404, `{"errors":["Not found: /x/jobs/overview"]}`, "check that endpoint"},
		"proxy's 404":     {404, "<h1>404 Not Found</h1>", "HTTP 404: 404 Not Found; check that endpoint"},
		"token in a page": {401, "rejected Bearer " + testToken, "rejected Bearer (token); check token"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := newTestClient(t, respondWith(c.statusCode, c.body)).ListJobs(t.Context())
			assertErrorContains(t, err, c.expected)
			if IsJobNotFound(err) || IsTransient(err) {
				t.Errorf("%v is classified as a missing job or as transient", err)
			}
		})
	}
}

func TestRequests_OnlyIdempotentOnesAreRetried(t *testing.T) {
	var requestCount atomic.Int32
	client := newTestClient(t, func(w http.ResponseWriter, r *http.Request) {
		statusCodes := map[int32]int{1: http.StatusBadGateway, 2: http.StatusBadGateway, 3: http.StatusRequestTimeout}
		if statusCode := statusCodes[requestCount.Add(1)]; statusCode != 0 {
			w.WriteHeader(statusCode)
			return
		}
		respondWith(200, `{"status":"RUNNING"}`)(w, r)
	})

	if err := client.RunJar(t.Context(), "jar", RunRequest{}); !IsTransient(err) || requestCount.Load() != 1 {
		t.Errorf("RunJar returned %v after %d requests, expected a transient error after 1", err, requestCount.Load())
	}
	if state, err := client.GetJobState(t.Context(), "id"); state != StateRunning {
		t.Errorf("GetJobState returned %q, %v, expected RUNNING", state, err)
	}
}

func TestUploadJar_SendsMultipartBodyWithLengthAndToken(t *testing.T) {
	client := newTestClient(t, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("jarfile")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		content, _ := io.ReadAll(file)
		if string(content) != "content" || r.ContentLength <= 0 || r.Header.Get("Authorization") != "Bearer "+testToken {
			t.Errorf("unexpected upload: content %q, length %d, headers %v", content, r.ContentLength, r.Header)
		}
		respondWith(200, `{"filename":"/tmp/upload/123_`+header.Filename+`"}`)(w, r)
	})

	if jarID, err := client.UploadJar(t.Context(), "a.jar", strings.NewReader("content"), 7); jarID != "123_a.jar" {
		t.Errorf("UploadJar returned %q, %v, expected 123_a.jar", jarID, err)
	}
	readErr := errors.New("read failed")
	if _, err := client.UploadJar(t.Context(), "a.jar", iotest.ErrReader(readErr), 7); !errors.Is(err, readErr) {
		t.Errorf("UploadJar returned %v, expected the reader's error", err)
	}
}

func TestDeleteJar_IgnoresOnlyMissingJar(t *testing.T) {
	missing := respondWith(400, `{"errors":["a.RestHandlerException: File 123_a.jar does not exist in /tmp/upload."]}`)
	if err := newTestClient(t, missing).DeleteJar(t.Context(), "123_a.jar"); err != nil {
		t.Error(err)
	}
	failed := respondWith(500, `{"errors":["a.RestHandlerException: Failed to delete jar /tmp/upload/123_a.jar."]}`)
	assertErrorContains(t, newTestClient(t, failed).DeleteJar(t.Context(), "123_a.jar"), "Failed to delete")
}

func TestGetSavepointResult_ReturnsPathOfFailedStop(t *testing.T) {
	client := newTestClient(t, respondWith(200, `{"status":{"id":"COMPLETED"},"operation":{"failure-cause":{"stack-trace":
		"a.StopWithSavepointStoppingException: A savepoint has been created at: s3://b/savepoint-1, `+
		`but the job failed\nCaused by: a.Commit: refused"}}}`))

	actual, err := client.GetSavepointResult(t.Context(), "job", "trigger")

	if expected := (SavepointResult{Completed: true, Path: "s3://b/savepoint-1", FailureCause: "a.Commit: refused"}); actual != expected {
		t.Errorf("actual %+v, %v, expected %+v", actual, err, expected)
	}
}

func TestNewConnector_RejectsInvalidCredentials(t *testing.T) {
	for expected, credentials := range map[string]Credentials{
		"token contains a control character":         {Token: "a\nb"},
		"ca_certificate contains no PEM certificate": {CACertificate: "ca.pem"},
		"need endpoint":          {Token: testToken},
		"must be set together":   {ClientKey: "key"},
		"are not a PEM key pair": {ClientCertificate: "certificate", ClientKey: "key"},
	} {
		_, err := NewConnector(credentials)
		assertErrorContains(t, err, expected)
	}
}

func TestClient_VerifiesServerCertificate(t *testing.T) {
	server := httptest.NewTLSServer(respondWith(200, `{"jobs":[]}`))
	defer server.Close()
	listJobs := func(caCertificate string) error {
		connector, err := NewConnector(Credentials{CACertificate: caCertificate})
		if err == nil {
			_, err = connector.NewClient(server.URL).ListJobs(t.Context())
		}
		return err
	}

	assertErrorContains(t, listJobs(""), "ca_certificate")
	if err := listJobs(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))); err != nil {
		t.Error(err)
	}
}

func TestCredentials_ReachOnlyTheirEndpoint(t *testing.T) {
	var credentialCount atomic.Int32
	startServer := func(redirectURL string) *httptest.Server {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			credentialCount.Add(int32(len(r.Header.Values("Authorization")) + len(r.TLS.PeerCertificates)))
			if r.URL.Path == "/flink/jars" {
				http.Redirect(w, r, redirectURL, http.StatusTemporaryRedirect)
				return
			}
			w.WriteHeader(http.StatusUnauthorized)
		}))
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	other := startServer("")
	own := startServer(other.URL)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw}))
	key, _ := x509.MarshalPKCS8PrivateKey(own.TLS.Certificates[0].PrivateKey)
	connector, err := NewConnector(Credentials{
		Endpoint: own.URL + "/flink", Token: testToken, CACertificate: certificate,
		ClientCertificate: certificate, ClientKey: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct {
		endpoint, expectedError string
		expectedCount           int32
	}{
		{own.URL + "/flink/", "HTTP 307", 2}, {own.URL + "/flink2", "use a provider alias", 0}, {other.URL + "/other", "use a provider alias", 0},
	} {
		_, err := connector.NewClient(c.endpoint).ListJars(t.Context())
		assertErrorContains(t, err, c.expectedError)
		if actual := credentialCount.Swap(0); actual != c.expectedCount {
			t.Errorf("%s: the servers received %d credentials, expected %d", c.endpoint, actual, c.expectedCount)
		}
	}
}

func TestCanonicalizeEndpoint(t *testing.T) {
	for endpoint, expected := range map[string]string{
		"https://a:443/b/": "https://a/b", "http://a:80": "http://a", "http://a:443": "http://a:443",
	} {
		if actual := canonicalizeEndpoint(endpoint); actual != expected {
			t.Errorf("%s: actual %s, expected %s", endpoint, actual, expected)
		}
	}
}
