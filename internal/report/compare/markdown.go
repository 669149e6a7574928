package compare

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

const (
	// maxMarkdownBytes is a little less than a comment on GitHub holds.
	maxMarkdownBytes = 60_000
	maxBlockBytes    = 20_000
	maxSpanBytes     = 500
)

// Markdown is for a pull request. Every text from a run stands in a code span or a code block, where nothing is markup, a link or a mention.
func (r Review) Markdown() string {
	var d document
	fmt.Fprintf(&d, "## KAOS acceptance, against the baseline: %s\n\nBefore: %s. After: %s.\n", r.headline(), r.Before.Counts(), r.After.Counts())
	if r.Filtered > 0 {
		fmt.Fprintf(&d, "Not compared, since only one run chose them: %d.\n", r.Filtered)
	}
	if r.After.Problem != "" {
		fmt.Fprintf(&d, "\n%s", codeBlock("text", r.After.Problem))
	}
	section(&d, "Regressions", r.Regressions, verdictItem)
	section(&d, "What the agents can do", r.Locks, diffItem)
	section(&d, "Cases whose calls changed", r.Calls, diffItem)
	section(&d, "Other verdicts that changed", r.Changed, verdictItem)
	section(&d, "Pass rates", r.Rates, func(c Change) string { return listItem(c.Text, c.rates()) })
	section(&d, "What a turn costs", r.Costs, func(c CostChange) string { return listItem(c.After.Name, c.figures()) })
	section(&d, "Durations", r.Durations, func(c Change) string { return listItem(c.Text, c.durations()) })
	if d.leftOut > 0 {
		fmt.Fprintf(&d, "\nChanges that did not fit here: %d. `compare` without `--markdown` prints them all.\n", d.leftOut)
	}
	return d.String()
}

func (r Review) headline() string {
	switch {
	case len(r.Regressions) > 0:
		return fmt.Sprintf("%d regressed", len(r.Regressions))
	case r.Err() != nil:
		return "the new run is red"
	case len(r.Locks)+len(r.Calls)+len(r.Changed)+len(r.Rates) > 0:
		return "changes to review, and no regression"
	}
	return "no verdict, call or lock changed"
}

// A document counts the items that it has no room for.
type document struct {
	strings.Builder
	leftOut int
}

func section[T any](d *document, title string, items []T, word func(T) string) {
	heading := "\n### " + title + "\n\n"
	for _, item := range items {
		if text := heading + word(item); d.Len()+len(text) <= maxMarkdownBytes {
			d.WriteString(text)
			heading = ""
		} else {
			d.leftOut++
		}
	}
}

func listItem(name, change string) string { return fmt.Sprintf("- %s: %s\n", codeSpan(name), change) }

func verdictItem(c Change) string {
	change := c.verdicts()
	if f := c.After.Failure; f != nil && f.Cause != "" && c.After.Verdict.Red() {
		change += ", since " + codeSpan(f.Cause)
	}
	return listItem(c.Text, change)
}

func diffItem(diff Diff) string {
	item := fmt.Sprintf("#### %s\n\n%s", codeSpan(diff.Name), codeBlock("diff", diff.Text))
	if diff.Stale {
		item += "\n" + staleLock + "\n"
	}
	return item + "\n"
}

func codeSpan(text string) string {
	text = strings.ReplaceAll(report.Printable(redact.Clip(text, maxSpanBytes)), "\n", " ")
	marks := fence(text, 1)
	if text == "" || strings.Contains(text, "`") { // Markdown drops these spaces, which keep the marks apart from the text's own
		text = " " + text + " "
	}
	return marks + text + marks
}

func codeBlock(language, text string) string {
	text = report.Printable(redact.Clip(strings.TrimRight(text, "\n"), maxBlockBytes))
	marks := fence(text, 3)
	return marks + language + "\n" + text + "\n" + marks + "\n"
}

var backticks = regexp.MustCompile("`+")

// fence is longer than any run of backticks in a text, so that the text cannot end it.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
