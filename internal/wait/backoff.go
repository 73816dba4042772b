package wait

import (
	"time"

	"github.com/cenkalti/backoff/v5"
)

// NewBackOff returns the delays between the attempts of one call. They double from 200 ms to 15 s, with jitter.
func NewBackOff() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 15 * time.Second,
	}
}
