package acctest

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// CountWrites returns the number of launch, scale and stop calls so far.
func (s *Service) CountWrites() int {
	return s.CountCalls(simulator.OpLaunch) + s.CountCalls(simulator.OpScale) + s.CountCalls(simulator.OpStop)
}

// ExpectWrites fails the test unless CountWrites equals expected.
func (s *Service) ExpectWrites(tb testing.TB, expected int) {
	tb.Helper()
	if s.CountWrites() != expected {
		tb.Errorf("%d launch, %d scale and %d stop calls, expected %d in total",
			s.CountCalls(simulator.OpLaunch), s.CountCalls(simulator.OpScale), s.CountCalls(simulator.OpStop), expected)
	}
}
