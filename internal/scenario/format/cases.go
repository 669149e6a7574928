package format

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

var (
	request = regexp.MustCompile(`^[A-Z]+ /[^\s*]*$`)
)

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (c *check) cases() {
	seen := map[string]bool{}
	for i, written := range c.Cases {
		if seen[written.Name] {
			c.refuse(path{"cases", i, "name"}, "another case is named %q", written.Name)
		}
		if written.Fresh && c.Deployed() {
			c.refuse(path{"cases", i, "fresh"}, "fresh would restart pods that are not the suite's, so it needs manifests")
		}
		for k, tag := range written.Tags {
			if strings.HasPrefix(tag, "needs-") || strings.HasPrefix(tag, "about-") {
				c.refuse(path{"cases", i, "tags", k}, "tags that begin with needs- or about- are the suite's own")
			}
		}
		seen[written.Name] = true
		called := map[string]bool{}
		for j := range written.Turns {
			at := path{"cases", i, "turns", j}
			written.Turns[j].position = func(more ...any) string { return c.Position(slices.Concat(at, more)...) }
			t := turnCheck{c, written.Turns[j], at}
			t.opening()
			t.replies(called)
			t.expectation()
		}
	}
}

type turnCheck struct {
	*check
	Turn
	at path
}

func (t turnCheck) refuseIf(wrong bool, problem string, at ...any) {
	if wrong {
		t.refuse(slices.Concat(t.at, at), "%s", problem)
	}
}

func (t turnCheck) find(kind, name string, at ...any) manifest.Object {
	o := t.Objects.Find(kind, name)
	if _, stubbed := t.Stubs[name]; name != "" && !t.Deployed() && !o.Exists() && (!stubbed || kind != cluster.MCPServer) {
		t.refuseIf(true, fmt.Sprintf("the manifests have no %s %q%s", kind, name, t.among(name, func() []string { return t.Objects.Names(kind) })), at...)
	}
	return o
}

func (t turnCheck) opening() {
	t.refuseIf(count(t.User != "", t.Task != "", t.Iteration != "", t.Remember != "", t.Call != nil) != 1, "a turn has exactly one of user, task, iteration, remember and call")
	t.refuseIf((t.To == "") != (t.Call != nil), "a turn has to, or else call")
	t.refuseIf(t.Budgets != nil && t.Task == "", "budgets are for a task", "budgets")
	t.refuseIf(t.Stream && t.User == "", "only a chat can be streamed", "stream")
	t.refuseIf(t.Session != "" && t.User+t.Task == "", "only a chat or a task has a session", "session")
	t.refuseIf(t.Iteration != "" && (t.As != "" || t.Headers != nil), "an iteration has no caller, and so no as and no headers", "iteration")
	for name, value := range t.Headers {
		redact.AddVariable(strings.ReplaceAll(strings.ToLower(name), "cookie", "token"), value)
	}
	if t.Call != nil {
		tools := sortedKeys(t.find(cluster.MCPServer, t.Call.Server, "call").Signatures())
		if stubs, stubbed := t.Stubs[t.Call.Server]; stubbed {
			tools = sortedKeys(stubs)
		}
		if tools != nil && !slices.Contains(tools, t.Call.Tool) {
			t.refuseIf(true, fmt.Sprintf("%s has no tool %q%s", t.Call.Server, t.Call.Tool, t.among(t.Call.Tool, func() []string { return tools })), "call")
		}
	}
	to := t.find(cluster.Agent, t.To, "to")
	if to.Exists() {
		t.refuseIf(t.Iteration != "" && to.Goal() == "", "the Agent "+t.To+" has no config.autonomous.goal, and so no iterations", "iteration")
		t.refuseIf(t.User+t.Task != "" && !to.IsExposed(), "the Agent "+t.To+" has expose: false, so nothing can reach it", "to")
	}
	if t.Remember != "" {
		t.refuseIf(t.Deployed(), "remember would write to a MemoryStore that is not the suite's, so it needs manifests", "remember")
		t.refuseIf(to.Exists() && to.Store() == "", "the Agent "+t.To+" has no config.memory.memoryStore to remember it in", "remember")
		t.refuseIf(t.Model != nil || JSON(t.Expect) != JSON(Expectation{}), "remember asks no model, and has nothing to expect", "remember")
	}
}

