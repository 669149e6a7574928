package judge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// longText is the length from which two texts are shown as a diff.
const longText = 120

// anyAnswer tells a matcher that describes a failure from one that takes whatever comes.
const anyAnswer = "Quick zebras jump over the foxy dog, with vow 1."

// A Judge holds what all turns of a scenario are judged with.
type Judge struct {
	Live, AllowUnchecked bool
	Model                Model
	// Folder is where a command runs.
	Folder string
	Known  known.List
	Limits timeouts.Limits
}

// A Verdict is a turn's.
type Verdict struct {
	// Finding is the first thing that is wrong, a cause before its effects.
	Finding *failure.Failure
	// Unchecked names each expectation that could not be seen.
	Unchecked []string
	// Reasons are those that the judge and the user's programs gave.
	Reasons []string
}

type check struct {
	Judge
	Trace
	ctx     context.Context
	turn    format.Turn
	expect  format.Expectation
	verdict Verdict
	answers map[question]truth
	// doubt says why the last result was unseen.
	doubt string
	// negated is true while a matcher under not is worked out.
	negated bool
	// firstUnseen is where the first such expectation stands.
	firstUnseen string
}

// Turn compares a trace with what its turn expects.
func (j Judge) Turn(ctx context.Context, turn format.Turn, trace Trace) Verdict {
	c := &check{Judge: j, Trace: trace, ctx: ctx, turn: turn, expect: turn.Expect, answers: map[question]truth{}}
	for _, part := range []func(){c.end, c.script, c.failures, c.outcome, c.unused, c.steps, c.never, c.prompts, c.answer, c.limits} {
		if c.verdict.Finding == nil {
			part()
		}
	}
	if c.verdict.Unchecked != nil && !j.AllowUnchecked {
		c.find(failure.Failure{
			Cause: "an expectation could not be seen; --allow-unchecked lets that pass", Location: c.firstUnseen,
			Expected: "to see all that the turn expects", Observed: strings.Join(c.verdict.Unchecked, "\n"),
		})
	}
	if turn.Expect.Tokens != nil && !j.Live {
		c.cannotSee([]any{"expect", "tokens"}, "the tokens", "a scripted model uses none")
	}
	return c.verdict
}

func (c *check) find(f failure.Failure) {
	if c.verdict.Finding == nil {
		f.Observed = strings.Join(append([]string{f.Observed}, c.verdict.Reasons...), "\n")
		c.verdict.Finding = &f
	}
}

func (c *check) cannotSee(at []any, what, why string) {
	c.firstUnseen = cmp.Or(c.firstUnseen, c.turn.At(at...))
	c.verdict.Unchecked = append(c.verdict.Unchecked, redact.Text(fmt.Sprintf("%s: %s: %s", c.turn.At(at...), what, why)))
}

func numbered[T fmt.Stringer](items []T, none string) string {
	var lines []string
	for i, item := range items {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, item))
	}
	return cmp.Or(strings.Join(lines, "\n"), none)
}

func (c *check) aboutSteps(at []any, layer, cause string, args ...any) {
	c.find(failure.Failure{
		Cause: fmt.Sprintf(cause, args...), Location: c.turn.At(at...), Layer: layer,
		Expected: numbered(c.expect.Steps, "(the turn names no steps)"), Observed: numbered(c.Steps, "(no step)") + fmt.Sprintf("\nanswer: %q", c.Answer),
	})
}

// layerOf blames a tool only if the first of these steps reached one.
func layerOf(steps []Step) string {
	if len(steps) > 0 && steps[0].Delegate == "" && !steps[0].Unsent() {
		return failure.InTool
	}
	return failure.InAgent
}

func (c *check) end() {
	pending := slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { return step.Outcome != Pending })
	slices.Reverse(pending) // the innermost call is the one that the others wait for
	switch {
	case c.Oversize != "":
		c.aboutSteps(nil, failure.InTool, "%s", c.Oversize)
	case c.Hung != "" && len(pending) > 0 && c.ModelError == "":
		c.aboutSteps([]any{"timeout"}, layerOf(pending), "%s; this call had not ended: %s", c.Hung, pending[0])
	case c.Hung != "" && c.ModelError != "":
		c.aboutSteps([]any{"timeout"}, failure.InModel, "%s; %s", c.Hung, c.ModelError)
	case c.Hung != "":
		c.aboutSteps([]any{"timeout"}, failure.InAgent, "%s", c.Hung)
	}
}

func (c *check) script() {
	for _, step := range c.Steps {
		if step.Misplay != "" && step.HTTP != "" {
			c.aboutSteps(nil, failure.InTool, "%s", step.Misplay)
		} else if step.Misplay != "" {
			c.aboutSteps([]any{"model", step.Agent}, failure.InAgent, "%s", step.Misplay)
		}
	}
}

func (c *check) starved() {
	if c.Starved != "" {
		c.aboutSteps([]any{"model", c.Starved}, failure.InAgent, "%s asked its model with no reply left; it has %d in this turn", c.Starved, len(c.turn.Model[c.Starved]))
	}
}

// failures goes by tools first, since a worker's mistake comes after the delegation that it makes fail.
func (c *check) failures() {
	for _, delegations := range []bool{false, true} {
		for _, step := range c.Steps {
			expects := func(s format.Step) bool { return s.Error != nil && c.matches(s, step) != broken }
			if step.Failed && !step.isExcused() && (step.Delegate != "") == delegations && !slices.ContainsFunc(c.expect.Steps, expects) {
				c.aboutSteps([]any{"expect", "steps"}, layerOf([]Step{step}), "%s failed, and no step expects that error: %s%s",
					cmp.Or(step.Tool, "the delegation to "+step.Delegate), cmp.Or(step.Result, "(its text was not seen)"), c.knownFault(step.Result))
			}
		}
		c.starved()
	}
}

