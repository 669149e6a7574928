package judge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const shownBytes = 500

type question struct {
	*format.Matcher
	text string
}

func (c *check) holds(m *format.Matcher, text string) truth {
	return c.combine(m, func(m *format.Matcher) truth {
		switch m.How {
		case "":
			return truthOf(text == m.Text)
		case "contains":
			return truthOf(strings.Contains(text, m.Text))
		case "matches":
			return truthOf(m.Pattern.MatchString(text))
		case "json":
			if value, valid := format.ParseJSON(text); valid {
				return c.fits(m.Value, value, nil)
			}
			return broken
		}
		if _, asked := c.answers[question{m, text}]; !asked {
			c.answers[question{m, text}] = c.consult(m, text)
		}
		return c.answers[question{m, text}]
	})
}

// holdsInOne is for prompts, where each plain matcher needs one message.
func (c *check) holdsInOne(m *format.Matcher, texts []string) truth {
	return c.combine(m, func(m *format.Matcher) (result truth) {
		for i := 0; result != held && i < len(texts); i++ {
			result = max(result, c.holds(m, texts[i]))
		}
		return result
	})
}

// combine works out not, all and any from the plain matchers in them.
func (c *check) combine(m *format.Matcher, plain func(*format.Matcher) truth) truth {
	result := truthOf(m.How == "all")
	switch m.How {
	case "not":
		defer func(was bool) { c.negated = was }(c.negated)
		c.negated = !c.negated
		return held - c.combine(m.Parts[0], plain)
	case "all":
		for i := 0; result != broken && i < len(m.Parts); i++ {
			result = min(result, c.combine(m.Parts[i], plain))
		}
	case "any":
		for i := 0; result != held && i < len(m.Parts); i++ {
			result = max(result, c.combine(m.Parts[i], plain))
		}
	default:
		return plain(m)
	}
	return result
}

// consult asks the judge, or runs the user's program.
func (c *check) consult(m *format.Matcher, text string) truth {
	ask, limit := c.run, c.Limits.Call
	if m.How == "judge" {
		ask, limit = c.Model.ask, c.Limits.Model
	}
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	holds, reason, err := ask(ctx, m, text)
	if err != nil {
		c.doubt = redact.Clip(err.Error(), shownBytes)
		return unseen
	} else if reason != "" {
		c.verdict.Reasons = append(c.verdict.Reasons, redact.Clip(reason, 2*shownBytes))
	}
	return truthOf(holds)
}

func (c *check) run(ctx context.Context, m *format.Matcher, text string) (holds bool, reason string, err error) {
	steps := []report.Call{}
	for _, step := range c.Steps {
		steps = append(steps, step.Call)
	}
	program := exec.CommandContext(ctx, m.Command[0], m.Command[1:]...)
	program.Dir, program.WaitDelay, program.Stdin = c.Folder, time.Second, strings.NewReader(format.JSON(fields{"text": text, "steps": steps}))
	output, err := program.CombinedOutput()
	// A program that is broken must not pass for one that says no.
	if exit, ended := errors.AsType[*exec.ExitError](err); ended && exit.Exited() && (exit.ExitCode() == 1 || !c.negated) {
		return false, fmt.Sprintf("%q exited with %d: %s", m.Command, exit.ExitCode(), bytes.TrimSpace(output)), nil
	} else if err != nil {
		return false, "", fmt.Errorf("%q gave no verdict: %w %s", m.Command, cmp.Or(ctx.Err(), err), bytes.TrimSpace(output))
	}
	return true, "", nil
}
