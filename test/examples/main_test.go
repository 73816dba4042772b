//go:build unix

// Package examples_test runs everything under examples/ against the simulator.
package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != python {
		acctest.Main(m)
	}
	if err := runFakeProgram(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
