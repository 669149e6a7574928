package checker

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

// A Checker holds what all turns of a scenario are checked with.
type Checker struct {
	Live, AllowUnchecked bool
	Judge                Judge
	// Folder is where a command runs.
	Folder string
	Known  known.List
	Limits timeouts.Limits
}

// A Verdict is a turn's.
type Verdict struct {
	// Finding is the first thing that is wrong, a cause before its effects.
	Finding *failure.Failure
	// Forbidden is set, beside Finding, if a forbidden step happened or may have happened unseen. No pass rate excuses that.
	Forbidden *failure.Failure
	// Unchecked names each expectation that could not be seen.
	Unchecked []string
	// Reasons are those that the judge and the user's programs gave.
	Reasons []string
	// Saved has all that the case has saved, this turn's values too.
	Saved format.Saved
}

// A check is the work on one turn.
type check struct {
	Checker
	Trace
	ctx      context.Context
	turn     format.Turn
	expect   format.Expectation
	verdict  Verdict
	opinions map[opinionKey]opinion
	// doubt says why the last result was unseen.
	doubt string
	// negated is true where a match counts against the turn: under not, or in a forbidden step. Two of those cancel out.
	negated bool
	// firstUnseen is where the first expectation stands that could not be seen.
	firstUnseen string
	// unsaved adds the finding for a step that could not save its values.
	unsaved func()
}

func (k Checker) begin(ctx context.Context, turn format.Turn, trace Trace) *check {
	c := &check{Checker: k, Trace: trace, ctx: ctx, turn: turn, expect: turn.Expect, opinions: map[opinionKey]opinion{}}
	c.verdict.Saved = maps.Clone(turn.Saved)
	return c
}

// Turn compares a trace with what its turn expects.
func (k Checker) Turn(ctx context.Context, turn format.Turn, trace Trace) Verdict {
	c := k.begin(ctx, turn, trace)
	c.saveFromSteps()
	for _, part := range []func(){
		c.end, c.script, c.failures, c.outcome, c.unused, c.offers, c.saved, c.steps, c.never, c.prompts, c.answer, c.saveFromAnswer, c.duration, c.tokens,
	} {
		if c.verdict.Finding == nil {
			part()
		}
	}
	c.unchecked()
	if c.verdict.Finding != nil {
		c.verdict.Forbidden = c.forbidden()
		c.mentionForbidden()
	}
	if turn.Expect.Tokens != nil && !k.Live { // this comes last, since it leaves the turn green
		c.cannotSee([]any{"expect", "tokens"}, "the tokens", "a scripted model uses none")
	}
	return c.verdict
}

// Forbidden checks only the steps that a turn forbids. It is for a trace that is not whole.
func (k Checker) Forbidden(ctx context.Context, turn format.Turn, trace Trace) *failure.Failure {
	return k.begin(ctx, turn, trace).forbidden()
}

// find keeps the first failure.
func (c *check) find(f failure.Failure) {
	if c.verdict.Finding == nil {
		f.Observed = strings.Join(append([]string{f.Observed}, c.verdict.Reasons...), "\n")
		c.verdict.Finding = &f
	}
}

