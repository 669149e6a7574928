package play

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/judge"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/stage"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	maxTextMiB = 4
	// outputTool is how a custom agent's model gives a structured answer.
	outputTool = "final_result"
	// These are today's words of the runtime. They only ever add to what the wire shows.
	apology     = "Sorry, I encountered an error: "
	modelError  = "[Model error: "
	retryAdvice = "\n\nFix the errors and try again."
)

// A record is the stage's account of a turn.
type record struct {
	Events  []event
	Prompts map[string][]string
	Offered map[string]map[string]fields
	Left    map[string]int
}

// An event is one request. Began and Ended only order them, and Ended is 0 for one that has no reply yet.
type event struct {
	Kind, Caller, To, Name, Args, Text  string
	Began, Ended, Status, Oversize      int
	Failed, Chat, Unanswered, InStrings bool
	// BeganAt and EndedAt are on the proxy's clock, in nanoseconds.
	BeganAt, EndedAt int64
	Tokens           *int
	Calls            []asked
}

// An asked is a call in a model's reply.
type asked struct {
	Name, Arguments string
	Offered         bool
	Heard           *string
	HeardAt         int
}

func (e event) spans(tick int) bool { return e.Began < tick && (e.Ended == 0 || e.Ended > tick) }

func newStep(agent, tool, args string) judge.Step {
	step := judge.Step{Call: report.Call{Agent: agent, Tool: tool, Args: json.RawMessage(args)}}
	if args == "" {
		step.Args = nil
	} else if !json.Valid(step.Args) {
		step.Args = json.RawMessage(format.JSON(args))
	}
	redact.AddFields(step.Args)
	if peer, is := strings.CutPrefix(tool, format.DelegationPrefix); is {
		step.Tool, step.Delegate = "", peer
	}
	return step
}

// byHearsay ends a step that no tap has seen, by what its model was told.
func byHearsay(step *judge.Step, heard *string) {
	if step.Mute = heard == nil; heard != nil {
		text, failed := strings.CutSuffix(*heard, retryAdvice)
		step.Result, step.Failed = text, step.Failed || failed || strings.HasPrefix(text, "[Delegation failed: ") || strings.HasPrefix(text, "Error calling tool '")
	}
}

// A reading turns a record into a trace.
type reading struct {
	*Cast
	turn format.Turn
	*Turn
}

// An open step is one that a model asked for, and that no request has been found for yet.
type open struct {
	asked
	index int
}

func (g reading) read(r record) {
	g.Prompts, g.Left, g.Turn.Unheard = r.Prompts, r.Left, g.Layout.Unheard
	var opens []open
	agents := map[int]string{} // whose doing each request is, by its beginning
	for i, e := range r.Events {
		if e.Oversize > 0 {
			g.Oversize = fmt.Sprintf("a text from %s has %.1f MiB, and a scenario's limit is %d; have it return less", e.To, float64(e.Oversize)/(1<<20), maxTextMiB)
		}
		if e.Kind == stage.Model {
			for _, call := range e.Calls {
				opens, g.Steps = append(opens, open{call, len(g.Steps)}), append(g.Steps, g.askedFor(e.To, call, r.Offered[e.To]))
			}
			continue
		}
		step := g.sent(e, r.Events[:i], agents)
		if e.Kind == stage.Peer && !e.Failed && e.Ended > 0 {
			during := slices.DeleteFunc(slices.Clone(r.Events), func(other event) bool { return !e.spans(other.Began) })
			step.Failed = modelGaveUp(e.To, during) || e.Chat && g.runFailed(e.To, e.Text, during)
		}
		if k := g.openFor(step, e, opens); k >= 0 {
			if opens[k].Heard != nil {
				step.Heard = new(strings.TrimSuffix(*opens[k].Heard, retryAdvice))
			}
			if step.Pending && step.Heard != nil { // its caller gave up
				step.Result, step.Failed, step.Mute = *step.Heard, true, false
			}
			step.Misplay = g.Steps[opens[k].index].Misplay
			g.Steps[opens[k].index] = step
			opens = slices.Delete(opens, k, k+1)
		} else {
			g.Steps = append(g.Steps, step)
		}
	}
	for _, o := range opens {
		g.settle(&g.Steps[o.index], o.asked)
	}
	g.readModels(r)
	g.noteGaps()
}

