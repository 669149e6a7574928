package checker

import (
	"context"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const shownBytes = 500

// A question is one for the judge or for a user's program. Each is asked once a turn, since the next answer may differ.
type question struct {
	matcher *format.Matcher
	text    string
	negated bool
}

// An opinionKey is a question by its words, since a matcher is read anew when a saved value is filled in.
type opinionKey struct {
	matcher, text string
	negated       bool
}

// An opinion is the answer to a question.
type opinion struct {
	holds  bool
	reason string
	// err says why there is no answer.
	err error
}

func (c *check) holds(m *format.Matcher, text string) truth {
	return c.combine(m, func(plain *format.Matcher) truth {
		switch plain.How {
		case "":
			return truthOf(text == plain.Text)
		case "contains":
			return truthOf(strings.Contains(text, plain.Text))
		case "matches":
			return truthOf(plain.Pattern.MatchString(text))
		case "json":
			value, valid := format.ParseJSON(text)
			if !valid {
				return broken
			}
			return c.fits(plain.Value, value, schema{})
		case "some", "every":
			value, valid := format.ParseJSON(text)
			if !valid {
				value = text
			}
			return c.holdsOfItems(plain, value, schema{})
		case "gt", "gte", "lt", "lte":
			return c.isWithin(plain, text)
		}
		return c.consult(plain, text)
	})
}

// holdsInOne is for prompts, where each plain matcher needs one message.
func (c *check) holdsInOne(m *format.Matcher, texts []string) truth {
	return c.combine(m, func(plain *format.Matcher) truth { return c.holdsOfAny(plain, texts) })
}

func (c *check) holdsOfAny(m *format.Matcher, texts []string) truth {
	result := broken
	for _, text := range texts {
		result = max(result, c.holds(m, text))
		if result == held {
			break
		}
	}
	return result
}

// combine works out not, all and any from the plain matchers in them. It stops as soon as the result is certain.
func (c *check) combine(m *format.Matcher, plain func(*format.Matcher) truth) truth {
	switch m.How {
	case "not":
		c.negated = !c.negated
		inner := c.combine(m.Parts[0], plain)
		c.negated = !c.negated
		return held - inner
	case "all":
		result := held
		for _, part := range m.Parts {
			result = min(result, c.combine(part, plain))
			if result == broken {
				break
			}
		}
		return result
	case "any":
		result := broken
		for _, part := range m.Parts {
			result = max(result, c.combine(part, plain))
			if result == held {
				break
			}
		}
		return result
	}
	return plain(m)
}

// consult asks the judge, or runs the user's program.
func (c *check) consult(m *format.Matcher, text string) truth {
	key := opinionKey{matcher: m.String(), text: text, negated: c.negated}
	answer, asked := c.opinions[key]
	if !asked {
		answer = c.ask(question{matcher: m, text: text, negated: c.negated})
		c.opinions[key] = answer
		if answer.reason != "" {
			c.verdict.Reasons = append(c.verdict.Reasons, redact.Clip(answer.reason, 2*shownBytes))
		}
	}
	if answer.err != nil {
		c.doubt = redact.Clip(answer.err.Error(), 2*shownBytes)
		return unseen
	}
	return truthOf(answer.holds)
}

func (c *check) ask(q question) opinion {
	if q.matcher.How == "judge" {
		ctx, cancel := context.WithTimeout(c.ctx, c.Limits.Model)
		defer cancel()
		return c.Judge.ask(ctx, c.taskFor(q))
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.Limits.Call)
	defer cancel()
	return c.run(ctx, q)
}
