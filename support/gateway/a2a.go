package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// Params are the parameters of a JSON-RPC call.
type Params map[string]any

// Message gives SendMessage's parameters for a text. KAOS's dialect tags a part with "type", not "kind".
func Message(text string) Params {
	return Params{"message": map[string]any{"role": "user", "parts": []any{map[string]any{"type": "text", "text": text}}}}
}

// With adds a parameter beside the message.
func (p Params) With(name string, value any) Params {
	p[name] = value
	return p
}

// WithMessageID gives the message an id.
func (p Params) WithMessageID(id string) Params {
	p["message"].(map[string]any)["messageId"] = id
	return p
}

// Autonomously asks for a background run that repeats until it is done or out of budget.
func (p Params) Autonomously(budgets Budgets) Params {
	return p.With("configuration", map[string]any{"mode": "autonomous", "budgets": budgets})
}

// Budgets limit an autonomous task. One that is zero is not sent.
type Budgets struct {
	MaxIterations     int     `json:"maxIterations,omitempty"`
	MaxToolCalls      int     `json:"maxToolCalls,omitempty"`
	MaxRuntimeSeconds int     `json:"maxRuntimeSeconds,omitempty"`
	IntervalSeconds   float64 `json:"intervalSeconds,omitempty"`
}

// A Task is an A2A task.
type Task struct {
	ID, SessionID string
	Status        TaskStatus
	History       []struct {
		Role  string
		Parts []struct{ Text string }
	}
	Events     []TaskEvent
	Metadata   map[string]any
	Autonomous bool
	Output     string
}

// TaskStatus is a task's state, with the message that came with it.
type TaskStatus struct{ State, Message string }

// A TaskEvent is a step in the life of an autonomous task.
type TaskEvent struct {
	Type string
	Data map[string]any
}

// Transcript gives the history as "role: text" lines.
func (t Task) Transcript() (lines []string) {
	for _, message := range t.History {
		for _, part := range message.Parts {
			lines = append(lines, message.Role+": "+part.Text)
		}
	}
	return lines
}

// EventTypes lists the types of the task's events.
func (t Task) EventTypes() (types []string) {
	for _, event := range t.Events {
		types = append(types, event.Type)
	}
	return types
}

// GomegaString keeps failure messages to what matters.
func (t Task) GomegaString() string {
	return fmt.Sprintf("task %s: %s (%q), output %q, events %v", t.ID, t.Status.State, t.Status.Message, t.Output, t.EventTypes())
}

// An RPCError is a JSON-RPC error reply.
type RPCError struct {
	Code    int
	Message string
}

func (e RPCError) Error() string { return fmt.Sprintf("JSON-RPC error %d: %s", e.Code, e.Message) }

// RawCall posts a body as it is. It returns the JSON-RPC result, or an RPCError.
func (a Agent) RawCall(ctx context.Context, body string) (json.RawMessage, error) {
	response, err := a.Send(ctx, http.MethodPost, "/", body)
	if err != nil {
		return nil, err
	}
	var reply struct {
		JSONRPC string
		Result  json.RawMessage
		Error   *RPCError
	}
	switch err := json.Unmarshal([]byte(response.Body), &reply); {
	case response.Status != http.StatusOK || err != nil || reply.JSONRPC != "2.0":
		return nil, fmt.Errorf("%s; want 200 and a JSON-RPC 2.0 reply", response.GomegaString())
	case reply.Error != nil:
		return nil, *reply.Error
	}
	return reply.Result, nil
}

// Call makes a JSON-RPC call and decodes its result.
func (a Agent) Call(ctx context.Context, method string, params Params, result any) error {
	body, err := json.Marshal(Params{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return err
	}
	raw, err := a.RawCall(ctx, string(body))
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// TaskCall makes a JSON-RPC call whose result is a task.
func (a Agent) TaskCall(ctx context.Context, method string, params Params) (task Task, err error) {
	err = a.Call(ctx, method, params, &task)
	return task, err
}

// SendMessage starts a task.
func (a Agent) SendMessage(ctx context.Context, message Params) (Task, error) {
	return a.TaskCall(ctx, "SendMessage", message)
}

// GetTask reads a task.
func (a Agent) GetTask(ctx context.Context, id string) (Task, error) {
	return a.TaskCall(ctx, "GetTask", Params{"id": id})
}

// CancelTask cancels a task.
func (a Agent) CancelTask(ctx context.Context, id string) (Task, error) {
	return a.TaskCall(ctx, "CancelTask", Params{"id": id})
}

// A TaskList is the result of ListTasks.
type TaskList struct {
	Tasks []Task
	Count int
}

// ListTasks reads every task, newest first.
func (a Agent) ListTasks(ctx context.Context) (list TaskList, err error) {
	err = a.Call(ctx, "ListTasks", Params{}, &list)
	return list, err
}
