package report

import (
	"fmt"
	"slices"
	"time"
)

// A Cost is how long one kind of turn takes in KAOS. No verdict depends on it.
type Cost struct {
	// Name is the kind of turn, such as "a chat with one tool call". Two runs are compared by it.
	Name  string `json:"name"`
	Count int    `json:"count"`
	// Median and P99, the 99th percentile, are in milliseconds.
	Median float64 `json:"medianMs"`
	P99    float64 `json:"p99Ms"`
}

// CostOf sums up the durations of turns.
func CostOf(name string, turns []time.Duration) Cost {
	sorted := slices.Sorted(slices.Values(turns))
	return Cost{Name: name, Count: len(turns), Median: percentile(sorted, 50), P99: percentile(sorted, 99)}
}

func (c Cost) String() string {
	return fmt.Sprintf("median %.1f ms, 99th percentile %.1f ms, of %d turns: %s", c.Median, c.P99, c.Count, c.Name)
}

// percentile goes by the nearest rank, so it gives the milliseconds of a turn that took place.
func percentile(sorted []time.Duration, percent int) float64 {
	if len(sorted) == 0 {
		return 0
	}
	rank := (len(sorted)*percent + 99) / 100
	return float64(sorted[rank-1].Microseconds()) / 1000
}
