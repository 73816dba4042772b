package gcp_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

func TestTokenProxy_RejectsInvalidRefreshToken(t *testing.T) {
	t.Parallel()
	const token = "the-providers-token"
	client := gcp.New(gcp.Config{
		AccessToken: token, DataflowEndpoint: "http://127.0.0.1/v1b3/", StorageEndpoint: "http://127.0.0.1/storage/v1/",
	})
	proxy, err := client.StartTokenProxy(t.Context(), "example-project")
	if err != nil {
		t.Fatal(err)
	}
	path := proxy.Environment()[gcp.CredentialsVariable]
	content, _ := os.ReadFile(path)
	var file map[string]string
	if err := json.Unmarshal(content, &file); err != nil || strings.Contains(string(content), token) {
		t.Fatalf("credentials file content %s: %v", content, err)
	}
	servesToken := func(refreshToken string) bool {
		form := url.Values{"refresh_token": {refreshToken}}.Encode()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, file["token_url"], strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return strings.Contains(string(body), token)
	}

	if servesToken("") || servesToken("wrong") || proxy.HasServedToken() {
		t.Error("a token was served for an invalid refresh_token")
	}
	if !servesToken(file["refresh_token"]) || !proxy.HasServedToken() {
		t.Error("no token was served for the valid refresh_token")
	}
	if err := proxy.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		t.Errorf("the credentials file exists after Close: %v", err)
	}
}
