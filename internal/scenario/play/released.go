package play

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/judge"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/stage"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// onReleasedStage plays on what the first release's upgrade before left. That stage sees only the models' side.
func (c *Case) onReleasedStage(ctx context.Context, t format.Turn, cue fields) (trace judge.Trace, err error) {
	own := c.route(cluster.MCPServer, stage.Name, "")
	if err := own.JSON(ctx, http.MethodPut, "/turn", cue, new(any)); err != nil {
		return trace, err
	} else if t.Iteration != "" {
		trace = c.awaitIteration(ctx, t, own, "/turn")
	} else {
		trace = c.speak(ctx, t, c.route(cluster.MCPServer, cmp.Or(t.Call, &format.DirectCall{}).Server, ""))
	}
	var take struct {
		Replies    map[string][]any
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
	err = own.JSON(ctx, http.MethodGet, "/turn", nil, &take)
	trace.Answer += take.Answer
	trace.Prompts, trace.Starved, trace.Left = take.Prompts, cmp.Or(take.Unanswered...), map[string]int{}
	trace.Failed = trace.Failed || strings.HasPrefix(trace.Answer, apology)
	for agent, left := range take.Replies {
		trace.Left[agent] = len(left)
	}
	for _, call := range take.Calls {
		step := newStep(call.Agent, call.Name, string(call.Arguments))
		byHearsay(&step, call.Result)
		if k := slices.IndexFunc(c.inventory.tools, func(tool judge.Tool) bool { return tool.Name == step.Tool }); k >= 0 {
			step.Of.Server = c.inventory.tools[k].Server
		}
		var refusal map[string]string
		if json.Unmarshal([]byte(step.Result), &refusal) == nil && len(refusal) == 1 && refusal["error"] != "" {
			step.Result, step.Failed = refusal["error"], true
		}
		for _, tools := range c.Stubs {
			step.Failed = step.Failed || slices.ContainsFunc(tools[step.Tool], func(e format.Entry) bool { return e.Raises != "" && e.Raises == step.Result })
		}
		if !slices.Contains(call.Offered, call.Name) {
			step.Misplay = call.Agent + " does not offer its model " + call.Name
		} else if call.Name == codeModeTool {
			trace.Gaps = append(trace.Gaps, judge.Gap{Why: "an earlier release deployed this scenario, and sees no calls inside code mode"})
		}
		trace.Steps = append(trace.Steps, step)
	}
	return trace, err
}
