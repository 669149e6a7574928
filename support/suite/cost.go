package suite

import (
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// RecordCost puts the median and the 99th percentile of these turns in the report, under a name that no other spec uses.
// Call it from the spec's own goroutine. It asserts nothing.
func RecordCost(name string, turns []time.Duration) {
	if len(turns) > 0 {
		own.Spec.Costs = append(own.Spec.Costs, report.CostOf(name, turns))
	}
}
