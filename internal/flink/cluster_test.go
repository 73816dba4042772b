package flink

import "testing"

func TestCheckVersion_RejectsVersionsWithoutJobType(t *testing.T) {
	assertErrorContains(t, (&Overview{Version: "1.19.3"}).CheckVersion(), "Flink 1.19.3, but the provider needs 1.20")
	for _, version := range []string{"1.20.0", "1.20-SNAPSHOT", "2.0.2", "<unknown>"} {
		if err := (&Overview{Version: version}).CheckVersion(); err != nil {
			t.Errorf("%s: %v", version, err)
		}
	}
}
