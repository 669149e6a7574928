package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

// An Event is one entry in an agent's memory. Content is its text, or its JSON with sorted keys.
type Event struct{ Type, Content string }

// GomegaString keeps each event on one line.
func (e Event) GomegaString() string { return fmt.Sprintf("%s %s", e.Type, e.Content) }

// UserMessage is the event for what the agent was told.
func UserMessage(text string) Event { return Event{"user_message", text} }

// AgentResponse is the event for what it answered.
func AgentResponse(text string) Event { return Event{"agent_response", text} }

// ToolCall is the event for a call of an MCP tool.
func ToolCall(tool string, arguments map[string]any) Event {
	return newEvent("tool_call", map[string]any{"tool": tool, "arguments": arguments})
}

// ToolResult is the event for what the tool returned.
func ToolResult(tool string, result any) Event {
	return newEvent("tool_result", map[string]any{"tool": tool, "result": result})
}

// DelegationRequest is the event for a task handed to a worker.
func DelegationRequest(worker Agent, task string) Event {
	return Event{"delegation_request", ToolCall(worker.DelegationTool(), map[string]any{"task": task}).Content}
}

// DelegationResponse is the event for the worker's answer.
func DelegationResponse(worker Agent, answer string) Event {
	return Event{"delegation_response", ToolResult(worker.DelegationTool(), answer).Content}
}

func newEvent(eventType string, content any) Event {
	if text, ok := content.(string); ok {
		return Event{eventType, text}
	}
	// A real model sends arguments as JSON text and the mock as an object. The agent stores either as it came.
	if call, ok := content.(map[string]any); ok {
		var arguments map[string]any
		if text, ok := call["arguments"].(string); ok && json.Unmarshal([]byte(text), &arguments) == nil {
			call["arguments"] = arguments
		}
	}
	text, err := json.Marshal(content)
	if err != nil {
		return Event{eventType, err.Error()}
	}
	return Event{eventType, string(text)}
}

// Events lists the events of one session, or of all if session is "".
func (a Agent) Events(ctx context.Context, session string) ([]Event, error) {
	query := url.Values{"limit": {"1000"}}
	if session != "" {
		query.Set("session_id", session)
	}
	var stored struct {
		Events []struct {
			Type    string `json:"event_type"`
			Content any
		}
	}
	err := a.JSON(ctx, http.MethodGet, "/memory/events?"+query.Encode(), nil, &stored)
	events := []Event{}
	for _, event := range stored.Events {
		events = append(events, newEvent(event.Type, event.Content))
	}
	return events, err
}

// Sessions lists the ids of the agent's sessions.
func (a Agent) Sessions(ctx context.Context) ([]string, error) {
	var stored struct{ Sessions []string }
	err := a.JSON(ctx, http.MethodGet, "/memory/sessions", nil, &stored)
	return stored.Sessions, err
}

// Contents lists the contents of the events of one type.
func Contents(events []Event, eventType string) (contents []string) {
	for _, event := range events {
		if event.Type == eventType {
			contents = append(contents, event.Content)
		}
	}
	return contents
}
