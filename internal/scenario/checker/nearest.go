package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// An aspect is a part of a call, in the order in which they are compared.
type aspect int

const (
	inSending aspect = iota
	inRequest
	inArgs
	inHeaders
	inEnd
)

// A miss says why a call is not an expected step.
type miss struct {
	call   int
	aspect aspect
	why    string
}

// tooFew reports a step that happened less often than expected, with what the nearest other call got wrong.
func (c *check) tooFew(at []any, s format.Step, cause string) {
	near, found := c.nearest(s)
	if !found {
		c.aboutSteps(at, failure.InAgent, "%s: %s", cause, s)
		return
	}
	step := c.Steps[near.call]
	layer := failure.InAgent
	if near.aspect == inEnd || step.Origin == ByTool {
		layer = layerOf([]Step{step})
	}
	finding := c.stepsFailure(at, layer, fmt.Sprintf("%s: %s; the nearest, observed step %d, %s", cause, s, near.call+1, near.why))
	if difference := diff(cmp.Or(s.Result, s.Error), step.Result); difference != "" && near.aspect == inEnd {
		finding.Observed = difference + "\n" + finding.Observed
	}
	c.find(finding)
}

// nearest gives the first of the calls that agree with a step for longest, and do not match it.
func (c *check) nearest(s format.Step) (best miss, found bool) {
	for i, step := range c.Steps {
		if !sameTarget(s, step) || c.matches(s, step) != broken {
			continue
		}
		aspect, why := c.firstDifference(s, step)
		if !found || aspect > best.aspect {
			best = miss{call: i, aspect: aspect, why: why}
			found = true
		}
	}
	return best, found
}

func (c *check) firstDifference(s format.Step, step Step) (aspect, string) {
	if s.Error == nil && step.Unsent() {
		return inSending, "never reached its tool"
	}
	if c.hasRequest(s, step) == broken {
		return inRequest, "asks for " + shown(step.Request)
	}
	if c.hasArgs(s, step) == broken {
		args, _ := format.ParseJSON(string(step.Args))
		return inArgs, c.describeMisfit(fields(s.Args), args, argumentSchema(step), nil) + " in its arguments"
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if c.hasHeaders(format.Step{Headers: map[string]*format.Matcher{name: s.Headers[name]}}, step) != broken {
			continue
		}
		if value, wasSent := step.Headers[strings.ToLower(name)]; wasSent {
			return inHeaders, fmt.Sprintf("was sent with %s: %q", name, shown(value))
		}
		return inHeaders, "was sent without the header " + name
	}
	switch {
	case s.Error != nil && !step.Failed:
		return inEnd, "did not fail"
	case step.Failed:
		return inEnd, fmt.Sprintf("failed with %q", shown(step.Result))
	}
	if result, isJSON := format.ParseJSON(step.Result); isJSON && (s.Result.How == "json" || s.Result.How == "every") {
		return inEnd, c.describeMisfit(s.Result, result, schema{}, nil) + " in its result"
	}
	return inEnd, fmt.Sprintf("returned %q", shown(step.Result))
}

// describeMisfit names the innermost value that does not fit.
func (c *check) describeMisfit(want, got any, s schema, at subset.Path) string {
	m, isMatcher := want.(*format.Matcher)
	items, _ := got.([]any)
	switch {
	case isMatcher && m.How == "json" && at == nil:
		return c.describeMisfit(m.Value, got, s, subset.Path{})
	case isMatcher && m.How == "every":
		for i, item := range items {
			if c.fits(m.Value, item, s.item(i)) == broken {
				return c.describeMisfit(m.Value, item, s.item(i), slices.Concat(at, subset.Path{i}))
			}
		}
	case !isMatcher:
		for leaf := range subset.Leaves(want, got) {
			types := s.at(leaf.Path, got)
			if len(leaf.Path) > 0 && c.leafFits(leaf.Want, leaf.Got, types) == broken {
				return c.describeMisfit(leaf.Want, leaf.Got, types, slices.Concat(at, leaf.Path))
			}
		}
	}
	if _, isAbsent := got.(subset.Absent); isAbsent {
		return "has no " + at.String()
	}
	// Whether a value is a secret may depend on its key, which a path does not show to the masking.
	for _, key := range at {
		if name, isKey := key.(string); isKey && redact.IsSecretField(name) {
			return "has another " + at.String()
		}
	}
	return fmt.Sprintf("has %s at %s", shown(format.JSON(got)), at)
}

func shown(text string) string { return redact.Clip(text, shownBytes) }
