package checker

import (
	"fmt"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func isAboutItems(m *format.Matcher) bool { return m.How == "some" || m.How == "every" }

// holdsOfItems decides some and every. In a negative check, a single value stands for a list of it.
func (c *check) holdsOfItems(m *format.Matcher, got any, s schema) truth {
	if value, is := unpacked(got, s); is {
		got = value
	}
	items, isList := got.([]any)
	switch {
	case !isList && c.negated && got != nil:
		return c.fits(m.Value, got, s)
	case !isList:
		return broken
	case len(items) == 0: // every would hold whatever it says, so that is red either way
		return truthOf(m.How == "every" && c.negated)
	}
	some, every := broken, held
	for i, item := range items {
		fit := c.fits(m.Value, item, s.item(i))
		some = max(some, fit)
		every = min(every, fit)
		if m.How == "some" && some == held || m.How == "every" && every == broken {
			break
		}
	}
	if m.How == "some" {
		return some
	}
	return every
}

// isWithin decides a bound. In a negative check it is about any item of a list, and a text such as "5,000" may be within it.
func (c *check) isWithin(m *format.Matcher, text string) truth {
	if number, isNumber := format.Number(text); isNumber {
		if admits, known := m.Admits(number); known {
			return truthOf(admits)
		}
		c.doubt = "nothing was saved for " + m.Text
		return unseen
	}
	if !c.negated {
		return broken
	}
	value, isJSON := format.ParseJSON(text)
	switch value := value.(type) {
	case []any:
		result := broken
		for _, item := range value {
			result = max(result, c.isWithin(m, format.AsText(item)))
		}
		return result
	case nil, bool, fields:
		if isJSON {
			return broken
		}
	}
	c.doubt = fmt.Sprintf("%q is no number", redact.Clip(text, shownBytes))
	return unseen
}