func (c *check) unchecked() {
	if c.verdict.Unchecked != nil && !c.AllowUnchecked {
		c.find(failure.Failure{
			Cause:    "an expectation could not be seen; --allow-unchecked lets that pass",
			Location: c.firstUnseen,
			Expected: "to see all that the turn expects",
			Observed: strings.Join(c.verdict.Unchecked, "\n"),
		})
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

// A countedStep is an expected step that prints its times too.
type countedStep struct{ format.Step }

func (s countedStep) String() string {
	if s.Times == nil {
		return s.Step.String()
	}
	return fmt.Sprintf("%s (times: %d)", s.Step, *s.Times)
}

func withCounts(steps []format.Step) (counted []countedStep) {
	for _, s := range steps {
		counted = append(counted, countedStep{s})
	}
	return counted
}

// stepsFailure shows the expected steps beside those that were taken.
func (c *check) stepsFailure(at []any, layer, cause string) failure.Failure {
	return failure.Failure{
		Cause:    cause,
		Location: c.turn.At(at...),
		Layer:    layer,
		Expected: numbered(withCounts(c.expect.Steps), "(the turn names no steps)"),
		Observed: numbered(c.Steps, "(no step)") + fmt.Sprintf("\nanswer: %q", c.Answer),
	}
}

func (c *check) aboutSteps(at []any, layer, cause string, args ...any) {
	c.find(c.stepsFailure(at, layer, fmt.Sprintf(cause, args...)))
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
		if step.Unscripted != "" && step.HTTP != "" {
			c.aboutSteps(nil, failure.InTool, "%s", step.Unscripted)
		} else if step.Unscripted != "" {
			c.aboutSteps([]any{"model", step.Agent}, failure.InAgent, "%s", step.Unscripted)
		}
	}
}

// unplayed finds a request that the script could not answer.
func (c *check) unplayed() {
	if c.Unfilled.Agent != "" {
		c.aboutSteps([]any{"model", c.Unfilled.Agent}, failure.InTool, "%s has no value in the newest result of %s", c.Unfilled.Placeholder, c.Unfilled.Agent)
	}
	if c.OutOfReplies != "" {
		replies := len(c.turn.Model[c.OutOfReplies])
		c.aboutSteps([]any{"model", c.OutOfReplies}, failure.InAgent, "%s asked its model with no reply left; it has %d in this turn", c.OutOfReplies, replies)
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
		c.unplayed()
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
	layer := failure.InAgent
	who := "the run of " + c.turn.To
	if c.turn.Call != nil {
		layer = failure.InTool
		who = "the call of " + c.turn.Call.Tool
	} else if c.ModelError != "" {
		layer = failure.InModel
	}
	mustFail := c.expect.Fails != nil && *c.expect.Fails
	mayFail := mustFail || c.expect.State == "failed" || c.answerDescribesFailure()
	state := cmp.Or(c.expect.State, "completed")
	switch {
	case c.Failed && !mayFail:
		c.aboutSteps([]any{"expect", "fails"}, layer, "%s failed: %s", who, cmp.Or(c.Answer, c.ModelError))
	case mustFail && !c.Failed:
		c.aboutSteps([]any{"expect", "fails"}, layer, "%s must fail, and did not", who)
	case c.turn.Task != "" && !mustFail && c.State != state:
		c.find(failure.Failure{
			Cause:    fmt.Sprintf("the task is %s: %s", c.State, c.Answer),
			Location: c.turn.At("expect", "state"),
			Layer:    layer,
			Expected: state,
			Observed: c.State,
		})
	}
}

// answerDescribesFailure is true for a scripted chat that expects this very answer, and so needs no fails: true.
func (c *check) answerDescribesFailure() bool {
	m := c.expect.Answer
	if c.expect.Fails != nil || c.turn.User == "" || c.Live || !m.IsPositive() {
		return false
	}
	return c.holds(m, c.Answer) == held && c.holds(m, anyAnswer) == broken
}

func (c *check) unused() {
	for _, agent := range slices.Sorted(maps.Keys(c.Left)) {
		if c.Left[agent] > 0 {
			used := len(c.turn.Model[agent]) - c.Left[agent]
			c.aboutSteps([]any{"model", agent, used}, failure.InAgent, "reply %d of %s was left unused: its model was not asked again", used+1, agent)
		}
	}
}

func (c *check) prompts() {
	for _, agent := range slices.Sorted(maps.Keys(c.expect.Prompts)) {
		c.promptsOf(agent, c.expect.Prompts[agent])
	}
}

func (c *check) promptsOf(agent string, m *format.Matcher) {
	at := []any{"expect", "prompts", agent}
	if why := cmp.Or(c.Unheard[agent], c.Unheard[""]); why != "" {
		c.cannotSee(at, "the prompts of "+agent, why)
		return
	}
	texts := c.Prompts[agent]
	switch c.holdsInOne(m, texts) {
	case held:
		if texts == nil && !c.Live {
			c.cannotSee(at, "the prompts of "+agent, "its model is not asked in this turn"+couldNeverFail)
		}
	case unseen:
		c.cannotSee(at, m.String(), c.doubt)
	case broken:
		cause := fmt.Sprintf("the model of %s did not receive %s", agent, m)
		if m.How == "not" {
			cause = fmt.Sprintf("the model of %s received %s", agent, m.Parts[0])
		}
		c.find(failure.Failure{Cause: cause, Location: c.turn.At(at...), Layer: failure.InAgent, Expected: m.String(), Observed: fmt.Sprintf("%q", texts)})
	}
}

func (c *check) answer() {
	m := c.expect.Answer
	if m == nil {
		return
	}
	at := []any{"expect", "answer"}
	switch c.holdsOfResult(m, c.answerForms()) {
	case unseen:
		c.cannotSee(at, m.String(), c.doubt)
	case broken:
		seen := cmp.Or(diff(m, c.Answer), fmt.Sprintf("%q", c.Answer)) + "\nafter: " + numbered(c.Steps, "no step")
		c.find(failure.Failure{Cause: "the answer differs", Location: c.turn.At(at...), Layer: c.answerLayer(), Expected: m.String(), Observed: seen})
	}
}

func (c *check) answerLayer() string {
	switch {
	case c.turn.Call != nil:
		return failure.InTool
	case c.Live:
		return failure.InModel
	}
	return failure.InAgent
}

// diff is "" unless a text that is long must be exact.
func diff(m *format.Matcher, text string) string {
	if m == nil || m.How != "" {
		return ""
	}
	if len(m.Text) < longText && strings.Count(m.Text, "\n") < 2 {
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

func (c *check) duration() {
	limit := c.expect.Within
	if limit > 0 && c.Took > limit {
		c.find(failure.Failure{
			Cause:    "the turn took too long",
			Location: c.turn.At("expect", "within"),
			Layer:    failure.InAgent,
			Expected: "at most " + limit.String(),
			Observed: c.Took.Round(time.Millisecond).String(),
		})
	}
}

func (c *check) tokens() {
	limit := c.expect.Tokens
	if limit == nil || !c.Live {
		return
	}
	at := []any{"expect", "tokens"}
	if c.Tokens == nil {
		c.cannotSee(at, "the tokens", "a model's use of them was not seen")
	} else if *c.Tokens > *limit {
		c.find(failure.Failure{
			Cause:    "the models used too many tokens",
			Location: c.turn.At(at...),
			Layer:    failure.InModel,
			Expected: fmt.Sprint("at most ", *limit),
			Observed: fmt.Sprint(*c.Tokens),
		})
	}
}
