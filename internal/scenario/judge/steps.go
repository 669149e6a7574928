package judge

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func sameTarget(s format.Step, step Step) bool {
	return (s.Agent == "" || s.Agent == step.Agent) && s.Delegate == step.Delegate && s.HTTP == step.HTTP && (s.Tool == step.Tool || s.Tool != "" && step.Of.isNamed(s.Tool))
}

func (c *check) matches(s format.Step, step Step) truth {
	if !sameTarget(s, step) || s.Error == nil && step.Unsent() || s.Error != nil && !step.Failed && !step.EndUnseen() || s.Result != nil && step.Failed {
		return broken
	}
	result := held
	if s.Request != nil && s.Request.How == "" {
		result = truthOf(isRequest(s.Request.Text, step.Request))
	} else if s.Request != nil {
		result = c.holdsInOne(s.Request, step.requests())
	}
	if args, _ := format.ParseJSON(string(step.Args)); result != broken && len(s.Args) > 0 {
		types := schemaOf(step.Of.Schema)
		if step.Of.Schema == nil {
			types = untyped
		}
		fit := c.fits(fields(s.Args), args, types)
		if other, has := format.ParseJSON(step.OtherArgs); has {
			fit = max(fit, c.fits(fields(s.Args), other, types))
		}
		if fit == broken && step.ArgsUnread != "" {
			c.doubt = step.ArgsUnread
			fit = unseen
		}
		result = min(result, fit)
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
	if why = c.hides(s); why != "" {
		unsure = len(c.Steps) + 1<<30
	} else if unsure > 0 {
		why = c.doubt
	}
	return sure, unsure, why
}

func (c *check) steps() {
	var wanted []int
	for i, s := range c.expect.Steps {
		at := []any{"expect", "steps", i}
		sure, unsure, why := c.count(s)
		switch {
		case s.Times != nil && (len(sure) > *s.Times || len(sure)+unsure < *s.Times):
			c.aboutSteps(at, layerOf(sure), "step %d happened %d times, and not %d: %s", i+1, len(sure), *s.Times, s)
		case s.Times == nil && len(sure)+unsure == 0:
			c.missing(at, i, s)
		case unsure > 0 && (s.Times != nil || len(sure) == 0):
			c.cannotSee(at, s.String(), why)
		case s.Times != nil && *s.Times == 0:
			c.couldHappen(at, s)
		case s.Times != nil && c.expect.Order != "":
			wanted = append(wanted, slices.Repeat([]int{i}, *s.Times)...)
		default:
			wanted = append(wanted, i)
		}
	}
	exact := c.expect.Order == "exact" || c.expect.Steps != nil && len(c.expect.Steps) == 0
	if c.verdict.Finding != nil || exact && c.verdict.Unchecked != nil {
		return
	}
	arrange, at := c.inOrder, []any{"expect", "steps"}
	if exact {
		arrange = c.exactly
	} else if c.expect.Order == "any" {
		arrange = c.inAnyOrder
	}
	switch problem := arrange(wanted, held); {
	case problem != "" && arrange(wanted, unseen) != "" && (exact || c.Gaps == nil):
		c.aboutSteps(at, layerOf(nil), "%s", problem)
	case c.Gaps != nil && (exact || problem != ""):
		c.cannotSee(at, "all the steps and their order", c.Gaps[0].Why)
	case problem != "":
		c.cannotSee(at, "the order of the steps", c.doubt)
	}
}

func (c *check) missing(at []any, i int, s format.Step) {
	bare, layer := s, layerOf(nil)
	bare.Result, bare.Error = nil, nil
	nearest := slices.IndexFunc(c.Steps, func(step Step) bool { return sameTarget(s, step) })
	if alike := slices.IndexFunc(c.Steps, func(step Step) bool { return c.matches(bare, step) == held }); alike >= 0 {
		nearest, layer = alike, layerOf(c.Steps[alike:])
	} else if nearest < 0 {
		c.aboutSteps(at, layer, "step %d did not happen: %s", i+1, s)
		return
	}
	step := c.Steps[nearest]
	c.aboutSteps(at, layer, "step %d did not happen (the nearest is: %s): %s", i+1, step, s)
	if difference := diff(cmp.Or(s.Result, s.Error), step.Result); difference != "" && c.verdict.Finding.Location == c.turn.At(at...) {
		c.verdict.Finding.Observed = difference + "\n" + c.verdict.Finding.Observed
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

// inAnyOrder gives each wanted step a call of its own, and moves an earlier one on where that frees a call.
func (c *check) inAnyOrder(wanted []int, least truth) string {
	owner := map[int]int{}
	var place func(i int, tried map[int]bool) bool
	place = func(i int, tried map[int]bool) bool {
		for j, step := range c.Steps {
			if !tried[j] && c.matches(c.expect.Steps[i], step) >= least {
				tried[j] = true
				if other, taken := owner[j]; !taken || place(other, tried) {
					owner[j] = i
					return true
				}
			}
		}
		return false
	}
	for _, i := range wanted {
		if !place(i, map[int]bool{}) {
			return fmt.Sprintf("step %d has no call of its own: %s", i+1, c.expect.Steps[i])
		}
	}
	return ""
}

func (c *check) never() {
	for i, s := range c.expect.Never {
		at := []any{"expect", "never", i}
		if sure, unsure, why := c.count(s); sure != nil {
			c.aboutSteps(at, layerOf(nil), "this must never happen, and did: %s", sure[0])
			c.verdict.Finding.Expected = "never: " + s.String()
			return
		} else if unsure > 0 {
			c.cannotSee(at, "that never "+s.String(), why)
		} else {
			c.couldHappen(at, s)
		}
	}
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
	offered, open, types := false, false, map[string]schema{}
	for _, tool := range c.Tools {
		if names = append(names, tool.Name); tool.isNamed(name) {
			properties, _ := tool.Schema["properties"].(fields)
			offered, open = true, open || properties == nil || tool.Schema["additionalProperties"] == true
			for key, property := range properties {
				types[key] = append(types[key], schemaOf(property)...)
			}
		}
	}
	if !offered && c.Unlisted != "" {
		c.cannotSee(at, "whether any agent offers "+name, c.Unlisted)
	} else if !offered {
		c.aboutSteps(at, "", "no agent offers %q, so this could never fail%s", name, mistakes.Among(name, names))
	}
	for _, key := range slices.Sorted(maps.Keys(s.Args)) {
		if offered && !open && types[key] == nil {
			c.aboutSteps(at, "", "%s takes no argument %q, so this could never fail%s", name, key, mistakes.Among(key, slices.Collect(maps.Keys(types))))
		} else if offered && !open && !types[key].takes(s.Args[key]) {
			c.aboutSteps(at, "", "%s cannot take %s as %q, so this could never fail; is a matcher misspelt?", name, format.JSON(s.Args[key]), key)
		}
	}
}
