package runner

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

// shortestQuote keeps a result such as 7 from being found in every other number.
const shortestQuote = 4

var quotesWell = regexp.MustCompile(`\pL`)

func quoting(text, result string) string {
	if result != "" && (text == result || len(result) >= shortestQuote && quotesWell.MatchString(result)) {
		return strings.ReplaceAll(text, result, "{{result}}")
	}
	return text
}

// repliesIn gives the real models' replies, by agent.
func repliesIn(events []reader.Event) map[string][]format.Reply {
	replies, newest := map[string][]format.Reply{}, map[string]string{}
	for _, e := range events {
		if e.Model != nil && (e.Outcome == checker.Returned || e.Outcome == checker.Errored) {
			replies[e.To] = append(replies[e.To], replyOf(e, newest))
		}
	}
	return replies
}

// replyOf gives a real model's reply as a scenario scripts it. newest has the result that each model received last.
func replyOf(e reader.Event, newest map[string]string) (reply format.Reply) {
	if e.Model.Status >= http.StatusBadRequest {
		return format.Reply{Fail: &format.Fail{Status: e.Model.Status}}
	}
	result := newest[e.To]
	if len(e.Model.Asked) == 0 || e.Text != "" && !e.Model.InStrings {
		reply.Say = new(quoting(e.Text, result))
	}
	for _, call := range e.Model.Asked {
		reply.Call = append(reply.Call, callOf(call.Name, call.Arguments, result))
		reply.Call[len(reply.Call)-1].Invented = !call.Offered
		newest[e.To] = *cmp.Or(call.Heard, new(""))
	}
	return asDelegation(reply)
}

func callOf(tool, arguments, result string) format.Call {
	value, _ := format.ParseJSON(cmp.Or(arguments, "{}"))
	args, isObject := value.(fields)
	if !isObject {
		return format.Call{Tool: tool, Raw: arguments}
	}
	for key, item := range args {
		if text, is := item.(string); is {
			args[key] = quoting(text, result)
		}
	}
	return format.Call{Tool: tool, Args: args}
}

func asDelegation(reply format.Reply) format.Reply {
	if len(reply.Call) == 1 && !reply.Call[0].Invented && len(reply.Call[0].Args) == 1 {
		peer, isDelegation := strings.CutPrefix(reply.Call[0].Tool, format.DelegationPrefix)
		if task, is := reply.Call[0].Args["task"].(string); is && isDelegation {
			reply.Call, reply.Delegate = nil, &format.Delegation{To: peer, Task: task}
		}
	}
	return reply
}

// addUnheardReplies works out, from their steps, the replies of the models that are not behind the proxy.
func (t *Turn) addUnheardReplies(turn format.Turn, unheard map[string]string) {
	if t.Replies == nil {
		t.Replies = map[string][]format.Reply{}
	}
	last, newest := map[string]string{turn.To: t.Answer}, map[string]string{}
	add := func(agent string, reply format.Reply) {
		if agent != "" && cmp.Or(unheard[agent], t.Unheard[""]) != "" {
			t.Replies[agent] = append(t.Replies[agent], reply)
		}
	}
	end := func(agent string) {
		if text, owes := last[agent]; owes {
			add(agent, format.Reply{Say: new(quoting(text, newest[agent]))})
		}
	}
	for _, step := range t.Steps {
		tool := step.Tool
		if step.Delegate != "" {
			end(step.Delegate)
			tool, last[step.Delegate] = format.DelegationPrefix+step.Delegate, step.Result
		}
		if step.HTTP == "" && step.Origin != checker.ByTool && step.Origin != checker.ByCase {
			add(step.Agent, asDelegation(format.Reply{Call: []format.Call{callOf(tool, string(step.Args), newest[step.Agent])}}))
			newest[step.Agent] = step.Result
		}
	}
	for agent := range last {
		end(agent)
	}
}
