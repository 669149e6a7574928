package reader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// OutputTool begins the name of the tool by which a custom agent's model gives a structured answer.
const OutputTool = "final_result"

// retryAdvice is what Pydantic AI adds to the error of a tool.
const retryAdvice = "\n\nFix the errors and try again."

// NewStep describes a call that has not ended. A delegation's tool gives a delegation.
func NewStep(agent, tool, args string) checker.Step {
	step := checker.Step{Call: report.Call{Agent: agent, Tool: tool}, Outcome: checker.Pending}
	if json.Valid([]byte(args)) {
		step.Args = json.RawMessage(args)
	} else if args != "" {
		step.Args = json.RawMessage(format.JSON(args))
	}
	redact.AddFields(step.Args)
	if peer, is := strings.CutPrefix(tool, format.DelegationPrefix); is {
		step.Tool = ""
		step.Delegate = peer
	}
	return step
}

// EndAsTold ends a step that passed no tap, by what its model was told.
func EndAsTold(step *checker.Step, told string) {
	outcome := checker.Returned
	if step.Failed || soundsFailed(told) {
		outcome = checker.Errored
	}
	step.End(outcome, strings.TrimSuffix(told, retryAdvice))
}

func soundsFailed(told string) bool {
	return strings.HasSuffix(told, retryAdvice) || strings.HasPrefix(told, "[Delegation failed: ") || strings.HasPrefix(told, "Error calling tool '")
}

// A wish is a call that a model asked for, and that no request has carried out yet.
type wish struct {
	*Asked
	// step is its index in the trace.
	step int
	args string
}

// A cause is a call of a server, to which that server's own requests belong.
type cause struct {
	Event
	agent string
	// late is set if the call is itself a late one.
	late *Late
}

// addSteps gives a call the place at which its model asked for it, and else that of its request.
func (r *reading) addSteps() {
	var wishes []wish
	var running []cause
	for _, e := range r.Events {
		if e.Model != nil {
			r.addSaid(e)
			for _, asked := range e.Model.Asked {
				wishes = append(wishes, wish{asked, len(r.Steps), canonical(cmp.Or(asked.Arguments, "{}"))})
				r.Steps = append(r.Steps, r.askedStep(e.To, asked))
			}
			continue
		}
		running = slices.DeleteFunc(running, func(c cause) bool { return !c.spans(e.Began) })
		own := r.causeOf(e, running)
		if e.Kind == proxy.Tool {
			running = append(running, own)
		}
		if e.Kind == proxy.Tool && !e.isToolCall() {
			continue
		}
		step := r.sentStep(e, own.agent)
		r.describe(&step, e, running)
		if own.late != nil {
			r.Late = append(r.Late, Late{Step: step, Servers: own.late.Servers, At: own.late.At})
		} else if k := r.wishFor(step, e, wishes); k >= 0 {
			r.carryOut(wishes[k], step)
			wishes = slices.Delete(wishes, k, k+1)
		} else {
			r.Steps = append(r.Steps, step)
		}
	}
	for _, w := range wishes {
		r.settle(&r.Steps[w.step], w.Asked)
	}
}

// causeOf finds whose doing a request is. One that no agent made belongs to the newest call that its server was running.
func (r *reading) causeOf(e Event, running []cause) cause {
	own := cause{Event: e, agent: e.Agent()}
	if own.agent != "" || e.Caller == proxy.Suite {
		return own
	}
	servers := r.Layout.ServersBehind(e.Caller)
	for _, outer := range slices.Backward(running) {
		if servers == nil && outer.late == nil || slices.Contains(servers, outer.To) {
			own.agent = outer.agent
			own.late = outer.late
			return own
		}
	}
	isBypassed := func(server string) bool { return r.Layout.Bypassed[server] != "" }
	if servers != nil && !slices.ContainsFunc(servers, isBypassed) { // such a one may be running a call unseen
		own.late = &Late{Servers: servers, At: e.Began}
	}
	return own
}

func (r *reading) askedStep(agent string, asked *Asked) checker.Step {
	step := NewStep(agent, asked.Name, asked.Arguments)
	step.Of = checker.Tool{Name: asked.Name, Schema: asked.schema}
	isInvented := r.scripts(agent, asked.Name, func(call format.Call) bool { return call.Invented })
	switch {
	case isInvented && asked.Offered:
		step.Unscripted = fmt.Sprintf("%s is marked as invented, and %s does offer it", asked.Name, agent)
	case !isInvented && !asked.Offered && !r.Layout.Live:
		what := "the tool " + step.Tool + "; is its server in its mcpServers?"
		if step.Delegate != "" {
			what = "the peer " + step.Delegate + "; is it in its agentNetwork.access?"
		}
		step.NotOffered = fmt.Sprintf("%s does not offer its model %s It offers %q", agent, what, r.offeredTo(agent))
		step.Unscripted = step.NotOffered
	}
	return step
}

