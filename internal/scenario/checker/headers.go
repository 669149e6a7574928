package checker

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// hasHeaders takes a header that was not sent as having no text, so that only a not holds of it.
func (c *check) hasHeaders(s format.Step, step Step) truth {
	if len(s.Headers) > 0 && step.Headers == nil && !step.Unsent() {
		c.doubt = "this call did not pass the suite's proxy, so its headers are not known: " + step.String()
		return unseen
	}
	result := held
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		value, wasSent := step.Headers[strings.ToLower(name)]
		result = min(result, c.combine(s.Headers[name], func(plain *format.Matcher) truth {
			if !wasSent {
				return broken
			}
			texts := []string{value}
			if c.negated { // a repeated header has its values in one line
				for item := range strings.SplitSeq(value, ",") {
					texts = append(texts, strings.TrimSpace(item))
				}
			}
			return c.holdsOfAny(plain, distinct(texts))
		}))
	}
	return result
}

// withHeaders describes a step, with those of its headers that an expected one names.
func withHeaders(step Step, s format.Step) string {
	text := step.String()
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if value, wasSent := step.Headers[strings.ToLower(name)]; wasSent {
			text += fmt.Sprintf(", with %s: %q", name, redact.Clip(value, shownBytes))
		} else if step.Headers != nil {
			text += ", with no " + name
		}
	}
	return text
}
