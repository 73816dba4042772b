//go:build unix

package examples_test

import (
	"context"
	"os"

	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// python is the executable name under which the test binary acts as a Beam program.
const python = "python3"

// runFakeProgram submits a streaming job on DataflowRunner. On other runners it copies --input to --output.
func runFakeProgram(script string, args []string) error {
	if _, err := os.Stat(script); err != nil {
		return err
	}
	program := acctest.FakeProgram{Args: append(args, "--streaming")}
	if program.Flag("runner") == "DataflowRunner" {
		return program.Submit(context.Background(), option.WithoutAuthentication())
	}
	input, err := os.ReadFile(program.Flag("input"))
	if err != nil {
		return err
	}
	return os.WriteFile(program.Flag("output"), input, 0o600)
}
