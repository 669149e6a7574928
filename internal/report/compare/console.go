package compare

import (
	"fmt"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

const staleLock = "The file does not say so; if the change is meant, run test --update."

// Console has a line for each change, and the regressions last.
func (r Review) Console() string {
	var out strings.Builder
	add := func(kind, format string, args ...any) {
		fmt.Fprintf(&out, "%-11s %s\n", kind, fmt.Sprintf(format, args...))
	}
	for _, lock := range r.Locks {
		add("lock", "%s\n%s", lock.Name, indented(lock.Text))
		if lock.Stale {
			out.WriteString(indented(staleLock) + "\n")
		}
	}
	for _, calls := range r.Calls {
		add("calls", "%s\n%s", calls.Name, indented(calls.Text))
	}
	for _, c := range r.Changed {
		add("changed", "%s  %s", c.verdicts(), c.Text)
	}
	for _, c := range r.Rates {
		add("rate", "%s  %s", c.rates(), c.Text)
	}
	for _, c := range r.Durations {
		add("duration", "%s  %s", c.durations(), c.Text)
	}
	for _, cost := range r.Costs {
		add("cost", "%s  %s", cost.figures(), cost.After.Name)
	}
	if r.Filtered > 0 {
		add("filtered", "%d more, each left out of one of the runs", r.Filtered)
	}
	for _, c := range r.Regressions {
		add("REGRESSION", "%s  %s", c.verdicts(), c.Text)
	}
	fmt.Fprintf(&out, "before: %s\nafter:  %s\n", r.Before.Counts(), r.After.Counts())
	return report.Printable(out.String())
}

func (c Change) verdicts() string { return fmt.Sprintf("%s -> %s", c.Before.Verdict, c.After.Verdict) }

func (c Change) durations() string {
	return fmt.Sprintf("%.1f s -> %.1f s", secondsOfATry(c.Before), secondsOfATry(c.After))
}

func (c Change) rates() string {
	return fmt.Sprintf("%d of %d -> %d of %d", c.Before.Rate.Passed, c.Before.Rate.Tries, c.After.Rate.Passed, c.After.Rate.Tries)
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n    ")
}
