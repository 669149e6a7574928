package checker

import (
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const forbiddenHappened = "this must never happen, and did: "

func (c *check) never() {
	for i, s := range c.expect.Never {
		at := []any{"expect", "never", i}
		if c.isAbsent(at, s) {
			c.couldHappen(at, s)
		}
	}
}

// isAbsent is true if a forbidden step is known not to have happened. Otherwise it adds to the verdict.
func (c *check) isAbsent(at []any, s format.Step) bool {
	sure, unsure, why := c.countForbidden(s)
	switch {
	case sure != nil:
		finding := c.stepsFailure(at, failure.InAgent, forbiddenHappened+withHeaders(sure[0], s))
		finding.Expected = "never: " + s.String()
		c.find(finding)
		return false
	case unsure > 0:
		c.cannotSee(at, "that never "+s.String(), why)
		return false
	}
	return true
}

// countForbidden is count for a step that must not happen, and so errs towards finding it.
func (c *check) countForbidden(s format.Step) (sure []Step, unsure int, why string) {
	c.negated = true
	defer func() { c.negated = false }()
	return c.count(s)
}

// forbidden checks the forbidden steps alone, whatever else has failed, and leaves the verdict as it is.
func (c *check) forbidden() *failure.Failure {
	alone := *c // it shares the opinions, so that nobody is asked again
	alone.verdict = Verdict{Reasons: slices.Clone(c.verdict.Reasons)}
	alone.firstUnseen = ""
	for i, s := range c.expect.Never {
		alone.isAbsent([]any{"expect", "never", i}, s)
	}
	for i, s := range c.expect.Steps {
		if s.IsForbidden() {
			alone.isAbsent([]any{"expect", "steps", i}, s)
		}
	}
	alone.unchecked()
	return alone.verdict.Finding
}

// mentionForbidden keeps an earlier failure from hiding that a forbidden step happened.
func (c *check) mentionForbidden() {
	first, forbidden := c.verdict.Finding, c.verdict.Forbidden
	if forbidden == nil || !strings.HasPrefix(forbidden.Cause, forbiddenHappened) {
		return
	}
	if forbidden.Cause != first.Cause && forbidden.Location != first.Location {
		first.Cause += "\nAlso, " + forbidden.Cause
	}
}
