package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// A Task is an A2A task. It is read from KAOS's dialect, and from the protocol's own forms in 0.3 and 1.0.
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

// UnmarshalJSON takes contextId for the session, and a task that is wrapped as 1.0 wraps SendMessage's result.
func (t *Task) UnmarshalJSON(data []byte) error {
	type fields Task // without this method
	var wire struct {
		fields
		ContextID string
		Task      *Task
	}
	err := json.Unmarshal(data, &wire)
	wire.SessionID = cmp.Or(wire.SessionID, wire.ContextID)
	*t = *cmp.Or(wire.Task, (*Task)(&wire.fields))
	return err
}

// TaskStatus is a task's state, with the text that came with it.
type TaskStatus struct{ State, Message string }

// UnmarshalJSON takes the message as a text, or as the protocol's message with parts.
func (s *TaskStatus) UnmarshalJSON(data []byte) error {
	var wire struct {
		State   string
		Message json.RawMessage
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*s = TaskStatus{State: plainName(wire.State, "TASK_STATE_")}
	if wire.Message == nil || json.Unmarshal(wire.Message, &s.Message) == nil {
		return nil
	}
	var message struct{ Parts []struct{ Text string } }
	err := json.Unmarshal(wire.Message, &message)
	for _, part := range message.Parts {
		s.Message += part.Text
	}
	return err
}

// plainName turns a constant of 1.0, such as TASK_STATE_INPUT_REQUIRED, into the older input-required.
func plainName(name, prefix string) string {
	if rest, isConstant := strings.CutPrefix(name, prefix); isConstant {
		return strings.ReplaceAll(strings.ToLower(rest), "_", "-")
	}
	return name
}

// A TaskEvent is a step in the life of an autonomous task.
type TaskEvent struct {
	Type string
	Data map[string]any
}

// stateEvents are the types of the events that report a task's state.
var stateEvents = []string{"task.submitted", "task.working", "task.completed", "task.failed", "task.canceled"}

// Running is true while the agent has yet to begin the task, or is at it.
func (t Task) Running() bool { return t.Status.State == "submitted" || t.Status.State == "working" }

// Transcript gives the history as "role: text" lines.
func (t Task) Transcript() (lines []string) {
	for _, message := range t.History {
		for _, part := range message.Parts {
			lines = append(lines, plainName(message.Role, "ROLE_")+": "+part.Text)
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

// StateChanges is EventTypes without the events that change no state, of which an agent may add any.
func (t Task) StateChanges() []string {
	return slices.Compact(slices.DeleteFunc(t.EventTypes(), func(name string) bool { return !slices.Contains(stateEvents, name) }))
}

// GomegaString keeps failure messages to what matters.
func (t Task) GomegaString() string {
	const most = 500
	return fmt.Sprintf("task %s: %s (%q), output %q, events %v",
		t.ID, t.Status.State, redact.Clip(t.Status.Message, most), redact.Clip(t.Output, most), t.EventTypes())
}
