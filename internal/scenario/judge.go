package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/subset"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

const apology = "Sorry, I encountered an error: "

// An outcome is what happened in a turn.
type outcome struct {
	answer, state string
	calls         []report.Call
	// prompts is nil where the models are real.
	prompts map[string][]string
	// unseen names the agents whose steps cannot be seen.
	unseen []string
	// misplay is how the script and the agents failed to fit, or "".
	misplay, misplayed string
}

// A finding is why a turn fails.
type finding struct{ cause, wanted, seen, at string }

func (s step) matches(c report.Call) bool {
	var wanted, given any
	text, _ := json.Marshal(s.Args) // for numbers as JSON has them
	_, _ = json.Unmarshal(text, &wanted), json.Unmarshal(c.Args, &given)
	return (s.Agent == "" || s.Agent == c.Agent) && s.Tool == c.Tool && s.Delegate == c.Delegate && (s.Args == nil || subset.First("", wanted, given, anyObject) == nil) &&
		(s.Result == nil || !c.Failed && s.Result.holds(c.Result)) && (s.Error == nil || c.Failed && (c.Result == "" || s.Error.holds(c.Result)))
}

// anyObject lets {} stand for an object with any keys.
func anyObject(wanted, given any) bool {
	_, wantsObject := wanted.(fields)
	_, isObject := given.(fields)
	return wantsObject && isObject
}

func lines[T fmt.Stringer](items []T, none string) string {
	var numbered []string
	for i, item := range items {
		numbered = append(numbered, fmt.Sprintf("%d. %s", i+1, item))
	}
	return cmp.Or(strings.Join(numbered, "\n"), none)
}

// judge gives the first finding, a cause before its effects, or nil. It also names the expectations that it could not check.
func (t turn) judge(o outcome, faults known.List) (f *finding, unchecked []string) {
	e := t.Expect
	aboutSteps := func(at string, format string, args ...any) *finding {
		return &finding{fmt.Sprintf(format, args...), lines(e.Steps, "(the turn names no steps)"), lines(o.calls, "(no step)") + fmt.Sprintf("\nanswer: %q", o.answer), at}
	}
	if o.prompts == nil && len(e.Prompts) > 0 {
		unchecked, e.Prompts = append(unchecked, "prompts, which a real model does not record"), nil
	}
	if o.unseen != nil && len(e.Steps)+len(e.Never) > 0 {
		unchecked = append(unchecked, "the steps of "+strings.Join(o.unseen, ", ")+", which keeps no events")
		e.Steps = slices.DeleteFunc(slices.Clone(e.Steps), func(s step) bool {
			return s.Agent == "" || !slices.ContainsFunc(o.calls, func(c report.Call) bool { return c.Agent == s.Agent }) && (slices.Contains(o.unseen, s.Agent) || slices.Contains(o.unseen, t.To))
		})
	}
	// A worker's mistake comes after the delegation that it makes fail.
	if i := slices.IndexFunc(o.calls, func(c report.Call) bool { return c.NotOffered != "" }); i >= 0 {
		return aboutSteps(t.at("model", o.calls[i].Agent), "%s", o.calls[i].NotOffered), unchecked
	}
	toolsFirst := func(a, b report.Call) int { return min(len(a.Delegate), 1) - min(len(b.Delegate), 1) }
	for _, c := range slices.SortedStableFunc(slices.Values(o.calls), toolsFirst) {
		expects := func(s step) bool { return s.Error != nil && s.matches(c) }
		switch {
		case !c.Failed || c.Result == "" && o.prompts != nil:
		case !slices.ContainsFunc(e.Steps, expects):
			return aboutSteps(t.at("expect", "steps"), "%s failed, and no step expects that error: %s%s", cmp.Or(c.Tool, "the delegation to "+c.Delegate), c.Result, knownFault(faults, c.Result)), unchecked
		case c.Result == "":
			unchecked = append(unchecked, "the text of an error, which events do not keep")
		}
	}
	if failed := strings.HasPrefix(o.answer, apology); o.misplay != "" || failed && e.Answer == nil {
		if failed && !strings.Contains(o.answer, "no reply left") {
			return aboutSteps(t.at(), "the run of %s failed: %s", t.To, strings.TrimPrefix(o.answer, apology)), unchecked
		}
		return aboutSteps(t.at("model", o.misplayed), "%s", o.misplay), unchecked
	}
	rest := o.calls
	for i, s := range e.Steps {
		found := slices.IndexFunc(rest, s.matches)
		if found < 0 {
			return aboutSteps(t.at("expect", "steps", i), "step %d did not happen%s: %s", i+1, whyNot(s, o.calls), s), unchecked
		}
		rest = rest[found+1:]
	}
	for i, s := range e.Never {
		if found := slices.IndexFunc(o.calls, s.matches); found >= 0 {
			return aboutSteps(t.at("expect", "never", i), "this must never happen, and did: %s", o.calls[found]), unchecked
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(e.Prompts)) {
		if !slices.ContainsFunc(o.prompts[agent], e.Prompts[agent].holds) {
			return &finding{fmt.Sprintf("the model of %s did not receive %s", agent, e.Prompts[agent]), e.Prompts[agent].String(), fmt.Sprintf("%q", o.prompts[agent]), t.at("expect", "prompts", agent)}, unchecked
		}
	}
	if wanted := cmp.Or(e.State, "completed"); t.Task != "" && o.state != wanted {
		return &finding{fmt.Sprintf("the task is %s: %s", o.state, o.answer), wanted, o.state, t.at("expect", "state")}, unchecked
	} else if !e.Answer.holds(o.answer) {
		return &finding{"the answer differs", e.Answer.String(), fmt.Sprintf("%q\nafter: %s", o.answer, lines(o.calls, "no step")), t.at("expect", "answer")}, unchecked
	}
	return nil, unchecked
}

func whyNot(s step, calls []report.Call) string {
	if slices.ContainsFunc(calls, s.matches) {
		return " in this order"
	} else if i := slices.IndexFunc(calls, step{Agent: s.Agent, Tool: s.Tool, Delegate: s.Delegate}.matches); i >= 0 {
		return fmt.Sprintf(" (the nearest is: %s)", calls[i])
	}
	return ""
}

func knownFault(faults known.List, message string) string {
	ofTools := slices.DeleteFunc(slices.Clone(faults), func(f known.Failure) bool { return f.Component != component.PythonString })
	if fault, found := ofTools.Expecting(report.Failure{Message: message, Observed: message}); found {
		return "\nThat is a known fault of KAOS: " + fault.Reason + " Import and define what a tool needs inside it."
	}
	return ""
}
