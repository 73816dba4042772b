package live_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// connect returns the environment of a test: the simulator, or a real project with the build tag live.
var connect = func(t *testing.T) testEnvironment {
	t.Helper()
	env, _ := startSimulator(t)
	return env
}

// startSimulator starts a simulator with substitutes for Google's templates.
func startSimulator(t *testing.T) (testEnvironment, *acctest.Service) {
	t.Helper()
	sim := acctest.NewService(t, simulator.Config{Objects: os.DirFS(filepath.Join(acctest.GetRepositoryRoot(), "examples", "templates"))})
	jobs, jobsErr := dataflow.NewService(t.Context(), option.WithEndpoint(sim.URL), option.WithoutAuthentication())
	objects, objectsErr := storage.NewService(t.Context(), option.WithEndpoint(sim.URL+"/storage/v1/"), option.WithoutAuthentication())
	if err := errors.Join(jobsErr, objectsErr); err != nil {
		t.Fatal(err)
	}
	return testEnvironment{
		project: acctest.Project, region: acctest.Region, bucket: "scratch", provider: sim.Provider(), dataflow: jobs, storage: objects,
		// As on a project with none of the optional settings.
		workerAttributes: "service_account_email = \"\"\nsubnetwork = \"\"\nip_configuration = \"\"",
		scriptFailure:    func(message string) { sim.AddScript(simulator.Script{FailRun: message}) },
	}, sim
}

func TestSweep_RemovesOnlyMatchingPrefix(t *testing.T) {
	t.Parallel()
	env, sim := startSimulator(t)
	for _, name := range []string{commonPrefix + "one", "orders", commonPrefix + "two"} {
		sim.PutObject("gs://"+env.bucket+"/"+name+"/output", []byte("text"))
		if _, err := sim.LaunchExternalJob(simulator.ExternalLaunch{Project: env.project, Region: env.region, Name: name}); err != nil {
			t.Fatal(err)
		}
	}

	if err := env.sweep(t.Context(), commonPrefix); err != nil {
		t.Fatal(err)
	}

	if active := sim.ListActiveJobs(); len(active) != 1 || active[0].Name != "orders" {
		t.Errorf("expected only orders active, actual %+v", active)
	}
	objects, err := env.storage.Objects.List(env.bucket).Do()
	if err != nil || len(objects.Items) != 1 || objects.Items[0].Name != "orders/output" {
		t.Errorf("expected only orders/output left, actual %+v, %v", objects, err)
	}
}
