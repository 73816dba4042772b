// Package promise_test checks that no job is lost, run twice or stopped without notice, and that an empty plan
// means that the configured launch runs. Most tests use the plugin protocol in simulated time. Those that depend
// on the CLI or on a program's process use a real CLI, and the test binary acts as the program.
package promise_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// The test binary acts as a program if its first argument is one of these.
const (
	submitArgument = "submit"
	// replaceLabelsArgument submits a job with the program's own labels in place of those that it is given.
	replaceLabelsArgument = "submit-with-own-labels"
)

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != submitArgument && os.Args[1] != replaceLabelsArgument {
		acctest.Main(m)
	}
	program := acctest.FakeProgram{Args: os.Args[2:]}
	if os.Args[1] == replaceLabelsArgument {
		program.Args = slices.Insert(program.Args, 0, `--labels={"team":"data"}`)
	}
	credentials := option.WithAuthCredentialsFile("external_account_authorized_user", os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	if err := program.Submit(context.Background(), credentials); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
