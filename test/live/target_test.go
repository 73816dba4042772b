// Package live_test holds the core acceptance tests. With the build tag live they run on a real
// project, and without it on the simulator.
package live_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"
	storage "google.golang.org/api/storage/v1"
)

// commonPrefix starts the name of every job and object that these tests make.
const commonPrefix = "tf-beam-test-"

// testEnvironment is the project in which one test runs. Assertions read it through Google's clients, not the
// provider.
type testEnvironment struct {
	project, region, bucket string
	// provider is the provider block. workerAttributes are added to every job.
	provider, workerAttributes string
	dataflow                   *dataflow.Service
	storage                    *storage.Service
	// name is the test's job name and its directory in the bucket.
	name string
	// scriptFailure makes the simulator's next job fail with message. On a real project it does nothing.
	scriptFailure func(message string)
}

// newTestEnvironment returns an environment whose jobs and objects are removed when the test ends.
func newTestEnvironment(t *testing.T) testEnvironment {
	t.Helper()
	env := connect(t)
	var suffix [4]byte
	_, _ = rand.Read(suffix[:]) // it never fails
	env.name = fmt.Sprintf("%s%x", commonPrefix, suffix)
	t.Logf("the job is %s in %s/%s", env.name, env.project, env.region)
	t.Cleanup(func() {
		if err := env.sweep(context.WithoutCancel(t.Context()), env.name); err != nil {
			t.Errorf("%s may still be running: %v", env.name, err)
		}
	})
	return env
}

func (env testEnvironment) getDirectory() string { return "gs://" + env.bucket + "/" + env.name }

func (env testEnvironment) getGoogleTemplatePath(name string) string {
	return "gs://dataflow-templates-" + env.region + "/latest/" + name
}

// expectState fails the test unless the service shows the job in the state.
func (env testEnvironment) expectState(t *testing.T, id, state string) {
	t.Helper()
	if actual := env.getJob(t, id).CurrentState; actual != state {
		t.Errorf("job %s is in %s, expected %s", id, actual, state)
	}
}

func (env testEnvironment) getJob(t *testing.T, id string) *dataflow.Job {
	t.Helper()
	job, err := env.dataflow.Projects.Locations.Jobs.Get(env.project, env.region, id).Context(t.Context()).Do()
	if err != nil {
		t.Fatal(err)
	}
	return job
}
