//go:build bench && linux

package bench_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

type table struct{ rows [][]string }

// newTable returns a table that is printed when the test ends, if it has rows by then.
func newTable(t *testing.T, title string, header ...string) *table {
	result := new(table)
	t.Cleanup(func() {
		if len(result.rows) == 0 {
			return
		}
		fmt.Printf("### %s\n\n", title)
		for _, row := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, result.rows...) {
			fmt.Printf("| %s |\n", strings.Join(row, " | "))
		}
		fmt.Println()
	})
	return result
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// newCostTable returns a table of rows that are some labels and then a series' costs.
func newCostTable(t *testing.T, title string, repeats int, labels ...string) *table {
	return newTable(t, formatTitle(title, repeats),
		append(labels, "Wall", "Wall range", "CPU", "Provider CPU", "Peak memory", "Provider memory", "Calls", "Response bytes")...)
}

func (t *table) addCosts(runs series, labels ...string) {
	m, walls := runs.median(), sortMetric(runs, func(s sample) time.Duration { return s.wall })
	t.add(append(labels,
		formatSeconds(m.wall), fmt.Sprintf("%.2f to %.2f", walls[0].Seconds(), walls[len(walls)-1].Seconds()), formatSeconds(m.cpu),
		formatSeconds(m.providerCPU),
		formatMegabytes(m.peak), formatMegabytes(m.providerPeak), strconv.Itoa(m.calls), strconv.Itoa(m.responseBytes))...)
}

// addRatios adds a row with each metric of a divided by that of b.
func (t *table) addRatios(a, b sample, labels ...string) {
	t.add(append(labels, formatRatio(a.wall, b.wall), formatRatio(a.cpu, b.cpu), formatRatio(a.providerCPU, b.providerCPU),
		formatRatio(a.peak, b.peak),
		formatRatio(a.providerPeak, b.providerPeak), formatRatio(a.calls, b.calls), formatRatio(a.responseBytes, b.responseBytes))...)
}

// addSteps repeats a sequence of commands, and adds a row for each step that it records.
func (t *table) addSteps(repeats int, labels []string, sequence func(record func(step string, run sample))) {
	var steps []string
	runs := map[string]series{}
	for range repeats {
		sequence(func(step string, run sample) {
			if runs[step] == nil {
				steps = append(steps, step)
			}
			runs[step] = append(runs[step], run)
		})
	}
	for _, step := range steps {
		t.addCosts(runs[step], slices.Concat(labels, []string{step})...)
	}
}

func formatTitle(title string, repeats int) string {
	return fmt.Sprintf("%s (%v a call, median of %d)", title, *latencyFlag, repeats)
}

// series is the runs of one command.
type series []sample

// median returns the median of each metric separately.
func (runs series) median() (m sample) {
	m.wall = median(runs, func(s sample) time.Duration { return s.wall })
	m.cpu = median(runs, func(s sample) time.Duration { return s.cpu })
	m.providerCPU = median(runs, func(s sample) time.Duration { return s.providerCPU })
	m.peak = median(runs, func(s sample) int { return s.peak })
	m.providerPeak = median(runs, func(s sample) int { return s.providerPeak })
	m.calls = median(runs, func(s sample) int { return s.calls })
	m.responseBytes = median(runs, func(s sample) int { return s.responseBytes })
	return m
}

type number interface{ ~int | ~int64 }

func sortMetric[Run any, N number](runs []Run, getMetric func(Run) N) []N {
	values := make([]N, len(runs))
	for i, run := range runs {
		values[i] = getMetric(run)
	}
	slices.Sort(values)
	return values
}

func median[Run any, N number](runs []Run, getMetric func(Run) N) N {
	values := sortMetric(runs, getMetric)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func formatRatio[N number](a, b N) string {
	if b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", float64(a)/float64(b))
}

func formatSeconds(duration time.Duration) string { return fmt.Sprintf("%.2f s", duration.Seconds()) }

func formatMegabytes(bytes int) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func formatCount(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
