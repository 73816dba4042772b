//go:build live

package live_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"
	storage "google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// The one Google setting that these tests keep. acctest.Main clears them all.
const credentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"

var credentialsFile = os.Getenv(credentialsVariable)

func init() { connect = connectToProject }

// connectToProject reaches the project that the environment names, with Application Default Credentials.
func connectToProject(t *testing.T) testEnvironment {
	t.Helper()
	env := testEnvironment{
		project:       os.Getenv("BEAM_LIVE_PROJECT"),
		region:        cmp.Or(os.Getenv("BEAM_LIVE_REGION"), acctest.Region),
		bucket:        strings.Trim(strings.TrimPrefix(os.Getenv("BEAM_LIVE_BUCKET"), "gs://"), "/"),
		scriptFailure: func(string) {},
	}
	if env.project == "" || env.bucket == "" {
		t.Fatal("these tests run billed jobs on Dataflow: set BEAM_LIVE_PROJECT and BEAM_LIVE_BUCKET, as CONTRIBUTING.md says")
	}
	env.provider = fmt.Sprintf("provider \"beam\" {\nproject = %q\nregion = %q\n}\n", env.project, env.region)
	env.workerAttributes = fmt.Sprintf("service_account_email = %q\nsubnetwork = %q\nip_configuration = %q",
		os.Getenv("BEAM_LIVE_SERVICE_ACCOUNT"), os.Getenv("BEAM_LIVE_SUBNETWORK"), os.Getenv("BEAM_LIVE_IP_CONFIGURATION"))

	// The clients renew their token with this context, also for the sweep after the test.
	uncancelledCtx := context.WithoutCancel(t.Context())
	err := os.Setenv(credentialsVariable, credentialsFile) //nolint:usetesting // t.Setenv forbids parallel tests, and each sets the same value
	if err == nil {
		env.dataflow, err = dataflow.NewService(uncancelledCtx)
	}
	if err == nil {
		env.storage, err = storage.NewService(uncancelledCtx)
	}
	if err != nil {
		t.Fatal(err)
	}
	return env
}

// TestSweep removes what an interrupted run has left.
func TestSweep(t *testing.T) {
	if err := connect(t).sweep(t.Context(), commonPrefix); err != nil {
		t.Fatal(err)
	}
}
