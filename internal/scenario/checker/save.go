package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// saveFromSteps takes each step's values, and fills them into the expectations. It goes first, and saved tells of its problem in its turn.
func (c *check) saveFromSteps() {
	if !slices.ContainsFunc(c.expect.Steps, func(s format.Step) bool { return s.Save != nil }) {
		return
	}
	taken := make([]bool, len(c.Steps))
	next := 0
	for i := range c.expect.Steps {
		s := c.expect.Steps[i] // as the steps before it have filled it in
		at := []any{"expect", "steps", i}
		if s.IsForbidden() {
			continue
		}
		found := c.take(s, taken, next)
		if found < 0 && s.Save != nil {
			c.unsaved = func() { c.nothingToSave(at, i, s) }
			return
		}
		if found < 0 {
			continue
		}
		if c.expect.Order != "any" {
			next = found + 1
		}
		if problem := c.saveFromStep(at, s.Save, c.Steps[found]); problem != nil {
			c.unsaved = func() { c.find(*problem) }
			return
		}
	}
}

// take gives the first call like an expected step that no other has taken, from next on if there is one there. It is -1 for none.
func (c *check) take(s format.Step, taken []bool, next int) int {
	for k := range c.Steps {
		k = (k + next) % len(c.Steps)
		if !taken[k] && c.matches(s, c.Steps[k]) == held {
			taken[k] = true
			return k
		}
	}
	return -1
}

func (c *check) nothingToSave(at []any, i int, s format.Step) {
	switch sure, unsure, why := c.count(s); {
	case unsure > 0:
		c.aboutSteps(at, "", "nothing could be saved, since step %d could not be seen: %s", i+1, why)
	case sure != nil:
		c.aboutSteps(at, failure.InAgent, "step %d has no call of its own: %s", i+1, s)
	default:
		c.tooFew(at, s, fmt.Sprintf("step %d did not happen", i+1))
	}
}

func (c *check) saveFromStep(at []any, saves format.Saves, step Step) *failure.Failure {
	if saves == nil {
		return nil
	}
	if step.EndUnseen() {
		return new(c.stepsFailure(at, "", "nothing could be saved, since the end of this call was not seen: "+step.String()))
	}
	if problem := c.save(append(at, "save"), saves, step.results(), layerOf([]Step{step})); problem != nil {
		return problem
	}
	filled, err := c.turn.With(c.verdict.Saved)
	if err != nil {
		return new(c.stepsFailure(at, "", err.Error()))
	}
	c.expect = filled.Expect
	return nil
}

// saved reports what kept a step from saving, ahead of the expectations that lack the value.
func (c *check) saved() {
	if c.unsaved != nil {
		c.unsaved()
	}
}

func (c *check) saveFromAnswer() {
	if problem := c.save([]any{"save"}, c.turn.Save, c.answerForms(), c.answerLayer()); problem != nil {
		c.find(*problem)
	}
}

// save takes each value from the first form of a result that has it.
func (c *check) save(at []any, saves format.Saves, forms []string, layer string) *failure.Failure {
	for _, name := range slices.Sorted(maps.Keys(saves)) {
		value, err := selectIn(forms, saves[name])
		if err != nil {
			return &failure.Failure{
				Cause:    fmt.Sprintf("%s could not be saved: %s", name, err),
				Location: c.turn.At(append(at, name)...),
				Layer:    layer,
				Expected: "JSON with a value at " + saves[name].String(),
				Observed: redact.Clip(forms[0], 2*shownBytes),
			}
		}
		redact.AddFields([]byte(format.JSON(fields{name: value})))
		if c.verdict.Saved == nil {
			c.verdict.Saved = format.Saved{}
		}
		c.verdict.Saved[name] = value
	}
	return nil
}

func selectIn(forms []string, path format.JSONPath) (value any, first error) {
	for _, text := range forms {
		value, err := path.In(text)
		if err == nil {
			return value, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}
