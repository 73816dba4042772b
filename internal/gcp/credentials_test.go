package gcp

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadAccessToken_LimitsFileSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	for size, expected := range map[int]error{maxCredentialsSize: nil, maxCredentialsSize + 1: errCredentialsTooLarge} {
		if err := os.WriteFile(path, []byte(strings.Repeat("a", size)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readAccessToken(path); !errors.Is(err, expected) {
			t.Errorf("a file of %d bytes gives %v, expected %v", size, err, expected)
		}
	}
}
