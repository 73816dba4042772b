package adoption_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	classic = "beam_dataflow_job"
	flex    = "beam_flex_template_job"

	generatedFile      = "generated.tf"
	generateConfigFlag = "-generate-config-out=" + generatedFile
)

func TestMain(m *testing.M) { acctest.Main(m) }

// launchExternalJob launches a job without Terraform, by default from the classic streaming template.
func launchExternalJob(t *testing.T, sim *acctest.Service, job simulator.ExternalLaunch) string {
	t.Helper()
	job.Template = cmp.Or(job.Template, acctest.ClassicStreaming)
	return sim.StartExternalJob(t, job)
}

func formatImportBlock(resourceType, label, id string) string {
	return fmt.Sprintf("import {\n  to = %s.%s\n  id = %q\n}\n", resourceType, label, id)
}

func assertJobState(t *testing.T, sim *acctest.Service, id, expected string) {
	t.Helper()
	if job, _ := sim.Job(id); job.State != "JOB_STATE_"+expected {
		t.Errorf("job %s is in %s, expected %s", job.Name, job.State, expected)
	}
}

func assertNotContains(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if strings.Contains(acctest.CollapseWhitespace(text), substring) {
			t.Errorf("%q must not occur in:\n%s", substring, text)
		}
	}
}

// collectDiagnostics runs a command that may fail, and returns its diagnostics as "SEVERITY: SUMMARY: DETAIL",
// by block label.
func collectDiagnostics(t *testing.T, f *acctest.CLIFixture, args ...string) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	for _, d := range f.RunJSON(t, nil, args[0], args[1:]...).Diagnostics {
		label := d.Address[strings.LastIndex(d.Address, ".")+1:]
		found[label] = append(found[label], fmt.Sprintf("%s: %s: %s", d.Severity, d.Summary, d.Detail))
	}
	return found
}

// assertDiagnostics expects exactly one diagnostic for each label in expected, containing all its substrings,
// and none for other labels.
func assertDiagnostics(t *testing.T, actual, expected map[string][]string) {
	t.Helper()
	for label, substrings := range expected {
		if len(actual[label]) != 1 {
			t.Errorf("%s: actual %q, expected one diagnostic with %q", label, actual[label], substrings)
			continue
		}
		acctest.AssertContains(t, actual[label][0], substrings...)
	}
	for label, found := range actual {
		if expected[label] == nil {
			t.Errorf("%s: unexpected %q", label, found)
		}
	}
}
