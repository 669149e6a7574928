package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// Params are the parameters of a JSON-RPC call.
type Params map[string]any

// Message gives SendMessage's parameters for a text. KAOS's dialect tags a part with "type", not "kind".
func Message(text string) Params {
	parts := []any{map[string]any{"type": "text", "text": text}}
	return Params{"message": map[string]any{"role": "user", "messageId": rand.Text(), "parts": parts}}
}

// With adds a parameter beside the message.
func (p Params) With(name string, value any) Params {
	p[name] = value
	return p
}

// InMessage sets a field of the message itself.
func (p Params) InMessage(name string, value any) Params {
	p["message"].(map[string]any)[name] = value
	return p
}

// WithMessageID chooses the message's id.
func (p Params) WithMessageID(id string) Params { return p.InMessage("messageId", id) }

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
	// NextPageToken is "" on the last page.
	NextPageToken string
}

// maxTaskPages ends a list whose pages lead in a circle.
const maxTaskPages = 1000

// ListTasks reads every task, newest first.
func (a Agent) ListTasks(ctx context.Context) (list TaskList, err error) {
	params := Params{}
	for range maxTaskPages {
		var page TaskList
		err := a.Call(ctx, "ListTasks", params, &page)
		list.Tasks = append(list.Tasks, page.Tasks...)
		list.Count = len(list.Tasks)
		if err != nil || page.NextPageToken == "" {
			return list, err
		}
		params["pageToken"] = page.NextPageToken
	}
	return list, fmt.Errorf("the list of tasks does not end within %d pages", maxTaskPages)
}
