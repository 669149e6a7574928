package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// matrix has a row for each defect and a column for each spec that caught one. Column numbers read downwards.
func matrix(results []report.Defect) string {
	var specs []string
	for _, defect := range results {
		for _, spec := range defect.CaughtBy {
			if !slices.Contains(specs, spec) {
				specs = append(specs, spec)
			}
		}
	}
	var out strings.Builder
	row := func(name, verdict string, cell func(column int) byte) {
		cells := make([]byte, len(specs))
		for column := range specs {
			cells[column] = cell(column)
		}
		fmt.Fprintln(&out, strings.TrimRight(fmt.Sprintf("%-28s %-13s %s", name, verdict, cells), " "))
	}

	out.WriteString("\n")
	digits := len(fmt.Sprint(len(specs)))
	for digit := range digits {
		row("", "", func(column int) byte { return fmt.Sprintf("%*d", digits, column+1)[digit] })
	}
	for _, defect := range results {
		row(defect.Name, defect.Verdict, func(column int) byte {
			if slices.Contains(defect.CaughtBy, specs[column]) {
				return 'X'
			}
			return '.'
		})
	}
	out.WriteString("\n")
	for column, spec := range specs {
		fmt.Fprintf(&out, "%*d  %s\n", digits, column+1, spec)
	}
	return out.String()
}
