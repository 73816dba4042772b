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

func TestFindUnknownKeys(t *testing.T) {
	schemas, err := provider.NewServer("test", nil).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	type files = map[string]string
	const manifestPath, manifest = ".terraform/modules/modules.json", `{"Modules":[{"Key":"","Dir":"."},{"Key":"m","Dir":"m"},{"Key":"n","Dir":"m"}]}`
	const jobs = "locals {\njobs = { a = { name = 1, rollout = {} }\nb = { rollout = { stratgy = 1 } } }\n}"
	const flexOnly = "{ a = { launcher_network_tags = 1 } }"
	misspelled := formatJob(`health_check = { stablefor = "5m" }`)
	// expected is a substring of the only error, or "" for no error.
	for name, test := range map[string]struct {
		files    files
		expected string
	}{
		"misspelling":         {files{"a.tf": misspelled}, `a.tf:2: health_check of beam_dataflow_job.a has no member "stablefor". Did you mean "stable_for"?`},
		"top-level":           {files{"a.tf": formatJob(`service_options = { max_workers = 1 }`)}, "top-level attribute"},
		"other group":         {files{"a.tf": formatJob(`rollout = { "stable_for" = 1 }`)}, "health_check.stable_for?"},
		"nested object":       {files{"a.tf": formatJob(`service_options = { worker_accelerator = { cuont = 1 } }`)}, "service_options.worker_accelerator of"},
		"for":                 {files{"a.tf": formatJob(`autoscaling_schedules = concat([for x in y : { zzz = x }])`)}, "Its members are"},
		"functions":           {files{"a.tf": formatJob(`rollout = (x ? null : merge(y, try({ stratgy = 1 })))`)}, `"strategy"?`},
		"provider":            {files{"a.tofu": `provider "beam" { default_options = { service_acount_email = 1 } }`}, `"service_account_email"?`},
		"data source":         {files{"a.tf": `data "beam_template_launch" "a" { service_options = { zzz = 1 } }`}, "data.beam_template_launch.a"},
		"action":              {files{"a.tf": "action \"beam_run_template\" \"a\" {\nconfig { service_options = { zzz = 1 } }\n}"}, "action.beam_run_template.a"},
		"cyclic local":        {files{"a.tf": formatJob(`rollout = local.a`), "b.tf": `locals { a = merge(local.a, { zzz = 1 }) }`}, "b.tf:1"},
		"variable type":       {files{"a.tf": formatJob(`rollout = var.a`), "b.tf": `variable "a" { type = object({ zzz = string }) }`}, "b.tf:1"},
		"module argument":     {files{manifestPath: manifest, "m/a.tf": formatJob(`rollout = var.a`), "b.tf": `module "m" { a = { zzz = 1 } }`}, "b.tf:1"},
		"two calls":           {files{manifestPath: manifest, "m/a.tf": misspelled, "b.tf": "module \"m\" {}\nmodule \"n\" {}"}, "a.tf:2"},
		"stale module":        {files{manifestPath: manifest, "m/a.tf": misspelled}, ""},
		"valid keys":          {files{"a.tf": formatJob("rollout = { strategy = { x = 1 }, (var.key) = 1 }\nlabels = { x = 1 }")}, ""},
		"other function":      {files{"a.tf": formatJob(`rollout = one(values({ x = {} }))`)}, ""},
		"lookup":              {files{"a.tf": formatJob(`rollout = lookup({ x = { zzz = 1 }, y = { other = 1 } }, "x", null)`)}, `"zzz"`},
		"lookup default":      {files{"a.tf": formatJob(`rollout = lookup(y, "x", { zzz = 1 })`)}, `"zzz"`},
		"attribute":           {files{"a.tf": formatJob(`rollout = local.a.x`), "b.tf": `locals { a = { x = { zzz = 1 }, y = { other = 1 } } }`}, `"zzz"`},
		"tuple index":         {files{"a.tf": formatJob(`rollout = local.a[1]`), "b.tf": `locals { a = [{ other = 1 }, { zzz = 1 }] }`}, `"zzz"`},
		"computed index":      {files{"a.tf": formatJob(`rollout = local.jobs[var.name].rollout`), "b.tf": jobs}, `b.tf:3: rollout of`},
		"each.value":          {files{"a.tf": formatJob("for_each = local.jobs\nrollout = try(each.value.rollout, null)"), "b.tf": jobs}, "b.tf:3"},
		"for_each with for":   {files{"a.tf": formatJob("for_each = { for k, v in local.jobs : k => v if v.enabled }\nrollout = each.value.rollout"), "b.tf": jobs}, "b.tf:3"},
		"merged element":      {files{"a.tf": formatJob(`rollout = merge(local.jobs.b, { name = 1 }).rollout`), "b.tf": jobs}, "b.tf:3"},
		"overridden element":  {files{"a.tf": formatJob(`rollout = merge(local.jobs.b, { rollout = {} }).rollout`), "b.tf": jobs}, ""},
		"shadowed local":      {files{"a.tf": formatJob(`autoscaling_schedules = [for local in y : local.jobs]`), "b.tf": jobs}, ""},
		"element type":        {files{"a.tf": formatJob("for_each = var.a\nrollout = each.value.x"), "b.tf": `variable "a" { type = map(object({ y = string, x = optional(object({ zzz = string })) })) }`}, `"zzz"`},
		"module for_each":     {files{manifestPath: manifest, "m/a.tf": formatJob(`rollout = var.a`), "a.tf": "module \"m\" {\nfor_each = local.jobs\na = each.value.rollout\n}", "b.tf": jobs}, "b.tf:3"},
		"growing cycle":       {files{"a.tf": formatJob(`rollout = local.a`), "b.tf": `locals { a = merge(local.a.x, local.a.y) }`}, ""},
		"expanded list":       {files{"a.tf": formatJob(`rollout = merge([{ strategy = 1 }, { zzz = 1 }]...)`)}, `"zzz"`},
		"variable file":       {files{"a.tf": formatJob(`rollout = var.a`), "terraform.tfvars": `a = { zzz = 1 }`}, "terraform.tfvars:1"},
		"later variable file": {files{"a.tf": formatJob(`rollout = var.a`), "terraform.tfvars": `a = { zzz = 1 }`, "a.auto.tfvars": `a = {}`, "b.tfvars": `a = { zzz = 1 }`}, ""},
		"member elsewhere":    {files{"a.tf": formatJob("for_each = " + flexOnly + "\nservice_options = each.value")}, "but not here"},
		"filtered element":    {files{"a.tf": formatJob("for_each = { for k, v in " + flexOnly + " : k => v if x }\nservice_options = each.value")}, ""},
		"provider alias":      {files{"a.tf": "provider \"beam\" {\nalias = \"a\"\ndefault_options = { zzz = 1 }\n}\nprovider \"beam\" { default_options = {} }"}, "provider.beam.a"},
		"aliased resource":    {files{"a.tf": formatJob("provider = beam.a\nrollout = { zzz = 1 }")}, `"zzz"`},
		"renamed provider":    {files{"a.tf": formatJob("provider = p.a\nrollout = { zzz = 1 }") + "terraform {\nrequired_providers { p = { source = \"a/beam\" } }\n}"}, `"zzz"`},
		"ignored files":       {files{".a.tf": misspelled, "a.tf~": misspelled, "b.tf": misspelled, "b.tofu": "", "c.tf": misspelled + "{"}, ""},
		"oversized file":      {files{"a.tf": misspelled + strings.Repeat(" ", 4<<20)}, ""},
		"override":            {files{"z.tf": misspelled, "override.tf": formatJob(`health_check = {}`)}, ""},
		"other provider":      {files{"a.tf": misspelled + "terraform {\nrequired_providers { beam = { source = \"a/b\" } }\n}"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, content := range test.files {
				if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var details []string
			for _, diagnostic := range sourcecheck.FindUnknownKeys(".terraform", schemas) {
				details = append(details, diagnostic.Detail)
			}
			if len(details) != min(1, len(test.expected)) || !strings.Contains(strings.Join(details, ""), test.expected) {
				t.Errorf("errors = %q, expected %q", details, test.expected)
			}
		})
	}
}