func (c *check) knownFault(message string) string {
	ofTools := slices.DeleteFunc(slices.Clone(c.Known), func(f known.Failure) bool { return f.Component != component.PythonString })
	if fault, found := ofTools.Expecting(failure.Failure{Message: message, Observed: message}); found {
		return "\nThat is a known fault of KAOS: " + fault.Reason + " Import and define what a tool needs inside it."
	}
	return ""
}

func (c *check) outcome() {
	e, layer, who := c.expect, failure.InAgent, "the run of "+c.turn.To
	if c.turn.Call != nil {
		layer, who = failure.InTool, "the call of "+c.turn.Call.Tool
	} else if c.ModelError != "" {
		layer = failure.InModel
	}
	mustFail := e.Fails != nil && *e.Fails
	described := e.Fails == nil && c.turn.User != "" && !c.Live && e.Answer.IsPositive() && c.holds(e.Answer, c.Answer) == held && c.holds(e.Answer, anyAnswer) == broken
	switch {
	case c.Failed && !mustFail && !described && e.State != "failed":
		c.aboutSteps([]any{"expect", "fails"}, layer, "%s failed: %s", who, cmp.Or(c.Answer, c.ModelError))
	case mustFail && !c.Failed:
		c.aboutSteps([]any{"expect", "fails"}, layer, "%s must fail, and did not", who)
	case c.turn.Task != "" && !mustFail && c.State != cmp.Or(e.State, "completed"):
		c.find(failure.Failure{
			Cause: fmt.Sprintf("the task is %s: %s", c.State, c.Answer), Location: c.turn.At("expect", "state"), Layer: layer, Expected: cmp.Or(e.State, "completed"), Observed: c.State,
		})
	}
}

func (c *check) unused() {
	for _, agent := range slices.Sorted(maps.Keys(c.Left)) {
		if left, all := c.Left[agent], len(c.turn.Model[agent]); left > 0 {
			c.aboutSteps([]any{"model", agent, all - left}, failure.InAgent, "reply %d of %s was left unused: its model was not asked again", all-left+1, agent)
		}
	}
}

func (c *check) prompts() {
	for _, agent := range slices.Sorted(maps.Keys(c.expect.Prompts)) {
		m, at, texts := c.expect.Prompts[agent], []any{"expect", "prompts", agent}, c.Prompts[agent]
		if why := cmp.Or(c.Unheard[agent], c.Unheard[""]); why != "" {
			c.cannotSee(at, "the prompts of "+agent, why)
		} else if result := c.holdsInOne(m, texts); result == held && texts == nil && !c.Live {
			c.cannotSee(at, "the prompts of "+agent, "its model is not asked in this turn, so this could never fail")
		} else if result == unseen {
			c.cannotSee(at, m.String(), c.doubt)
		} else if result == broken {
			cause := fmt.Sprintf("the model of %s did not receive %s", agent, m)
			if m.How == "not" {
				cause = fmt.Sprintf("the model of %s received %s", agent, m.Parts[0])
			}
			c.find(failure.Failure{Cause: cause, Location: c.turn.At(at...), Layer: failure.InAgent, Expected: m.String(), Observed: fmt.Sprintf("%q", texts)})
		}
	}
}

func (c *check) answer() {
	m, at, layer := c.expect.Answer, []any{"expect", "answer"}, failure.InAgent
	if c.turn.Call != nil {
		layer = failure.InTool
	} else if c.Live {
		layer = failure.InModel
	}
	if m == nil {
		return
	} else if result := c.holdsOfResult(m, c.answerForms()); result == unseen {
		c.cannotSee(at, m.String(), c.doubt)
	} else if result == broken {
		seen := cmp.Or(diff(m, c.Answer), fmt.Sprintf("%q", c.Answer)) + "\nafter: " + numbered(c.Steps, "no step")
		c.find(failure.Failure{Cause: "the answer differs", Location: c.turn.At(at...), Layer: layer, Expected: m.String(), Observed: seen})
	}
}

// diff is "" unless a text that is long must be exact.
func diff(m *format.Matcher, text string) string {
	if m == nil || m.How != "" || len(m.Text) < longText && strings.Count(m.Text, "\n") < 2 {
		return ""
	}
	bySentence := func(text string) string {
		if !strings.Contains(m.Text, "\n") {
			text = strings.ReplaceAll(text, ". ", ". \n")
		}
		return redact.Text(text) + "\n"
	}
	return strings.TrimSpace(udiff.Unified("expected", "observed", bySentence(m.Text), bySentence(text)))
}

func (c *check) limits() {
	if limit := c.expect.Within; limit > 0 && c.Took > limit {
		c.find(failure.Failure{
			Cause: "the turn took too long", Location: c.turn.At("expect", "within"), Layer: failure.InAgent, Expected: "at most " + limit.String(), Observed: c.Took.Round(time.Millisecond).String(),
		})
	}
	switch limit, at := c.expect.Tokens, []any{"expect", "tokens"}; {
	case limit == nil || !c.Live:
	case c.Tokens == nil:
		c.cannotSee(at, "the tokens", "a model's use of them was not seen")
	case *c.Tokens > *limit:
		c.find(failure.Failure{Cause: "the models used too many tokens", Location: c.turn.At(at...), Layer: failure.InModel, Expected: fmt.Sprint("at most ", *limit), Observed: fmt.Sprint(*c.Tokens)})
	}
}
