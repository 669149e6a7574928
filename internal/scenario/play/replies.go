package play

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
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

// replyOf gives a real model's reply as a scenario scripts it. newest has the result that each model received last.
func replyOf(e event, newest map[string]string) (reply format.Reply) {
	if e.Status >= http.StatusBadRequest {
		return format.Reply{Fail: &format.Fail{Status: e.Status}}
	}
	result := newest[e.To]
	if len(e.Calls) == 0 || e.Text != "" && !e.InStrings {
		reply.Say = new(quoting(e.Text, result))
	}
	for _, call := range e.Calls {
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

// addUnheardReplies works out, from their steps, the replies of the models that are not behind the stage.
func (t *Turn) addUnheardReplies(turn format.Turn) {
	if t.Replies == nil {
		t.Replies = map[string][]format.Reply{}
	}
	last, newest := map[string]string{turn.To: t.Answer}, map[string]string{}
	add := func(agent string, reply format.Reply) {
		if agent != "" && cmp.Or(t.Unheard[agent], t.Unheard[""]) != "" {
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
		if step.HTTP == "" && !step.Inner {
			add(step.Agent, asDelegation(format.Reply{Call: []format.Call{callOf(tool, string(step.Args), newest[step.Agent])}}))
			newest[step.Agent] = step.Result
		}
	}
	for agent := range last {
		end(agent)
	}
}