func (r *reading) offeredTo(agent string) (names []string) {
	for key := range r.offered {
		if key[0] == agent {
			names = append(names, key[1])
		}
	}
	slices.Sort(names)
	return names
}

// scripts reports whether an agent's model plays such a call of a tool.
func (r *reading) scripts(agent, tool string, is func(format.Call) bool) bool {
	for _, reply := range r.Turn.Model[agent] {
		for _, call := range reply.Call {
			if !r.Layout.Live && call.Tool == tool && is(call) {
				return true
			}
		}
	}
	return false
}

func (r *reading) sentStep(e Event, agent string) checker.Step {
	step := NewStep(agent, "", e.Args)
	step.End(e.Outcome, e.Text)
	step.Parts = e.Parts
	step.Headers = map[string]string{}
	maps.Copy(step.Headers, e.headers)
	if e.Caller == proxy.Suite {
		step.Origin = checker.ByCase
	} else if e.Agent() == "" {
		step.Origin = checker.ByTool
	}
	switch e.Kind {
	case proxy.Tool:
		step.Tool = e.Name
		step.Of = Find(r.Inventory, e.To, e.Name)
	case proxy.Peer:
		step.Delegate = e.To
		if e.Outcome == checker.Returned && r.peerFailed(e) {
			step.End(checker.Errored, e.Text)
		}
	default:
		step.HTTP = e.To
		step.Request = e.Name
		step.OtherArgs = e.otherArgs
		step.ArgsUnread = e.argsUnread
		if e.unanswered {
			step.Unscripted = whyUnanswered(e, slices.Sorted(maps.Keys(r.Layout.HTTP[e.To].Routes)))
		}
	}
	return step
}

// Find gives a server's tool from an inventory, or else what its name tells.
func Find(inventory []checker.Tool, server, name string) checker.Tool {
	for _, tool := range inventory {
		if tool.Server == server && tool.Name == name {
			return tool
		}
	}
	return checker.Tool{Name: name, Server: server, Aliases: []string{server + "_" + name}}
}

// wishFor finds the call of a model that a request carries out, or gives -1. It prefers one with the same arguments.
func (r *reading) wishFor(step checker.Step, e Event, wishes []wish) int {
	found, args := -1, canonical(e.Args)
	for k, w := range wishes {
		wanted := &r.Steps[w.step]
		isSame := e.Agent() == wanted.Agent && step.Tool == wanted.Tool && step.Delegate == wanted.Delegate
		if !isSame || w.Heard != nil && w.heardAt < e.Began {
			continue
		}
		if w.args == args {
			return k
		}
		if found < 0 && json.Valid([]byte(w.args)) {
			found = k
		}
	}
	return found
}

// carryOut puts a request in the place of the wish, with the model's copy of its result.
func (r *reading) carryOut(w wish, step checker.Step) {
	step.Unscripted = r.Steps[w.step].Unscripted
	if w.Heard != nil {
		step.Heard = new(strings.TrimSuffix(*w.Heard, retryAdvice))
		gaveUp := step.Outcome == checker.Pending
		if gaveUp || step.Outcome == checker.Unknown && soundsFailed(*w.Heard) {
			step.End(checker.Errored, *step.Heard)
		}
	}
	r.Steps[w.step] = step
}

// settle ends a call for which no request passed the proxy. Either it was never sent, or the tool is the agent's own.
func (r *reading) settle(step *checker.Step, asked *Asked) {
	isMalformed := !json.Valid([]byte(cmp.Or(asked.Arguments, "{}")))
	isTapped := r.isTapped(*step)
	isUnsent := !asked.Offered || isMalformed || isTapped && r.Gaps == nil
	isProvoked := r.scripts(step.Agent, asked.Name, func(call format.Call) bool { return call.Invented || call.Raw != "" && isMalformed })
	if strings.HasPrefix(step.Tool, OutputTool) {
		step.Origin = checker.AsAnswer
	}
	switch {
	case isUnsent && asked.Heard == nil:
		step.End(checker.Dropped, "")
	case isUnsent && isProvoked:
		step.End(checker.Provoked, strings.TrimSuffix(*asked.Heard, retryAdvice))
	case isUnsent:
		step.End(checker.Rejected, strings.TrimSuffix(*asked.Heard, retryAdvice))
	case isTapped: // its request may be the one that was not understood
		step.End(checker.Unknown, "")
	case asked.Heard != nil:
		EndAsTold(step, *asked.Heard)
	case step.Origin == checker.AsAnswer:
		step.End(checker.Returned, "")
	default:
		step.End(checker.Unknown, "")
	}
}

// isTapped is true if a request for the step would pass the proxy.
func (r *reading) isTapped(step checker.Step) bool {
	isItsServer := func(tool checker.Tool) bool {
		return tool.Name == step.Tool && r.Layout.Taps(proxy.Tool, step.Agent, tool.Server)
	}
	return r.Layout.Taps(proxy.Peer, step.Agent, step.Delegate) || slices.ContainsFunc(r.Inventory, isItsServer)
}
