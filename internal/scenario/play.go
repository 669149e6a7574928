package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const delegationPrefix = "delegate_to_"

// A cast is a scenario's agents, once they answer.
type cast struct {
	namespace string
	way       *gateway.Gateway
	live      bool
}

func (c cast) route(kind, name string) gateway.Route {
	route := c.way.Route(cluster.Ref{Kind: kind, Namespace: c.namespace, Name: name}.Path())
	if c.live {
		return route.Within(timeouts.Model)
	}
	return route
}

func (c cast) agent(name string) gateway.Agent {
	return gateway.Agent{Route: c.route(cluster.Agent, name), Name: name}
}

func (c cast) until(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Model)
	defer cancel()
	return cluster.Until(ctx, check)
}

// speak has a turn's chat or task.
func (c cast) speak(ctx context.Context, t turn, session string, o *outcome) error {
	agent := c.agent(t.To)
	if t.User != "" {
		reply, err := agent.Chat(ctx, t.User, gateway.InSession(session))
		o.answer = reply.Text
		return err
	}
	configuration := fields{"mode": "autonomous", "budgets": fields{}}
	if t.Budgets != nil {
		configuration["budgets"] = t.Budgets
	}
	task, err := agent.SendMessage(ctx, gateway.Message(t.Task).With("contextId", session).With("configuration", configuration))
	if err != nil {
		return err
	}
	err = c.until(ctx, func(ctx context.Context) error {
		now, err := agent.GetTask(ctx, task.ID)
		if o.answer, o.state = cmp.Or(now.Output, now.Status.Message), now.Status.State; err == nil && o.state == "working" {
			err = fmt.Errorf("the task does not end: %s; give it budgets", now.GomegaString())
		}
		return err
	})
	if err != nil { // it would go on spending
		_, _ = agent.CancelTask(context.WithoutCancel(ctx), task.ID)
	}
	return err
}

func (r reply) scripted() (played script.Reply) {
	if r.Say != nil {
		return script.Reply{Text: *r.Say, Empty: true}
	} else if r.Delegate != nil {
		return script.Call(delegationPrefix+r.Delegate.To, script.Args{"task": r.Delegate.Task})
	}
	for _, c := range r.Call {
		played = played.And(script.Call(c.Tool, c.Args))
	}
	return played
}

func newCall(agent, tool string, args json.RawMessage) report.Call {
	redact.AddFields(args)
	if peer, isDelegation := strings.CutPrefix(tool, delegationPrefix); isDelegation {
		return report.Call{Agent: agent, Delegate: peer, Args: args}
	}
	return report.Call{Agent: agent, Tool: tool, Args: args}
}

// readResult knows the words in which the runtime tells a model of a failure, and takes them off.
func readResult(result string) (text string, failed bool) {
	var sole map[string]string
	if json.Unmarshal([]byte(result), &sole) == nil && len(sole) == 1 && sole["error"] != "" {
		return sole["error"], true
	}
	text, failed = strings.CutSuffix(result, "\n\nFix the errors and try again.")
	return text, failed || strings.HasPrefix(result, "[Delegation failed: ") || strings.HasPrefix(result, "Error calling tool '")
}

// markStubErrors is for string mode, in which a model gets an error as a bare text.
func (s *Scenario) markStubErrors(calls []report.Call) {
	for i, call := range calls {
		for _, tools := range s.Stubs {
			calls[i].Failed = calls[i].Failed || call.Result != "" && call.Result == tools[call.Tool].Raises
		}
	}
}

// A take is the stage's account of a turn.
type take struct {
	Replies    map[string][]script.Reply
	Ended      bool
	Answer     string
	Prompts    map[string][]string
	Unanswered []string
	Calls      []struct {
		Agent, Name string
		Arguments   json.RawMessage
		Offered     []string
		Result      *string
	}
}

func (c cast) playScripted(ctx context.Context, t turn, session string) (o outcome, err error) {
	stage, replies := c.route(cluster.MCPServer, stageName), map[string][]script.Reply{}
	for agent, written := range t.Model {
		for _, r := range written {
			replies[agent] = append(replies[agent], r.scripted())
		}
	}
	cue := fields{"replies": replies, "text": t.User + t.Task}
	if t.Iteration != "" {
		cue["iterating"] = t.To
	}
	if err := stage.JSON(ctx, http.MethodPut, "/turn", cue, new(any)); err != nil {
		return o, err
	} else if t.Iteration == "" {
		if err := c.speak(ctx, t, session, &o); err != nil {
			return o, err
		}
	}
	var seen take
	err = c.until(ctx, func(ctx context.Context) error {
		seen = take{}
		err := stage.JSON(ctx, http.MethodGet, "/turn", nil, &seen)
		if err == nil && t.Iteration != "" && !seen.Ended {
			return fmt.Errorf("%s has no further iteration; see its log", t.To)
		}
		return err
	})
	o.answer += seen.Answer
	seen.fill(&o, t)
	return o, err
}

func (seen take) fill(o *outcome, t turn) {
	o.prompts = map[string][]string{}
	maps.Copy(o.prompts, seen.Prompts)
	for _, made := range seen.Calls {
		call := newCall(made.Agent, made.Name, made.Arguments)
		if call.Failed = true; made.Result != nil {
			call.Result, call.Failed = readResult(*made.Result)
		}
		if !slices.Contains(made.Offered, made.Name) {
			what := map[bool]string{true: "the peer " + call.Delegate + "; is it in its agentNetwork.access?", false: "the tool " + call.Tool + "; is its server in its mcpServers?"}
			call.NotOffered = fmt.Sprintf("%s does not offer its model %s It offers %q", made.Agent, what[call.Delegate != ""], made.Offered)
		}
		o.calls = append(o.calls, call)
	}
	if len(seen.Unanswered) > 0 {
		o.misplayed = seen.Unanswered[0]
		o.misplay = fmt.Sprintf("%s asked its model with no reply left; it has %d in this turn", o.misplayed, len(t.Model[o.misplayed]))
		return
	}
	for _, agent := range slices.Sorted(maps.Keys(seen.Replies)) {
		if left, all := len(seen.Replies[agent]), len(t.Model[agent]); left > 0 {
			o.misplayed, o.misplay = agent, fmt.Sprintf("reply %d of %s was left unused: its model was asked %d times, and has %d replies", all-left+1, agent, all-left, all)
			return
		}
	}
}
