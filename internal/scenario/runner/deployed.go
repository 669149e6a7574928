package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

const (
	codeModeTool = "execute"
	finalEvent   = "agent_response"
)

// A eventReader rebuilds a turn from the events of agents that are already deployed, where nothing may be put between.
type eventReader struct {
	*Runner
	checker.Trace
	// taken are the sessions that belong to earlier turns, to other callers, or to a delegation already followed.
	taken map[string]bool
}

func (c *Case) eventReader(ctx context.Context, t format.Turn) (checker.Trace, error) {
	w, session := &eventReader{Runner: c.Runner, taken: map[string]bool{}}, c.session(t)
	if t.Call != nil {
		w.Trace = c.speak(ctx, t, c.route(cluster.MCPServer, t.Call.Server, ""))
		step := reader.NewStep("", t.Call.Tool, format.JSON(t.Call.Args))
		step.Origin = checker.ByCase
		step.Parts = w.AnswerParts
		step.End(checker.Returned, w.Answer)
		if w.Failed {
			step.End(checker.Errored, w.Answer)
		}
		w.add(step)
		return w.Trace, nil
	}
	for name := range c.inventory.asked {
		if name != "" {
			sessions, _ := c.agent(name).Sessions(retry.Never(ctx)) // one that cannot be read is noticed if the turn reaches it
			for _, id := range sessions {
				w.taken[id] = true
			}
		}
	}
	if t.Iteration != "" {
		var err error
		if session, err = w.startupSession(ctx, t.To); err != nil {
			return w.Trace, err
		}
	}
	before, _ := c.agent(t.To).Events(ctx, session) // without events, its steps are a gap
	var events []gateway.Event
	if t.Iteration != "" {
		events = w.awaitIteration(ctx, t, session, before)
	} else {
		w.Trace = c.speak(ctx, t, gateway.Route{})
		now, _ := c.agent(t.To).Events(ctx, session)
		events = newer(before, now)
	}
	w.Unheard = map[string]string{"": "an agent that is already deployed does not show them"}
	crashed := w.follow(ctx, t.To, events)
	w.Failed = w.Failed || t.User != "" && (crashed || len(events) == 0 && soundsFailed(w.Answer))
	w.Failed = w.Failed || strings.HasPrefix(w.Answer, modelError)
	return w.Trace, nil
}

func (w *eventReader) awaitIteration(ctx context.Context, t format.Turn, session string, before []gateway.Event) (events []gateway.Event) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, Limit(t, true, w.Namespace.Limits))
	defer cancel()
	err := cluster.Until(ctx, func(ctx context.Context) error {
		now, err := w.agent(t.To).Events(ctx, session)
		events = newer(before, now)
		if end := slices.IndexFunc(events, func(e gateway.Event) bool { return e.Type == finalEvent }); end >= 0 {
			events, w.Answer = events[:end+1], events[end].Content
			return nil
		}
		return cmp.Or(err, fmt.Errorf("%s has ended no further iteration; is its interval longer than the time limit, or its memory off?", t.To))
	})
	if w.Took = time.Since(began); err != nil {
		w.Hung = err.Error()
	}
	return events
}

// newer leaves out the events that were there before, of which the agent may have dropped the oldest.
func newer(before, now []gateway.Event) []gateway.Event {
	for len(before) > len(now) || !slices.Equal(before, now[:len(before)]) {
		before = before[1:]
	}
	return now[len(before):]
}

func (w *eventReader) startupSession(ctx context.Context, agent string) (string, error) {
	listed, err := w.agent(agent).ListTasks(ctx)
	for _, task := range listed.Tasks {
		if task.Metadata["trigger"] == "startup" {
			return task.SessionID, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%s has no startup goal", agent))
}

func (w *eventReader) add(step checker.Step) {
	step.Of = reader.Find(w.inventory.tools, "", step.Tool)
	if w.Steps = append(w.Steps, step); step.Tool == codeModeTool {
		w.Gaps = append(w.Gaps, checker.Gap{Agent: step.Agent, Why: "the calls inside code mode are not in an agent's events"})
	}
}

// follow adds an agent's steps, and is true if its events show a run that did not end well.
func (w *eventReader) follow(ctx context.Context, agent string, events []gateway.Event) (crashed bool) {
	crashed = len(events) > 0 && (events[len(events)-1].Type != finalEvent || strings.HasPrefix(events[len(events)-1].Content, modelError))
	// What it hides may be a delegation, and so any agent's step.
	if len(events) == 0 || events[0].Type != "user_message" {
		w.Gaps = append(w.Gaps, checker.Gap{Why: agent + " keeps no events, or too few"})
	} else if crashed {
		w.Gaps = append(w.Gaps, checker.Gap{Why: "the run of " + agent + " failed, which leaves no events"})
	}
	calls, results := map[string][]int{}, map[string][]string{}
	for _, event := range events {
		var content struct {
			Tool              string
			Arguments, Result json.RawMessage
		}
		_ = json.Unmarshal([]byte(event.Content), &content) // only calls and results are JSON
		switch at, step := len(w.Steps), reader.NewStep(agent, content.Tool, plain(content.Arguments)); event.Type {
		case "tool_call", "delegation_request":
			calls[content.Tool] = append(calls[content.Tool], at)
			if w.add(step); step.Delegate != "" {
				var args struct{ Task string }
				_ = json.Unmarshal(step.Args, &args) // a model may send what is no JSON
				failed := w.follow(ctx, step.Delegate, w.eventsOfJob(ctx, step.Delegate, args.Task))
				w.Steps[at].Failed = failed
			}
		case "tool_result", "delegation_response":
			results[content.Tool] = append(results[content.Tool], plain(content.Result))
		}
	}
	// A call that failed leaves no event. Most likely it was an earlier one, but then no result has a certain owner.
	for tool, made := range calls {
		lost := len(made) - len(results[tool])
		for i, at := range made {
			switch step := &w.Steps[at]; {
			case lost <= 0:
				reader.EndAsTold(step, results[tool][i])
			case step.Failed || i < lost:
				step.End(checker.Lost, "")
			default:
				step.End(checker.Unknown, "")
			}
		}
	}
	return crashed
}

// plain takes the quotes off JSON that is a text.
func plain(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// eventsOfJob finds the new session in which a worker was given a task.
func (w *eventReader) eventsOfJob(ctx context.Context, worker, task string) []gateway.Event {
	const searched = 200
	sessions, _ := w.agent(worker).Sessions(ctx) // then its steps are a gap
	for _, id := range sessions[max(0, len(sessions)-searched):] {
		if w.taken[id] {
			continue
		} else if events, _ := w.agent(worker).Events(ctx, id); len(events) > 0 && events[0] == gateway.UserMessage(task) {
			w.taken[id] = true
			return events
		}
	}
	return nil
}
