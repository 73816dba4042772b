package sourcecheck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/provider"
	"terraform.local/terraform-provider-beam/internal/sourcecheck"
)

func formatJob(line string) string {
	return "resource \"beam_dataflow_job\" \"a\" {\n" + line + "\n}\n"
}

const (
	manifestPath = ".terraform/modules/modules.json"
	manifest     = `{"Modules":[{"Key":"","Dir":"."},{"Key":"m","Dir":"m"},{"Key":"n","Dir":"m"},{"Key":"m.a","Dir":"a"}]}`
)

type files = map[string]string

var misspelled = formatJob(`health_check = { stablefor = "5m" }`)

// findUnknownKeys returns the detail of each error in a configuration.
func findUnknownKeys(t *testing.T, sources files) (details []string) {
	t.Helper()
	schemas, err := provider.NewServer("test", nil).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for path, content := range sources {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, diagnostic := range sourcecheck.FindUnknownKeys(".terraform", schemas) {
		details = append(details, diagnostic.Detail)
	}
	return details
}

func formatRequirement(line string) string {
	return "terraform {\nrequired_providers { " + line + " }\n}"
}

func newJobFiles(line string, otherBlocks ...string) files {
	return files{"a.tf": formatJob(line), "b.tf": strings.Join(otherBlocks, "\n")}
}

func TestFindUnknownKeys_ReportsCertainKey(t *testing.T) {
	// expected is a substring of the only error.
	for name, test := range map[string]struct {
		files    files
		expected string
	}{
		"misspelling": {
			files{"a.tf": misspelled}, `a.tf:2: health_check of beam_dataflow_job.a has no member "stablefor". Did you mean "stable_for"?`,
		},
		"top-level":        {newJobFiles(`service_options = { max_workers = 1 }`), "top-level attribute"},
		"other group":      {newJobFiles(`rollout = { "stable_for" = 1 }`), "health_check.stable_for?"},
		"member elsewhere": {newJobFiles(`service_options = { launcher_network_tags = 1 }`), "but not here"},
		"nested object":    {newJobFiles(`service_options = { worker_accelerator = { cuont = 1 } }`), "service_options.worker_accelerator of"},
		"list":             {newJobFiles(`autoscaling_schedules = concat([{ zzz = x }], y)`), "Its members are"},
		"merge":            {newJobFiles(`rollout = (merge({ stratgy = 1 }, y))`), `"strategy"?`},
		"expanded list":    {newJobFiles(`rollout = merge([{ strategy = 1 }, { zzz = 1 }]...)`), `"zzz"`},
		"cyclic local":     {newJobFiles(`rollout = local.a`, `locals { a = merge(local.a, { zzz = 1 }) }`), "b.tf:1"},
		"for_each literal": {newJobFiles("for_each = var.a\nrollout = { zzz = each.value }"), `"zzz"`},
		"provider":         {files{"a.tofu": `provider "beam" { default_options = { service_acount_email = 1 } }`}, `"service_account_email"?`},
		"data source":      {files{"a.tf": `data "beam_template_launch" "a" { service_options = { zzz = 1 } }`}, "data.beam_template_launch.a"},
		"action": {
			files{"a.tf": "action \"beam_run_template\" \"a\" {\nconfig { service_options = { zzz = 1 } }\n}"}, "action.beam_run_template.a",
		},
		"two calls":     {files{manifestPath: manifest, "m/a.tf": misspelled, "b.tf": "module \"m\" {}\nmodule \"n\" {}"}, "a.tf:2"},
		"nested module": {files{manifestPath: manifest, "a/a.tf": misspelled, "m/a.tf": `module "a" {}`, "b.tf": `module "m" {}`}, "a.tf:2"},
		"provider alias": {
			files{"a.tf": "provider \"beam\" {\nalias = \"a\"\ndefault_options = { zzz = 1 }\n}\nprovider \"beam\" { default_options = {} }"},
			"provider.beam.a",
		},
		"aliased resource": {newJobFiles("provider = beam.a\nrollout = { zzz = 1 }"), `"zzz"`},
		"renamed provider": {newJobFiles("provider = p.a\nrollout = { zzz = 1 }", formatRequirement(`p = { source = "a/beam" }`)), `"zzz"`},
	} {
		t.Run(name, func(t *testing.T) {
			if actual := findUnknownKeys(t, test.files); len(actual) != 1 || !strings.Contains(actual[0], test.expected) {
				t.Errorf("errors = %q, expected one with %q", actual, test.expected)
			}
		})
	}
}

func TestFindUnknownKeys_IgnoresUncertainKey(t *testing.T) {
	const local = `locals { a = { enabled = false } }`
	for name, sources := range map[string]files{
		"valid keys":     newJobFiles("rollout = { strategy = { x = 1 }, (var.key) = 1 }\nlabels = { x = 1 }"),
		"other function": newJobFiles(`rollout = one(values({ x = {} }))`),
		"conditional":    newJobFiles(`rollout = local.a.enabled ? local.a : null`, local),
		"count":          newJobFiles("count = local.a.enabled ? 1 : 0\nrollout = local.a", local),
		"selection":      newJobFiles(`rollout = local.a.enabled`, local),
		"for":            newJobFiles(`autoscaling_schedules = [for local in y : local.a]`, local),
		"replaced value": newJobFiles(`service_options = merge({ worker_accelerator = { zzz = 1 } }, var.a)`),
		"growing cycle":  newJobFiles(`rollout = local.a`, `locals { a = merge(local.a.x, local.a.y) }`),
		"variable type":  newJobFiles(`rollout = var.a`, `variable "a" { type = object({ zzz = string }) }`),
		"variable file":  {"a.tf": formatJob(`rollout = var.a`), "terraform.tfvars": `a = { zzz = 1 }`},
		"stale module":   {manifestPath: manifest, "m/a.tf": misspelled},
		"stale parent":   {manifestPath: manifest, "a/a.tf": misspelled, "m/a.tf": `module "a" {}`},
		"ignored files":  {".a.tf": misspelled, "a.tf~": misspelled, "b.tf": misspelled, "b.tofu": "", "c.tf": misspelled + "{"},
		"oversized file": {"a.tf": misspelled + strings.Repeat(" ", 4<<20)},
		"override":       {"z.tf": misspelled, "override.tf": formatJob(`health_check = {}`)},
		"other provider": {"a.tf": misspelled + formatRequirement(`beam = { source = "a/b" }`)},
	} {
		t.Run(name, func(t *testing.T) {
			if actual := findUnknownKeys(t, sources); len(actual) > 0 {
				t.Errorf("errors = %q, expected none", actual)
			}
		})
	}
}
