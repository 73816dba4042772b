//go:build bench && linux

package bench_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/test/peers"
)

// The compared providers, by their names in -only.
const (
	beam   = "beam"
	google = "google"
	// limit is the provider in the directory noop.
	limit = "limit"
	// floor is terraform_data, which is built into the CLI.
	floor = "floor"
	// baseline is the executable that -baseline names.
	baseline = "baseline"
	// noPrefetch and noFastPath are this provider with one optimization switched off.
	noPrefetch, noFastPath = "no-prefetch", "no-fast-path"
)

const maxWorkers = 5

type planCase struct {
	name                    string
	jobs, unmanagedJobCount int
	// blockCount, if set, adds a measurement of the same jobs in that many resource blocks.
	blockCount int
	batch      bool
	providers  []string
}

var (
	allProviders = []string{beam, baseline, noPrefetch, noFastPath, limit, google, floor}
	planCases    = []planCase{
		{name: "1-job", jobs: 1, providers: allProviders},
		{name: "25-jobs", jobs: 25, providers: allProviders},
		{name: "200-jobs", jobs: 200, providers: allProviders},
		{name: "2000-jobs", jobs: 2000, blockCount: 20, providers: allProviders},
		{name: "25-among-150", jobs: 25, unmanagedJobCount: 150, providers: []string{beam, baseline, google}},
		{name: "25-among-1000", jobs: 25, unmanagedJobCount: 1000, providers: []string{beam, baseline, google}},
		// hashicorp/google plans to run a finished job again, so it has no empty plan to time.
		{name: "200-batch", jobs: 200, batch: true, providers: []string{beam, baseline, limit, floor}},
	}
)

func TestPlan_NoChanges(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 5)
	ratios := newTable(t, "Each provider's figures divided by this provider's",
		"Case", "Provider", "Wall", "CPU", "Provider CPU", "Peak memory", "Provider memory", "Calls", "Response bytes")
	costs := newCostTable(t, "A plan with no changes", repeats, "Case", "Provider")
	for _, c := range planCases {
		t.Run(c.name, func(t *testing.T) {
			c = c.withFlags(t)
			workspaces := map[string]workspace{}
			for _, provider := range c.providers {
				if source, ok := workspaces[beam]; ok && provider == limit {
					workspaces[limit] = source.clone(t)
				} else {
					workspaces[provider] = c.setUp(t, provider)
				}
			}
			if w, ok := workspaces[limit]; ok {
				w.installBuild(t, "noop", "-tags=bench")
			}
			for _, blockCount := range slices.Compact([]int{1, cmp.Or(c.blockCount, 1)}) {
				runs, label := c.measurePlans(t, workspaces, blockCount, repeats), c.formatLabel(blockCount)
				for _, provider := range c.providers {
					costs.addCosts(runs[provider], label, provider)
					if runs[beam] != nil && provider != beam && provider != floor {
						ratios.addRatios(runs[provider].median(), runs[beam].median(), label, provider)
					}
				}
			}
			if w, ok := workspaces[beam]; ok && !c.batch {
				w.expectDriftDetection(t)
			}
			keepIfRequested(t, slices.Collect(maps.Values(workspaces))...)
		})
	}
}

func (c planCase) withFlags(t *testing.T) planCase {
	if c.jobs = cmp.Or(*jobsFlag, c.jobs); c.blockCount > 0 && c.jobs%c.blockCount != 0 {
		t.Fatalf("-jobs must be a multiple of %d", c.blockCount)
	}
	if c.unmanagedJobCount > 0 {
		c.unmanagedJobCount = cmp.Or(*othersFlag, c.unmanagedJobCount)
	}
	c.providers = slices.DeleteFunc(slices.Clone(c.providers), func(provider string) bool {
		return provider == baseline && *baselineFlag == "" || *onlyFlag != "" && !slices.Contains(strings.Split(*onlyFlag, ","), provider)
	})
	if len(c.providers) == 0 {
		t.Skipf("none of %s is in this case", *onlyFlag)
	}
	return c
}

func (c planCase) formatLabel(blockCount int) string {
	switch {
	case c.batch:
		return formatCount(c.jobs, "finished batch job")
	case blockCount > 1:
		return fmt.Sprintf("%s in %d blocks", formatCount(c.jobs, "job"), blockCount)
	case c.unmanagedJobCount > 0:
		return fmt.Sprintf("%s among %d others", formatCount(c.jobs, "job"), c.unmanagedJobCount)
	}
	return formatCount(c.jobs, "job")
}