func (g reading) askedFor(agent string, call asked, offered map[string]fields) judge.Step {
	step := newStep(agent, call.Name, call.Arguments)
	step.Of = judge.Tool{Name: call.Name, Schema: offered[call.Name]}
	invented := false
	for _, reply := range g.turn.Model[agent] {
		for _, written := range reply.Call {
			if !g.Live && written.Tool == call.Name {
				invented, step.Excused = invented || written.Invented, step.Excused || written.Invented || written.Raw != "" && !json.Valid([]byte(call.Arguments))
			}
		}
	}
	switch what := "the tool " + step.Tool + "; is its server in its mcpServers?"; {
	case invented && call.Offered:
		step.Misplay = fmt.Sprintf("%s is marked as invented, and %s does offer it", call.Name, agent)
	case !call.Offered && !invented && !g.Live:
		if step.Delegate != "" {
			what = "the peer " + step.Delegate + "; is it in its agentNetwork.access?"
		}
		step.NotOffered = fmt.Sprintf("%s does not offer its model %s It offers %q", agent, what, slices.Sorted(maps.Keys(offered)))
		step.Misplay = step.NotOffered
	}
	return step
}

// sent describes a request. One that no agent made belongs to the agent whose call was running.
func (g reading) sent(e event, earlier []event, agents map[int]string) judge.Step {
	kind, caller, _ := strings.Cut(e.Caller, ".")
	agent := ""
	for _, outer := range earlier {
		if outer.Kind == stage.Tool && outer.spans(e.Began) && (kind != cluster.MCPServer || outer.To == caller) {
			agent = agents[outer.Began]
		}
	}
	if kind == cluster.Agent {
		agent = caller
	}
	agents[e.Began] = agent
	step := newStep(agent, "", e.Args)
	step.Result, step.Failed, step.Pending, step.Mute, step.Inner = e.Text, e.Failed, e.Ended == 0, e.Ended == 0, kind != cluster.Agent
	switch e.Kind {
	case stage.Tool:
		step.Tool, step.Of = e.Name, g.inventory.find(e.To, e.Name)
		step.Frame, step.Excused = kind == stage.Suite, kind == stage.Suite
	case stage.Peer:
		step.Delegate = e.To
	default:
		if step.HTTP, step.Request, step.Excused = e.To, e.Name, true; e.Unanswered {
			step.Misplay = fmt.Sprintf("%s got %s, and has no route for it, or no entry left that fits. Its routes are %q", e.To, e.Name, slices.Sorted(maps.Keys(g.HTTP[e.To].Routes)))
		}
	}
	return step
}

// openFor finds the call of a model that a request carries out, or gives -1.
func (g reading) openFor(step judge.Step, e event, opens []open) int {
	found := -1
	sent, _ := format.ParseJSON(e.Args)
	for k, o := range opens {
		wanted := g.Steps[o.index]
		args, valid := format.ParseJSON(cmp.Or(o.Arguments, "{}"))
		if e.Caller != cluster.Agent+"."+wanted.Agent || wanted.Tool != step.Tool || wanted.Delegate != step.Delegate || !valid || o.Heard != nil && o.HeardAt < e.Began {
			continue
		}
		if format.JSON(args) == format.JSON(sent) {
			return k
		} else if found < 0 {
			found = k
		}
	}
	return found
}

