package format

import (
	"slices"
	"strings"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// count gives how many of the conditions hold.
func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (c *check) cases() {
	worldText := sync.OnceValue(func() string { return JSON([]any{c.Objects.Objects, c.Stubs, c.HTTP}) })
	named := map[string]bool{}
	for i, written := range c.Cases {
		if named[written.Name] {
			c.refuse(path{"cases", i, "name"}, "another case is named %q", written.Name)
		}
		named[written.Name] = true
		c.fresh(written.Fresh, path{"cases", i, "fresh"})
		if written.Only == Scripted && c.Deployed() {
			c.refuse(path{"cases", i, "only"}, "with no manifests every run is live, so this case would never run")
		}
		for k, tag := range written.Tags {
			if strings.HasPrefix(tag, "needs-") || strings.HasPrefix(tag, "about-") {
				c.refuse(path{"cases", i, "tags", k}, "tags that begin with needs- or about- are the suite's own")
			}
		}
		turns, _ := c.Source.Find("cases", i, "turns")
		soFar := &caseSoFar{only: written.Only, saves: written.saves(), saved: map[string]bool{}, called: map[string]bool{}, stopped: map[string]bool{}}
		for j := range written.Turns {
			at := path{"cases", i, "turns", j}
			written.Turns[j].position = func(more ...any) string { return c.Position(slices.Concat(at, more)...) }
			written.Turns[j].node = turns.Content[j]
			t := turnCheck{check: c, Turn: written.Turns[j], at: at, worldText: worldText, soFar: soFar}
			t.opening()
			t.outage()
			t.directCall()
			t.addressee()
			t.replies()
			t.saves()
			t.expectation()
		}
	}
}

// saves names all the values that the case saves.
func (c Case) saves() (names []string) {
	for _, t := range c.Turns {
		names = append(names, sortedKeys(t.Save)...)
		for _, step := range t.Expect.Steps {
			names = append(names, sortedKeys(step.Save)...)
		}
	}
	return names
}

// A caseSoFar is a case, with what its turns have done up to the one that is checked.
type caseSoFar struct {
	only  string
	saves []string
	// saved has names, called the agents whose models have asked for a call, and stopped workloads.
	saved, called, stopped map[string]bool
}

// A turnCheck gathers what is wrong with one turn. Its methods' paths start at the turn.
type turnCheck struct {
	*check
	Turn
	at    path
	soFar *caseSoFar
	// worldText gives all that the manifests, the stubs and the outside APIs say.
	worldText func() string
}

func (t turnCheck) refusef(at path, format string, args ...any) {
	t.refuse(slices.Concat(t.at, at), format, args...)
}

func (t turnCheck) refuseIf(wrong bool, problem string, at ...any) {
	if wrong {
		t.refusef(at, "%s", problem)
	}
}

// find refuses a name that the manifests lack. The object need not exist.
func (t turnCheck) find(kind, name string, at ...any) manifest.Object {
	o := t.Objects.Find(kind, name)
	_, hasStub := t.Stubs[name]
	isThere := o.Exists() || hasStub && kind == cluster.MCPServer
	if name != "" && !isThere && !t.Deployed() {
		t.refusef(at, "the manifests have no %s %q%s", kind, name, t.among(name, func() []string { return t.Objects.Names(kind) }))
	}
	return o
}

// opening checks that a turn's keys go together.
func (t turnCheck) opening() {
	t.refuseIf(t.openings() != 1, "a turn has exactly one of user, task, iteration, remember, call, stop, start and restart")
	if t.IsOutage() {
		return
	}
	t.refuseIf(count(t.To != "", t.Call != nil) != 1, "a turn has to, or else call")
	t.refuseIf(t.Budgets != nil && t.Task == "", "budgets are for a task", "budgets")
	t.refuseIf(t.Stream && t.User == "", "only a chat can be streamed", "stream")
	t.refuseIf(t.Session != "" && t.User == "" && t.Task == "", "only a chat or a task has a session", "session")
	t.refuseIf(t.Iteration != "" && (t.As != "" || t.Headers != nil), "an iteration has no caller, and so no as and no headers", "iteration")
	t.maskHeaders()
}

func (t turnCheck) directCall() {
	if t.Call == nil {
		return
	}
	server := t.find(cluster.MCPServer, t.Call.Server, "call")
	tools := sortedKeys(server.Signatures())
	if stubs, stubbed := t.Stubs[t.Call.Server]; stubbed {
		tools = sortedKeys(stubs)
	}
	if tools != nil && !slices.Contains(tools, t.Call.Tool) {
		t.refusef(path{"call"}, "%s has no tool %q%s", t.Call.Server, t.Call.Tool, t.amongNames(t.Call.Tool, tools))
	}
}

// addressee checks that the agent can have such a turn.
func (t turnCheck) addressee() {
	to := t.find(cluster.Agent, t.To, "to")
	if to.Exists() {
		isRequest := t.User != "" || t.Task != ""
		t.refuseIf(t.Iteration != "" && to.Goal() == "", "the Agent "+t.To+" has no config.autonomous.goal, and so no iterations", "iteration")
		t.refuseIf(isRequest && !to.IsExposed(), "the Agent "+t.To+" has expose: false, so nothing can reach it", "to")
	}
	if t.Remember != "" {
		expects := JSON(t.Expect) != JSON(Expectation{})
		t.refuseIf(t.Deployed(), "remember would write to a MemoryStore that is not the suite's, so it needs manifests", "remember")
		t.refuseIf(to.Exists() && to.Store() == "", "the Agent "+t.To+" has no config.memory.memoryStore to remember it in", "remember")
		t.refuseIf(t.Model != nil || t.Save != nil || expects, "remember asks no model, and has nothing to expect or save", "remember")
	}
}

func (t turnCheck) replies() {
	called := t.soFar.called
	for _, agent := range sortedKeys(t.Model) {
		t.find(cluster.Agent, agent, "model", agent)
		afterLastingFailure := false
		for k, r := range t.Model[agent] {
			at := path{"model", agent, k}
			t.reply(r, at)
			t.refuseIf(afterLastingFailure, "the reply before this one fails always, so this one is never given", at...)
			if t.resultPaths(at) && !called[agent] {
				t.refusef(at, "{{result}} has no value here, since the model of %s has asked for no call yet in this case", agent)
			}
			afterLastingFailure = r.Fail != nil && r.Fail.Times == "always"
			callsInWords := r.Say != nil && strings.Contains(*r.Say, `"arguments"`) // as in string mode
			if r.Calls() != nil || callsInWords {
				called[agent] = true
			}
		}
	}
}

func (t turnCheck) reply(r Reply, at path) {
	answers := r.Say != nil || r.Calls() != nil
	if count(answers, r.Fail != nil) != 1 || count(r.Call != nil, r.Delegate != nil) > 1 {
		t.refusef(at, "a reply has one of say, call, delegate and fail; say may stand beside a call or a delegation")
	}
	for _, call := range r.Call {
		t.refuseIf(call.Raw != "" && call.Args != nil, "a call has args or raw, and not both", at...)
	}
	if r.Delegate != nil {
		t.find(cluster.Agent, r.Delegate.To, at...)
	}
}
