package wait

import (
	"testing"
	"time"
)

func TestPollInterval_GrowsToFiveSeconds(t *testing.T) {
	for elapsed, expected := range map[time.Duration]time.Duration{
		0: 25 * time.Millisecond, time.Second: 250 * time.Millisecond, 20 * time.Second: 800 * time.Millisecond,
		3 * time.Minute: 5 * time.Second, 24 * time.Hour: 5 * time.Second,
	} {
		if actual := computePollInterval(elapsed); actual != expected {
			t.Errorf("after %s: actual %s, expected %s", elapsed, actual, expected)
		}
	}
}
