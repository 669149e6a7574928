package checker

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func sameTarget(s format.Step, step Step) bool {
	isItsTool := s.Tool == step.Tool || s.Tool != "" && step.Of.isNamed(s.Tool)
	return (s.Agent == "" || s.Agent == step.Agent) && s.Delegate == step.Delegate && s.HTTP == step.HTTP && isItsTool
}

func (c *check) matches(s format.Step, step Step) truth {
	if !sameTarget(s, step) || s.Error == nil && step.Unsent() || s.Error != nil && !step.Failed && !step.EndUnseen() || s.Result != nil && step.Failed {
		return broken
	}
	result := c.hasRequest(s, step)
	if result != broken {
		result = min(result, c.hasArgs(s, step))
	}
	if result != broken {
		result = min(result, c.hasHeaders(s, step))
	}
	m := cmp.Or(s.Result, s.Error)
	switch {
	case result == broken || m == nil:
		return result
	case step.EndUnseen():
		c.doubt = "how this call ended was not seen: " + step.String()
		return unseen
	}
	return min(result, c.holdsOfResult(m, step.results()))
}

func (c *check) hasRequest(s format.Step, step Step) truth {
	switch {
	case s.Request == nil:
		return held
	case s.Request.How == "":
		return truthOf(isRequest(s.Request.Text, step.Request))
	}
	return c.holdsInOne(s.Request, step.requests())
}

func (c *check) hasArgs(s format.Step, step Step) truth {
	if len(s.Args) == 0 {
		return held
	}
	args, _ := format.ParseJSON(string(step.Args))
	types := argumentSchema(step)
	fit := c.fits(fields(s.Args), args, types)
	if other, has := format.ParseJSON(step.OtherArgs); has {
		fit = max(fit, c.fits(fields(s.Args), other, types))
	}
	if fit == broken && step.ArgsUnread != "" {
		c.doubt = step.ArgsUnread
		return unseen
	}
	return fit
}

func argumentSchema(step Step) schema {
	if step.Of.Schema == nil {
		return untyped
	}
	return schemaOf(step.Of.Schema)
}

// holdsOfResult looks in each form of a result, of which the first is the whole. A judge or a command must approve of that one.
func (c *check) holdsOfResult(m *format.Matcher, texts []string) truth {
	return c.combine(m, func(plain *format.Matcher) truth {
		if isOpinion := plain.How == "judge" || plain.How == "command"; isOpinion && !c.negated {
			return c.holds(plain, texts[0])
		}
		return c.holdsInOne(plain, texts)
	})
}

// isRequest is true for a request with that method and path, and at least that query.
func isRequest(wanted, sent string) bool {
	wanted, wantedQuery, _ := strings.Cut(wanted, "?")
	sent, sentQuery, _ := strings.Cut(sent, "?")
	some, _ := url.ParseQuery(strings.ReplaceAll(wantedQuery, ";", "%3B"))
	all, _ := url.ParseQuery(strings.ReplaceAll(sentQuery, ";", "%3B"))
	for key, values := range some {
		if slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(all[key], value) }) {
			return false
		}
	}
	return decoded(wanted) == decoded(sent)
}

// anyNumber is how many steps a gap may hide.
const anyNumber = 1 << 30

// count gives how many steps are like s for certain, and how many may be. why says what may hide more.
func (c *check) count(s format.Step) (sure []Step, unsure int, why string) {
	for _, step := range c.Steps {
		switch c.matches(s, step) {
		case held:
			sure = append(sure, step)
		case unseen:
			unsure++
		}
	}
	if why := c.hides(s); why != "" {
		return sure, anyNumber, why
	}
	return sure, unsure, c.doubt
}

func (c *check) steps() {
	var wanted []int
	for i, s := range c.expect.Steps {
		places := c.step(i, s)
		wanted = append(wanted, slices.Repeat([]int{i}, places)...)
	}
	if c.verdict.Finding == nil {
		c.order(wanted)
	}
}

