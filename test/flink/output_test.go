//go:build flink && linux

package flink_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// keyCount is the number of keys in example.Counter.
const keyCount = 4

// record is one line of example.Counter's output.
type record struct {
	number, count, timeMillis int64
	release                   string
}

func readRecords(tb testing.TB, path string) (records []record) {
	tb.Helper()
	content, err := os.ReadFile(path)
	if !os.IsNotExist(err) {
		acctest.RequireNoError(tb, err)
	}
	for line := range strings.Lines(string(content)) {
		if !strings.HasSuffix(line, "\n") {
			break // the pipeline is writing this line
		}
		var r record
		_, err := fmt.Sscan(line, &r.number, &r.count, &r.release, &r.timeMillis)
		acctest.RequireNoError(tb, err)
		records = append(records, r)
	}
	return records
}

// checkRecords returns the first sign of a lost record, a duplicate or a state reset. Each key may
// rewind replayLimit times, as it does after a restore from a checkpoint, but never to its first number.
func checkRecords(records []record, replayLimit int) error {
	var lastCounts [keyCount]int64
	var replayCounts [keyCount]int
	for index, r := range records {
		key := r.number % keyCount
		switch {
		case r.count != r.number/keyCount+1:
			return fmt.Errorf("line %d: number %d has count %d, so the state is wrong", index+1, r.number, r.count)
		case r.count > lastCounts[key]+1:
			return fmt.Errorf("line %d: the records before number %d were lost", index+1, r.number)
		case r.count == 1 && lastCounts[key] > 0:
			return fmt.Errorf("line %d: the pipeline started with empty state", index+1)
		case r.count <= lastCounts[key]:
			if replayCounts[key]++; replayCounts[key] > replayLimit {
				return fmt.Errorf("line %d: number %d is a duplicate", index+1, r.number)
			}
		}
		lastCounts[key] = r.count
	}
	if key := slices.Index(lastCounts[:], 0); key >= 0 {
		return fmt.Errorf("key %d has no records", key)
	}
	return nil
}

func TestCheckRecords_DetectsEachDefect(t *testing.T) {
	for expected, next := range map[string]record{
		"the state is wrong": {number: 8, count: 1}, "were lost": {number: 12, count: 4},
		"empty state": {number: 0, count: 1}, "is a duplicate": {number: 4, count: 2}, "<nil>": {number: 8, count: 3},
	} {
		var records []record
		for number := range int64(2 * keyCount) {
			records = append(records, record{number: number, count: number/keyCount + 1})
		}
		if actual := fmt.Sprint(checkRecords(append(records, next), 0)); !strings.Contains(actual, expected) {
			t.Errorf("after %+v: actual %q, expected %q", next, actual, expected)
		}
	}
}
