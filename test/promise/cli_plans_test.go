//go:build unix

package promise_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestCLI_TaintedCreationKeepsJob(t *testing.T) {
	f := setUpCLITest(t)
	var jobs []cliJob
	var blocks string
	for name, line := range map[string]string{
		"default": "", "prevent": `deletion_policy = "PREVENT"`, "deposed": "lifecycle { create_before_destroy = true }",
	} {
		jobs, blocks = append(jobs, newCLIJobs(name, false)...), blocks+formatBlocks(newCLIJobs(name, false), line)
	}
	f.Sim.AddScript(simulator.Script{HoldStart: true})
	f.Write(t, blocks)
	// The second failure leaves a deposed object beside a tainted one.
	for range 2 {
		f.Sim.ClearFaults()
		f.Sim.AddScript(simulator.Script{HoldStart: true})
		firstCallIndex, waiting := len(f.Sim.Calls()), slices.Clone(jobs)
		result := f.RunJSON(t, &acctest.Watcher{ListPending: func() (names []string) {
			calls := f.Sim.Calls()[firstCallIndex:]
			waiting = slices.DeleteFunc(waiting, func(job cliJob) bool {
				if countReads(calls, job.name) < 10 {
					names = append(names, job.name)
					return false
				}
				f.Sim.InjectFault(simulator.Fault{Op: simulator.OpGet, JobName: job.name, Status: http.StatusUnauthorized})
				return true
			})
			return names
		}}, "apply", "-auto-approve")
		for _, job := range jobs {
			acctest.AssertContains(t, formatErrors(result, job), "HTTP 401")
			acctest.AssertEqual(t, "status of "+job.name, f.ReadState(t)[job.address()].Status, "tainted")
		}
	}
	f.Sim.ClearFaults()
	f.Sim.ReleaseJob("")

	f.Apply(t, blocks)

	expectJobs(t, f, jobs, "*running")
	acctest.AssertEqual(t, "stop requests", f.Sim.CountCalls(simulator.OpStop), 0)
}

func countReads(calls []simulator.Call, jobName string) (readCount int) {
	for _, call := range calls {
		if call.Op == simulator.OpGet && call.JobName == jobName {
			readCount++
		}
	}
	return readCount
}

func TestCLI_RenameWithoutMovedFailsPlan(t *testing.T) {
	f := setUpCLITest(t)
	labelled, keyed := newCLIJobs("label", false), newCLIJobs("key", false)
	f.Apply(t, formatBlocks(labelled)+formatBlocks(keyed, `for_each = toset(["a"])`))
	renamed, moved := formatBlocks(keyed, `for_each = toset(["b"])`), ""
	for i, job := range labelled {
		renamed += strings.Replace(job.formatBlock(), job.name, "renamed", 1)
		moved += fmt.Sprintf("moved {\nfrom = %s\nto = %s.renamed\n}\n", job.address(), job.resourceType)
		moved += fmt.Sprintf("moved {\nfrom = %[1]s[\"a\"]\nto = %[1]s[\"b\"]\n}\n", keyed[i].address())
	}

	f.Write(t, renamed)
	for _, parallelism := range []string{"-parallelism=1", "-parallelism=10"} {
		result := f.RunJSON(t, nil, "apply", "-auto-approve", parallelism)
		for _, job := range slices.Concat(labelled, keyed) {
			acctest.AssertContains(t, formatErrors(result, job), "moved {")
		}
	}

	f.Apply(t, renamed+moved)
	f.Sim.ExpectJobs(t, slices.Repeat([]string{"RUNNING"}, 6)...)
}

func TestCLI_SavedPlanRejectsOverwrittenTemplate(t *testing.T) {
	f := setUpCLITest(t)
	putRevision := func(revision string) {
		for _, kind := range templateKinds {
			f.Sim.PutTemplate(kind.streaming, simulator.Template{Flex: kind.isFlex, Streaming: true, NoMetadata: true, Revision: revision})
		}
	}
	formatPinned := func(jobs []cliJob, line string) (blocks string) {
		for i, kind := range templateKinds {
			blocks += acctest.FormatBlock("data", "beam_template", jobs[i].name, fmt.Sprintf("gcs_path = %q", kind.streaming))
			blocks += jobs[i].formatBlock(line, fmt.Sprintf("triggers = { template = data.beam_template.%s.digest }", jobs[i].name))
		}
		return blocks
	}
	updated, replaced, created := newCLIJobs("update", false)[:2], newCLIJobs("replace", false)[:2], newCLIJobs("create", false)[:2]
	f.Apply(t, formatPinned(updated, "")+formatPinned(replaced, ""))
	putRevision("reviewed")
	changed := formatPinned(updated, "") + formatPinned(replaced, otherRegion) + formatPinned(created, "")
	f.Write(t, changed)
	f.Run(t, "plan", "-out=saved.tfplan")
	putRevision("unreviewed")

	result := f.RunJSON(t, nil, "apply", "saved.tfplan")

	for _, job := range slices.Concat(updated, replaced) {
		acctest.AssertContains(t, formatErrors(result, job), "changed after the plan was made")
	}
	// A creation has no state in which to carry the digest, so Terraform itself rejects the changed value.
	acctest.AssertContains(t, result.FormatErrors(), created[0].address(), created[1].address(), "template_digest")
	expectJobs(t, f, slices.Concat(updated, replaced), "*running")
	expectJobs(t, f, created, "")
	f.Apply(t, changed)
}