// step checks how often an expected step happened, and gives the number of places that it has in the order.
func (c *check) step(i int, s format.Step) (places int) {
	at := []any{"expect", "steps", i}
	count := c.count
	if s.IsForbidden() {
		count = c.countForbidden
	}
	sure, unsure, why := count(s)
	least, most := len(sure), len(sure)+unsure
	counted := s.Times != nil
	switch {
	case counted && *s.Times > most:
		c.tooFew(at, s, fmt.Sprintf("step %d happened %d times, and not %d", i+1, least, *s.Times))
	case counted && *s.Times < least:
		c.aboutSteps(at, layerOf(sure), "step %d happened %d times, and not %d: %s", i+1, least, *s.Times, s)
	case !counted && most == 0:
		c.tooFew(at, s, fmt.Sprintf("step %d did not happen", i+1))
	case unsure > 0 && (counted || least == 0):
		c.cannotSee(at, s.String(), why)
	case s.IsForbidden():
		c.couldHappen(at, s)
	case counted && c.expect.Order != "":
		return *s.Times
	default:
		return 1
	}
	return 0
}

// order checks how the steps are arranged. wanted has an index of the expected steps for each place.
func (c *check) order(wanted []int) {
	expectsNone := c.expect.Steps != nil && len(c.expect.Steps) == 0
	exact := c.expect.Order == "exact" || expectsNone
	if exact && c.verdict.Unchecked != nil { // a step that was not seen has no place
		return
	}
	arrange := c.inOrder
	if exact {
		arrange = c.exactly
	} else if c.expect.Order == "any" {
		arrange = c.inAnyOrder
	}
	at := []any{"expect", "steps"}
	problem := arrange(wanted, held)
	gapMayMend := !exact && c.Gaps != nil
	switch {
	case problem != "" && !gapMayMend && arrange(wanted, unseen) != "":
		c.aboutSteps(at, layerOf(nil), "%s", problem)
	case c.Gaps != nil && (exact || problem != ""):
		c.cannotSee(at, "all the steps and their order", c.Gaps[0].Why)
	case problem != "":
		c.cannotSee(at, "the order of the steps", c.doubt)
	}
}

// The three arrangements give "" if the wanted steps can be found, each with at least that truth.

func (c *check) inOrder(wanted []int, least truth) string {
	rest := c.Steps
	for _, i := range wanted {
		found := slices.IndexFunc(rest, func(step Step) bool { return c.matches(c.expect.Steps[i], step) >= least })
		if found < 0 {
			return fmt.Sprintf("step %d did not happen in this order: %s", i+1, c.expect.Steps[i])
		}
		rest = rest[found+1:]
	}
	return ""
}

func (c *check) exactly(wanted []int, least truth) string {
	for _, step := range c.Steps {
		if len(wanted) > 0 && c.matches(c.expect.Steps[wanted[0]], step) >= least {
			wanted = wanted[1:]
		} else if !step.FramesTurn() && !step.Unsent() {
			return "this step is not expected, or not here: " + step.String()
		}
	}
	if len(wanted) > 0 {
		return fmt.Sprintf("step %d did not happen in this order: %s", wanted[0]+1, c.expect.Steps[wanted[0]])
	}
	return ""
}

func (c *check) inAnyOrder(wanted []int, least truth) string {
	fits := func(place, call int) bool { return c.matches(c.expect.Steps[wanted[place]], c.Steps[call]) >= least }
	place := firstUnpaired(len(wanted), len(c.Steps), fits)
	if place < 0 {
		return ""
	}
	i := wanted[place]
	return fmt.Sprintf("step %d has no call of its own: %s", i+1, c.expect.Steps[i])
}

// couldHappen refuses a forbidden step that no run could take, where only the running pods can tell.
func (c *check) couldHappen(at []any, s format.Step) {
	name := s.Tool
	if s.Delegate != "" {
		name = format.DelegationPrefix + s.Delegate
	}
	if name == "" || slices.ContainsFunc(c.Steps, func(step Step) bool { return step.Unsent() && sameTarget(s, step) }) {
		return
	}
	var names []string
	var offered []Tool
	for _, tool := range c.Tools {
		names = append(names, tool.Name)
		if tool.isNamed(name) {
			offered = append(offered, tool)
		}
	}
	switch {
	case offered != nil:
		if why := whyNoneTakes(offered, s.Args); why != "" {
			c.aboutSteps(at, "", "%s %s", name, why)
		}
	case c.Unlisted != "":
		c.cannotSee(at, "whether any agent offers "+name, c.Unlisted)
	default:
		c.aboutSteps(at, "", "no agent offers %q%s%s", name, couldNeverFail, mistakes.Among(name, names))
	}
}
