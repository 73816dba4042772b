package adoption_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	googleClassic = "google_dataflow_job"
	googleFlex    = "google_dataflow_flex_template_job"
	googleAddress = "terraform.local/hashicorp/google"

	// fixtureOptions are what the configuration behind each fixture in testdata sets.
	fixtureOptions = `parameters = { topic = "orders", filter = null }` + "\n" + `labels = { team = "data" }`
	classicOptions = fixtureOptions + "\nmax_workers = 5\nmachine_type = \"\"\n" + `temp_location = "gs://example-bucket/tmp"`
)

// migration is a state file in the format of hashicorp/google, and the configuration that moves its resources.
type migration struct {
	sim       *acctest.Service
	resources []any
	config    string
}

func newMigration(t *testing.T) *migration {
	t.Parallel()
	return &migration{sim: acctest.NewService(t, simulator.Config{})}
}

// addJob launches job, adds it to state with the attributes of fixture overridden by changes, and adds a
// resource block and a moved block for it.
func (m *migration) addJob(
	t *testing.T, job simulator.ExternalLaunch, fixture string, changes map[string]any, resourceType, lines string,
) string {
	t.Helper()
	sourceType, template := googleClassic, acctest.ClassicStreaming
	if strings.HasPrefix(fixture, "flex") {
		sourceType, template = googleFlex, acctest.FlexStreaming
	}
	if job.Template == "" {
		job.Template = template
	}
	job.Parameters, job.Labels, job.MaxWorkers = map[string]string{"topic": "orders"}, map[string]string{"team": "data"}, 5
	id := launchExternalJob(t, m.sim, job)
	attributes := map[string]any{"id": id, "job_id": id, "name": job.Name}
	if err := json.Unmarshal([]byte(acctest.ReadFile(t, "testdata", fixture+".json")), &attributes); err != nil {
		t.Fatal(err)
	}
	maps.Copy(attributes, changes)
	_, version, _ := strings.Cut(fixture, "-v")
	m.resources = append(m.resources, map[string]any{
		"mode": "managed", "type": sourceType, "name": job.Name, "provider": fmt.Sprintf("provider[%q]", googleAddress),
		"instances": []any{map[string]any{"schema_version": json.Number(version), "attributes": attributes}},
	})
	m.config += acctest.FormatTemplateJob(resourceType, job.Name, job.Template, lines) +
		fmt.Sprintf("moved {\n  from = %s.%s\n  to = %s.%[2]s\n}\n", sourceType, job.Name, resourceType)
	return id
}

