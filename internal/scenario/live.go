package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// A witness rebuilds a turn from the agents' events, since a real model records nothing.
type witness struct {
	cast
	outcome
	// replies are the real models', as a scenario would script them.
	replies map[string][]reply
	// taken are the sessions that belong to earlier turns, to other callers, or to a delegation already followed.
	taken map[string]bool
}

func (c cast) playLive(ctx context.Context, t turn, session string, agents []string) (w *witness, err error) {
	w = &witness{cast: c, replies: map[string][]reply{}, taken: map[string]bool{}}
	for _, name := range agents {
		sessions, _ := c.agent(name).Sessions(retry.Never(ctx)) // one that cannot be read is noticed if the turn reaches it
		for _, id := range sessions {
			w.taken[id] = true
		}
	}
	if t.Iteration != "" {
		if session, err = w.startupSession(ctx, t.To); err != nil {
			return w, err
		}
	}
	before, err := c.agent(t.To).Events(ctx, session)
	if err == nil && t.Iteration == "" {
		err = c.speak(ctx, t, session, &w.outcome)
	}
	var events []gateway.Event
	if err == nil {
		err = c.until(ctx, func(ctx context.Context) (err error) {
			events, err = c.agent(t.To).Events(ctx, session)
			if events = newer(before, events); err != nil || t.Iteration == "" {
				return err
			} else if end := slices.IndexFunc(events, func(e gateway.Event) bool { return e.Type == "agent_response" }); end >= 0 {
				events, w.answer = events[:end+1], events[end].Content
				return nil
			}
			return fmt.Errorf("%s has ended no further iteration; is its interval longer than the time limit, or its memory off?", t.To)
		})
	}
	w.follow(ctx, t.To, events)
	return w, err
}

// newer leaves out the events that were there before, of which the agent may have dropped the oldest.
func newer(before, now []gateway.Event) []gateway.Event {
	for len(before) > len(now) || !slices.Equal(before, now[:len(before)]) {
		before = before[1:]
	}
	return now[len(before):]
}

func (w *witness) startupSession(ctx context.Context, agent string) (string, error) {
	listed, err := w.agent(agent).ListTasks(ctx)
	for _, task := range listed.Tasks {
		if task.Metadata["trigger"] == "startup" {
			return task.SessionID, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%s has no startup goal", agent))
}

func (w *witness) follow(ctx context.Context, agent string, events []gateway.Event) {
	if len(events) == 0 && !slices.Contains(w.unseen, agent) {
		w.unseen = append(w.unseen, agent)
	}
	var waiting []int
	for i, event := range events {
		var content struct {
			Tool              string
			Arguments, Result json.RawMessage
		}
		_ = json.Unmarshal([]byte(event.Content), &content) // only calls and results are JSON
		made := newCall(agent, content.Tool, content.Arguments)
		switch event.Type {
		case "agent_response":
			w.replies[agent] = append(w.replies[agent], reply{Say: &event.Content})
		case "tool_call", "delegation_request":
			made.Failed = true // until its result comes: events do not keep a tool's error
			waiting, w.calls = append(waiting, len(w.calls)), append(w.calls, made)
			var args fields
			_ = json.Unmarshal(content.Arguments, &args) // a model may send what is no JSON
			w.record(agent, content.Tool, args, i > 0 && (events[i-1].Type == "tool_call" || events[i-1].Type == "delegation_request"))
			if made.Delegate != "" {
				w.follow(ctx, made.Delegate, w.eventsOfJob(ctx, made.Delegate, fmt.Sprint(args["task"])))
			}
		case "tool_result", "delegation_response":
			for k := range waiting {
				if call := &w.calls[waiting[k]]; call.Tool == made.Tool && call.Delegate == made.Delegate {
					if json.Unmarshal(content.Result, &call.Result) != nil {
						call.Result = string(content.Result)
					}
					call.Result, call.Failed = readResult(call.Result)
					waiting = slices.Delete(waiting, k, k+1)
					break
				}
			}
		}
	}
}

func (w *witness) record(agent, tool string, args fields, withTheLast bool) {
	replies := w.replies[agent]
	if withTheLast {
		last := &replies[len(replies)-1]
		if last.Delegate != nil {
			last.Call, last.Delegate = calls{{delegationPrefix + last.Delegate.To, fields{"task": last.Delegate.Task}}}, nil
		}
		last.Call = append(last.Call, call{tool, args})
	} else if peer, isDelegation := strings.CutPrefix(tool, delegationPrefix); isDelegation {
		w.replies[agent] = append(replies, reply{Delegate: &delegation{peer, fmt.Sprint(args["task"])}})
	} else {
		w.replies[agent] = append(replies, reply{Call: calls{{tool, args}}})
	}
}

// eventsOfJob finds the new session in which a worker was given a task.
func (w *witness) eventsOfJob(ctx context.Context, worker, task string) []gateway.Event {
	const searched = 200
	sessions, _ := w.agent(worker).Sessions(ctx) // then its steps are unseen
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