// measurePlans lays the jobs out in blockCount blocks, and lets the providers plan in turn.
func (c planCase) measurePlans(t *testing.T, workspaces map[string]workspace, blockCount, repeats int) map[string]series {
	t.Helper()
	for provider, w := range workspaces {
		w.Write(t, c.formatConfig(provider, w.service, 0, c.jobs/blockCount, blockCount))
		w.writeState(t, w.readState(t), blockCount)
	}
	runs := map[string]series{}
	for range repeats {
		for _, provider := range c.providers {
			runs[provider] = append(runs[provider], workspaces[provider].measureEmptyPlan(t))
		}
	}
	return runs
}

// setUp creates the state for provider with real applies. It merges the states of several, since the time of one
// apply is quadratic in its resources.
func (c planCase) setUp(t *testing.T, provider string) workspace {
	t.Helper()
	w := newWorkspace(t, peers.GoogleMirror(t))
	w.service.launchUnmanagedJobs(t, c.unmanagedJobCount, acctest.ClassicStreaming)
	w.Write(t, c.formatConfig(provider, w.service, 0, c.jobs, 1))
	switch provider {
	case baseline:
		w.installExecutable(t, *baselineFlag)
	case noPrefetch:
		w.installBuild(t, acctest.GetRepositoryRoot(), formatOffSwitch("backend/dataflow.prefetchSwitch"))
	case noFastPath:
		w.installBuild(t, acctest.GetRepositoryRoot(), formatOffSwitch("resources.fastPathSwitch"))
	case google, floor:
		// The other measurements must not include the cost of loading this provider.
		w.remove(t, "providers.tf")
		w.remove(t, ".terraform.lock.hcl")
		w.Run(t, "init")
	}
	const jobsPerApply = 100
	var merged stateFile
	for firstIndex := 0; firstIndex < c.jobs; firstIndex += jobsPerApply {
		w.removeState(t)
		w.Write(t, c.formatConfig(provider, w.service, firstIndex, min(jobsPerApply, c.jobs-firstIndex), 1))
		w.Run(t, "apply", "-auto-approve", fmt.Sprint("-parallelism=", jobsPerApply))
		state := w.readState(t)
		state.Resources = append(merged.Resources, state.Resources...)
		merged = state
	}
	w.writeState(t, merged, 1)
	switch {
	case provider == floor:
	case c.batch:
		w.service.expectJobs(t, c.jobs, "done", hasState("DONE"))
	default:
		w.service.expectJobs(t, c.jobs+c.unmanagedJobCount, "running", hasState("RUNNING"))
	}
	return w
}

// formatConfig returns blockCount blocks of jobsPerBlock jobs, whose names are numbered from firstIndex.
func (c planCase) formatConfig(provider string, s *service, firstIndex, jobsPerBlock, blockCount int) string {
	template, mode := acctest.ClassicStreaming, "enable_streaming_engine = true"
	if c.batch {
		template, mode = acctest.ClassicBatch, `wait_until = "done"`
	}
	providerBlock, resourceType, tempAttribute := s.Provider(), classic.resource, "temp_location"
	if provider == google {
		providerBlock, resourceType, tempAttribute = peers.GoogleProvider(s.URL), "google_dataflow_job", "temp_gcs_location"
	}
	blocks := joinLines(blockCount, func(i int) string {
		label, count := formatBlockLabel(i), fmt.Sprint("count = ", jobsPerBlock)
		name := fmt.Sprintf(`"job-${%d + count.index}"`, firstIndex+i*jobsPerBlock)
		if provider == floor {
			return acctest.FormatBlock("resource", "terraform_data", label, count, "input = "+name)
		}
		return acctest.FormatBlock("resource", resourceType, label, count, "name = "+name, fmt.Sprintf("template_gcs_path = %q", template),
			fmt.Sprint("max_workers = ", maxWorkers), tempAttribute+` = "gs://example-bucket/tmp"`, mode)
	})
	if provider == floor {
		return blocks
	}
	return providerBlock + blocks
}

// expectDriftDetection fails the test unless a plan, at the measured latency, detects that the newest job was scaled externally.
func (w workspace) expectDriftDetection(t *testing.T) {
	t.Helper()
	jobs := w.service.ListActiveJobs()
	id := jobs[len(jobs)-1].ID
	w.service.ScaleJob(id, maxWorkers+1)
	defer w.service.ScaleJob(id, maxWorkers)
	w.measure(t, "Plan: 0 to add, 1 to change, 0 to destroy.", "plan")
}

// formatOffSwitch returns the build flag that sets a variable under internal/ to "off".
func formatOffSwitch(variable string) string {
	return "-ldflags=-s -w -X terraform.local/terraform-provider-beam/internal/" + variable + "=off"
}