// newWorkspace writes the state and the configuration. The CLI requires the source provider to be installed
// but never calls it, so this provider's binary is installed under its address.
func (m *migration) newWorkspace(t *testing.T) acctest.Workspace {
	t.Helper()
	mirror := t.TempDir()
	directory := filepath.Join(mirror, googleAddress, "7.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	built, _ := filepath.Glob(filepath.Join(acctest.BuildMirror(t), "*/*/*/*/*/*"))
	if err := os.MkdirAll(directory, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(built[0], filepath.Join(directory, "terraform-provider-google"+filepath.Ext(built[0]))); err != nil {
		t.Fatal(err)
	}
	w := acctest.NewWorkspace(t, mirror)
	state, err := json.Marshal(map[string]any{"version": 4, "terraform_version": "1.5.7", "serial": 1, "resources": m.resources})
	if err != nil {
		t.Fatal(err)
	}
	acctest.WriteFile(t, filepath.Join(w.Dir, acctest.StateFileName), string(state))
	w.Write(t, m.sim.Provider()+m.config)
	w.Run(t, "init")
	return w
}

func (m *migration) apply(t *testing.T, w acctest.Workspace) string {
	t.Helper()
	return w.Apply(t, m.sim.Provider()+m.config)
}

func TestMove_ClassicJobsKeepRunning(t *testing.T) {
	m := newMigration(t)
	m.addJob(t, simulator.ExternalLaunch{Name: "v1"}, "classic-v1", nil, classic, classicOptions+"\ntimeouts {\nupdate = \"20m\"\n}")
	m.addJob(t, simulator.ExternalLaunch{Name: "old_name"}, "classic-v0", nil, classic, classicOptions)
	m.addJob(t, simulator.ExternalLaunch{Name: "ignoring"}, "classic-v1", nil, classic,
		classicOptions+"\nlifecycle {\nignore_changes = [additional_experiments]\n}")
	const zone, link = "europe-west1-b", "https://www.googleapis.com/compute/v1/projects/example-project/regions/europe-west1"
	zonal := m.addJob(t, simulator.ExternalLaunch{Name: "zonal", Region: otherRegion}, "classic-v1", map[string]any{"zone": zone}, classic,
		classicOptions+"\nzone = \""+zone+`"`)
	m.addJob(t, simulator.ExternalLaunch{Name: "linked", Region: otherRegion}, "classic-v1", map[string]any{"region": link}, classic,
		classicOptions+"\nregion = \""+link+`"`)
	m.addJob(t, simulator.ExternalLaunch{Name: "replaced"}, "classic-v1", nil, classic, fixtureOptions)
	replacement := launchExternalJob(t, m.sim, simulator.ExternalLaunch{
		Name: "replaced", Update: true, Parameters: map[string]string{"topic": "orders"}, Labels: map[string]string{"team": "data"},
	})
	done := map[string]any{"template_gcs_path": acctest.ClassicBatch, "type": "JOB_TYPE_BATCH", "state": "JOB_STATE_DONE"}
	m.sim.PurgeJob(m.addJob(t, simulator.ExternalLaunch{Name: "forgotten", Template: acctest.ClassicBatch}, "classic-v1", done, classic,
		classicOptions))
	w := m.newWorkspace(t)

	output := m.apply(t, w)
	acctest.AssertContains(t, output, "0 added, 7 changed, 0 destroyed")
	assertNotContains(t, output, "Warning", "known after apply", "goog-")
	m.sim.ExpectWrites(t, 0)
	if actual := w.GetResource(t, classic+".zonal").AttributeValues; actual["job_id"] != zonal || actual["region"] != otherRegion {
		t.Errorf("state has job %v in %v, expected %s in %s", actual["job_id"], actual["region"], zonal, otherRegion)
	}
	if actual := w.GetResource(t, classic+".replaced").AttributeValues["job_id"]; actual != replacement {
		t.Errorf("state has job %v, expected its replacement %s", actual, replacement)
	}
}

func TestMove_FlexJobsKeepRunningAndThenDrain(t *testing.T) {
	m := newMigration(t)
	v1 := m.addJob(t, simulator.ExternalLaunch{Name: "v1"}, "flex-v1", nil, flex, fixtureOptions)
	v0 := m.addJob(t, simulator.ExternalLaunch{Name: "v0"}, "flex-v0", nil, flex, fixtureOptions+"\non_delete = \"cancel\"")
	m.addJob(t, simulator.ExternalLaunch{Name: "twice"}, "flex-v1",
		map[string]any{"parameters": map[string]any{"topic": "orders", "maxNumWorkers": "5"}},
		flex, formatParameters(`topic = "orders"`, "maxNumWorkers = 5"))
	w := m.newWorkspace(t)

	output := m.apply(t, w)
	acctest.AssertContains(t, output, "0 added, 3 changed, 0 destroyed", `on_delete = "cancel" -> "drain"`)
	assertNotContains(t, output, "Warning", "known after apply")
	m.sim.ExpectWrites(t, 0)

	w.Run(t, "destroy", "-auto-approve")
	assertJobState(t, m.sim, v1, "DRAINED")
	assertJobState(t, m.sim, v0, "CANCELLED")
}

// test/peers has the real provider, which lacks this resource.
func TestMove_FlexConfigurationWithEveryGoogleAttributeWorks(t *testing.T) {
	attributes := map[string]any{
		"project": acctest.Project, "region": acctest.Region, "max_workers": 5, "num_workers": 2, "enable_streaming_engine": true,
		"network": "projects/example-project/global/networks/data", "subnetwork": "regions/us-central1/subnetworks/pipelines",
		"machine_type": "n2-standard-2", "launcher_machine_type": "e2-standard-2", "ip_configuration": "WORKER_IP_PRIVATE",
		"service_account_email": "etl@example-project.iam.gserviceaccount.com", "sdk_container_image": "registry.example/workers:1",
		"kms_key_name":  "projects/example-project/locations/us-central1/keyRings/pipelines/cryptoKeys/orders",
		"temp_location": "gs://example-bucket/tmp", "staging_location": "gs://example-bucket/staged", "autoscaling_algorithm": "THROUGHPUT_BASED",
		"additional_experiments": []string{"use_sdf_read"}, "additional_pipeline_options": []string{"numberOfWorkerHarnessThreads=4"},
		"parameters": map[string]any{"topic": "orders"}, "labels": map[string]any{"team": "data"},
		"transform_name_mapping": map[string]any{"a": "b"},
		"on_delete":              "cancel", "skip_wait_on_job_termination": true, "deletion_policy": "DELETE",
	}
	var lines string
	for name, value := range attributes {
		literal, _ := json.Marshal(value)
		lines += fmt.Sprintf("%s = %s\n", name, literal)
	}
	m := newMigration(t)
	m.addJob(t, simulator.ExternalLaunch{Name: "moved"}, "flex-v1", attributes, flex, lines)
	m.config += acctest.FormatTemplateJob(flex, "new", acctest.FlexStreaming, lines)

	output := m.apply(t, m.newWorkspace(t))
	acctest.AssertContains(t, output, "1 added, 1 changed, 0 destroyed")
	assertNotContains(t, output, "Warning")
	m.sim.ExpectWrites(t, 1)
}

func TestMove_WithAChangeUpdatesTheJob(t *testing.T) {
	for _, refresh := range []string{"-refresh=true", "-refresh=false"} {
		t.Run(refresh, func(t *testing.T) {
			m := newMigration(t)
			id := m.addJob(t, simulator.ExternalLaunch{Name: "changed"}, "classic-v1", nil, classic, formatParameters(`topic = "refunds"`))
			m.addJob(t, simulator.ExternalLaunch{Name: "same"}, "classic-v1", nil, classic, classicOptions)
			w := m.newWorkspace(t)
			w.Run(t, "apply", "-auto-approve", refresh)
			w.ExpectEmptyPlan(t)
			assertJobState(t, m.sim, id, "UPDATED")
			m.sim.ExpectWrites(t, 1)
		})
	}
}

func TestMove_JobThatCannotBeFoundIsAnError(t *testing.T) {
	m := newMigration(t)
	m.addJob(t, simulator.ExternalLaunch{Name: "far", Region: otherRegion}, "classic-v1", nil, classic, classicOptions)
	w := m.newWorkspace(t)
	acctest.AssertContains(t, w.RunExpectingError(t, "apply", "-auto-approve"), "not in project example-project, region us-central1",
		"give the beam provider the same region")

	// The fix that the error message suggests succeeds.
	w.Apply(t, m.sim.Provider(`region = "europe-west1"`)+m.config)
	m.sim.ExpectWrites(t, 0)
}

func TestMove_WrongResourceTypeErrorNamesExpectedType(t *testing.T) {
	m := newMigration(t)
	m.addJob(t, simulator.ExternalLaunch{Name: "clicks"}, "flex-v1", nil, classic, "")
	acctest.AssertContains(t, m.newWorkspace(t).RunExpectingError(t, "plan"), "Move it to a beam_flex_template_job.")
}
