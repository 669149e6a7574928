package format

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const couldNeverFail = ", so this could never fail"

var exactRequest = regexp.MustCompile(`^[A-Z]+ /[^\s*]*$`)

func (t turnCheck) expectation() {
	e := t.Expect
	t.refuseIf(e.State != "" && t.Task == "", "only a task has a state", "expect", "state")
	t.refuseIf(e.State != "" && e.Fails != nil && *e.Fails != (e.State == "failed"), "fails and state contradict each other", "expect", "fails")
	t.refuseIf(e.Order != "" && e.Steps == nil, "order is that of steps, and there are none; steps: [] means no step at all", "expect", "order")
	t.matcher(e.Answer, place{at: path{"expect", "answer"}})
	for _, name := range sortedKeys(e.Prompts) {
		at := path{"expect", "prompts", name}
		t.find(cluster.Agent, name, at...)
		t.matcher(e.Prompts[name], place{at: at})
	}
	for _, name := range sortedKeys(e.Offers) {
		t.offer(name, e.Offers[name], path{"expect", "offers", name})
	}
	for k, step := range e.Steps {
		t.step(step, place{at: path{"expect", "steps", k}, negative: step.IsForbidden()})
	}
	for k, step := range e.Never {
		at := path{"expect", "never", k}
		t.refuseIf(step.Times != nil, "never counts nothing; write times under steps", at...)
		t.step(step, place{at: at, negative: true})
	}
}

func (t turnCheck) offer(agent string, offer Offer, at path) {
	t.find(cluster.Agent, agent, at...)
	t.refuseIf(t.Call != nil, "a direct call asks no model, so none is offered anything", at...)
	for _, tool := range offer.Tools {
		if peer, is := strings.CutPrefix(tool, DelegationPrefix); is {
			t.refusef(at, "%s is a delegation; write peers: [%s]", tool, peer)
		}
	}
}

func (t turnCheck) step(s Step, p place) {
	t.find(cluster.Agent, s.Agent, p.at...)
	t.find(cluster.Agent, s.Delegate, p.at...)
	t.refuseIf(count(s.Tool != "", s.Delegate != "", s.HTTP != "") != 1, "a step has exactly one of tool, delegate and http", p.at...)
	t.refuseIf(s.Result != nil && s.Error != nil, "a step has a result or an error, and not both", p.at...)
	t.refuseIf(s.Request != nil && s.HTTP == "", "only a step with http has a request", p.at...)
	t.refuseIf(s.Save != nil && p.negative, "a step that must not happen has nothing to save", p.at...)
	if s.HTTP != "" {
		t.request(s, p)
	}
	if p.negative {
		t.canHappen(s, p.at)
	}

	t.text(s.Tool, p)
	t.matcher(s.Request, p)
	t.headers(s, p)
	t.value(map[string]any(s.Args), p)
	p.mayLack = p.negative // a call that fails has no result, but then a turn is red anyway
	t.matcher(s.Result, p)
	p.mayLack = true
	t.matcher(s.Error, p)
}

func (t turnCheck) request(s Step, p place) {
	if _, served := t.HTTP[s.HTTP]; !served {
		t.refusef(p.at, "the scenario has no %q under http%s", s.HTTP, t.amongNames(s.HTTP, sortedKeys(t.HTTP)))
		return
	}
	if s.Request == nil {
		return
	}
	if s.Request.How == "" && !exactRequest.MatchString(reference.ReplaceAllString(s.Request.Text, "value")) {
		t.refusef(p.at, "a request is written like GET /path; for a part of one, use contains or matches")
		return
	}
	t.routed(s.HTTP, s.Request, p)
}

// canHappen refuses a forbidden call or delegation that no run could make.
func (t turnCheck) canHappen(s Step, at path) {
	if s.Delegate != "" {
		_, isPeer := slices.BinarySearch(t.peers, s.Delegate)
		t.refuseIf(t.tools != nil && !isPeer, "no agent has "+s.Delegate+" in its agentNetwork.access"+couldNeverFail, at...)
		t.takes(s.Delegate, "task", s.Args, at)
		return
	}
	isInvented := s.Error != nil && t.invents(s.Tool)
	if t.tools == nil || s.Tool == "" || isInvented {
		return
	}
	signatures, known := t.tools[s.Tool]
	if !known {
		hint := t.among(s.Tool, func() []string { return sortedKeys(t.tools) })
		t.refusef(at, "no agent offers a tool %q%s%s", s.Tool, couldNeverFail, hint)
		return
	}
	t.takes(s.Tool, strings.Join(signatures, ","), s.Args, at)
}

// takes refuses each argument that a Python signature lacks.
func (t turnCheck) takes(tool, signature string, args Wanted, at path) {
	parameters := manifest.Parameters(signature)
	if parameters == nil { // it takes any
		return
	}
	for _, name := range sortedKeys(args) {
		if _, has := parameters[name]; !has {
			problem := fmt.Sprintf("%s takes no argument %q%s", tool, name, couldNeverFail)
			t.refusef(at, "%s%s", problem, t.amongNames(name, sortedKeys(parameters)))
		}
	}
}

func (t turnCheck) invents(tool string) bool {
	for _, replies := range t.Model {
		for _, r := range replies {
			if slices.ContainsFunc(r.Call, func(c Call) bool { return c.Invented && c.Tool == tool }) {
				return true
			}
		}
	}
	return false
}