// replies notes in called which agents' models have asked for a call so far in the case.
func (t turnCheck) replies(called map[string]bool) {
	for _, agent := range sortedKeys(t.Model) {
		t.find(cluster.Agent, agent, "model", agent)
		for k, r := range t.Model[agent] {
			at := path{"model", agent, k}
			t.refuseIf(count(r.Say != nil || r.Calls() != nil, r.Fail != nil) != 1 || r.Call != nil && r.Delegate != nil, "a reply has one of say, call, delegate and fail; say may stand beside a call or a delegation", at...)
			t.refuseIf(k > 0 && t.Model[agent][k-1].Fail != nil && t.Model[agent][k-1].Fail.Times == "always", "the reply before this one fails always, so this one is never given", at...)
			t.refuseIf(!called[agent] && Result.MatchString(JSON(r)), "{{result}} has no value here, since the model of "+agent+" has asked for no call yet in this case", at...)
			for _, call := range r.Call {
				t.refuseIf(call.Raw != "" && call.Args != nil, "a call has args or raw, and not both", at...)
			}
			if r.Delegate != nil {
				t.find(cluster.Agent, r.Delegate.To, at...)
			}
			called[agent] = called[agent] || r.Calls() != nil || r.Say != nil && strings.Contains(*r.Say, `"arguments"`) // as in string mode
		}
	}
}

func (t turnCheck) expectation() {
	e := t.Expect
	t.refuseIf(e.State != "" && t.Task == "", "only a task has a state", "expect", "state")
	t.refuseIf(e.State != "" && e.Fails != nil && *e.Fails != (e.State == "failed"), "fails and state contradict each other", "expect", "fails")
	t.refuseIf(e.Order != "" && e.Steps == nil, "order is that of steps, and there are none; steps: [] means no step at all", "expect", "order")
	for _, name := range sortedKeys(e.Prompts) {
		t.find(cluster.Agent, name, "expect", "prompts", name)
	}
	for k, step := range e.Steps {
		if t.step(step, "expect", "steps", k); step.Times != nil && *step.Times == 0 {
			t.canHappen(step, "expect", "steps", k)
		}
	}
	for k, step := range e.Never {
		t.step(step, "expect", "never", k)
		t.refuseIf(step.Times != nil, "never counts nothing; write times under steps", "expect", "never", k)
		t.canHappen(step, "expect", "never", k)
	}
}

func (t turnCheck) step(s Step, at ...any) {
	t.find(cluster.Agent, s.Agent, at...)
	t.find(cluster.Agent, s.Delegate, at...)
	t.refuseIf(count(s.Tool != "", s.Delegate != "", s.HTTP != "") != 1, "a step has exactly one of tool, delegate and http", at...)
	t.refuseIf(s.Result != nil && s.Error != nil, "a step has a result or an error, and not both", at...)
	t.refuseIf(s.Request != nil && s.HTTP == "", "only a step with http has a request", at...)
	t.refuseIf(s.Request != nil && s.Request.How == "" && !request.MatchString(s.Request.Text), "a request is written like GET /path; for a part of one, use contains or matches", at...)
	if _, served := t.HTTP[s.HTTP]; s.HTTP != "" && !served {
		t.refuseIf(true, fmt.Sprintf("the scenario has no %q under http%s", s.HTTP, t.among(s.HTTP, func() []string { return sortedKeys(t.HTTP) })), at...)
	}
}

// canHappen refuses a forbidden step that no run could take.
func (t turnCheck) canHappen(s Step, at ...any) {
	const always = ", so this could never fail"
	signatures, known := t.tools[s.Tool]
	switch _, isPeer := slices.BinarySearch(t.peers, s.Delegate); {
	case s.Delegate != "":
		t.refuseIf(t.tools != nil && !isPeer, "no agent has "+s.Delegate+" in its agentNetwork.access"+always, at...)
		signatures = []string{"task"}
	case t.tools == nil || s.Tool == "" || s.Error != nil && t.invents(s.Tool):
		return
	case !known:
		t.refuseIf(true, fmt.Sprintf("no agent offers a tool %q%s%s", s.Tool, always, t.among(s.Tool, func() []string { return sortedKeys(t.tools) })), at...)
		return
	}
	parameters := manifest.Parameters(strings.Join(signatures, ","))
	for _, name := range sortedKeys(s.Args) {
		if _, takes := parameters[name]; parameters != nil && !takes {
			t.refuseIf(true, fmt.Sprintf("%s takes no argument %q%s%s", s.Tool+s.Delegate, name, always, t.among(name, func() []string { return sortedKeys(parameters) })), at...)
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
