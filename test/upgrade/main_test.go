//go:build unix

// Package upgrade_test runs the provider on state that earlier releases wrote.
package upgrade_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// fakeProgramName is the command of the recorded programs. The test binary acts as the program under that name.
const fakeProgramName = "fake-pipeline"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != fakeProgramName {
		acctest.Main(m)
	}
	credentials := option.WithAuthCredentialsFile("external_account_authorized_user", os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	if err := (acctest.FakeProgram{Args: os.Args[1:]}).Submit(context.Background(), credentials); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
