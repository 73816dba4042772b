package flink

import "testing"

func TestIsCounterID_MatchesWholeNames(t *testing.T) {
	for _, c := range []struct {
		id, name string
		expected bool
	}{
		{"Count/ParMultiDo(Count).example_Counter_records", "records", true},
		{"Count.example_Counter_records", "example.Counter.records", true},
		{"Count.example_Counter_records_ok", "records ok", true},
		{"Count.__main___CountFn_records", "records", true},
		{"Count.orders_records", "records", true},
		{"Count.com_example_records", "com.example.records", true},
		{"Count.example_Counter_failed_records", "records", false},
		{"Count.orders_failed_records", "records", false},
		{"Count.example_Counter_badrecords", "records", false},
	} {
		if actual := isCounterID(c.id, c.name); actual != c.expected {
			t.Errorf("isCounterID(%q, %q): actual %t, expected %t", c.id, c.name, actual, c.expected)
		}
	}
}
