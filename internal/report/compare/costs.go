package compare

import (
	"fmt"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A CostChange is one kind of turn that both runs have measured.
type CostChange struct{ Before, After report.Cost }

func costChanges(before, after report.Run) (changes []CostChange) {
	earlier := map[string]report.Cost{}
	for _, spec := range before.Specs {
		for _, cost := range spec.Costs {
			earlier[cost.Name] = cost
		}
	}
	for _, spec := range after.Specs {
		for _, cost := range spec.Costs {
			if old, found := earlier[cost.Name]; found {
				changes = append(changes, CostChange{old, cost})
			}
		}
	}
	return changes
}

func (c CostChange) figures() string {
	return fmt.Sprintf("median %s, 99th percentile %s", shift(c.Before.Median, c.After.Median), shift(c.Before.P99, c.After.P99))
}

func shift(before, after float64) string {
	text := fmt.Sprintf("%.1f -> %.1f ms", before, after)
	if before > 0 {
		text += fmt.Sprintf(" (%+.0f%%)", 100*(after-before)/before)
	}
	return text
}