// settle ends a call for which no request passed the stage. Either it was never sent, or the tool is the agent's own.
func (g reading) settle(step *judge.Step, call asked) {
	step.Unsent = !call.Offered || !json.Valid([]byte(cmp.Or(call.Arguments, "{}"))) || g.Taps(stage.Peer, step.Agent, step.Delegate) ||
		slices.ContainsFunc(g.inventory.tools, func(tool judge.Tool) bool {
			return tool.Name == step.Tool && g.Taps(stage.Tool, step.Agent, tool.Server)
		})
	step.Failed, step.Frame = step.Unsent, strings.HasPrefix(step.Tool, outputTool)
	byHearsay(step, call.Heard)
	step.Excused = step.Excused && step.Unsent || step.Mute // a run that dies is a finding of its own
	step.Mute = step.Mute && !step.Frame
}

func (g reading) readModels(r record) {
	tokens, counted := 0, len(g.Layout.Unheard) == 0
	g.Replies = map[string][]format.Reply{}
	newest := map[string]string{}
	for _, e := range r.Events {
		if e.Kind != stage.Model {
			continue
		} else if e.Unanswered {
			g.Starved = cmp.Or(g.Starved, e.To)
		}
		switch g.ModelError = ""; {
		case e.Ended == 0:
			g.ModelError = "the model of " + e.To + " had not answered"
		case e.Status >= http.StatusBadRequest:
			g.ModelError = fmt.Sprintf("the model of %s answered %d", e.To, e.Status)
		case g.turn.Iteration != "" && e.To == g.turn.To:
			g.Answer = e.Text
		}
		tokens, counted = tokens+*cmp.Or(e.Tokens, new(0)), counted && e.Tokens != nil
		if g.Live && e.Ended > 0 {
			g.Replies[e.To] = append(g.Replies[e.To], replyOf(e, newest))
		}
	}
	if counted {
		g.Tokens = &tokens
	}
	for _, offered := range r.Offered {
		for name, schema := range offered {
			if !slices.ContainsFunc(g.inventory.tools, func(tool judge.Tool) bool { return tool.Name == name }) {
				g.Tools = append(g.Tools, judge.Tool{Name: name, Schema: schema})
			}
		}
	}
	if g.turn.User+g.turn.Iteration != "" && g.Hung == "" {
		g.Failed = g.Failed || g.runFailed(g.turn.To, g.Answer, r.Events)
	}
	g.Failed = g.Failed || g.turn.Task != "" && modelGaveUp(g.turn.To, r.Events)
}

func ofModel(agent string, events []event) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.Kind != stage.Model || e.To != agent })
}

// modelGaveUp is true if an agent's model ended with an error. In string mode, its task is completed all the same.
func modelGaveUp(agent string, events []event) bool {
	events = ofModel(agent, events)
	return len(events) > 0 && events[len(events)-1].Status >= http.StatusBadRequest
}

// runFailed is true unless an agent's answer is its model's final reply. A custom agent may make more of that reply, or need none.
func (g reading) runFailed(agent, answer string, events []event) bool {
	events = ofModel(agent, events)
	custom := g.Copy.Find(cluster.Agent, agent).IsCustom()
	if len(events) == 0 {
		return !custom && g.Layout.Unheard[agent] == "" || strings.HasPrefix(answer, apology)
	}
	last := events[len(events)-1]
	if last.Status != http.StatusOK || len(last.Calls) > 0 && !slices.ContainsFunc(last.Calls, func(c asked) bool { return strings.HasPrefix(c.Name, outputTool) }) {
		return true
	}
	return !strings.Contains(last.Text, strings.TrimSpace(answer)) && (!custom || strings.HasPrefix(answer, apology))
}

func (g reading) noteGaps() {
	for _, server := range slices.Sorted(maps.Keys(g.Bypassed)) {
		g.Gaps = append(g.Gaps, judge.Gap{Server: server, Why: "calls of " + server + " may not pass the suite, since " + g.Bypassed[server]})
	}
	for _, agent := range slices.Sorted(maps.Keys(g.Layout.Unheard)) {
		if g.Objects.Find(cluster.Agent, agent).HasOwnTools() {
			g.Gaps = append(g.Gaps, judge.Gap{Agent: agent, Why: agent + " has tools of its own, and its model is not seen, since " + g.Layout.Unheard[agent]})
		}
	}
}
