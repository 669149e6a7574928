package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

func TestATaskReadsTheSameInEachFormOfTheProtocol(t *testing.T) {
	for form, text := range map[string]string{
		"KAOS's": `{"id": "t", "sessionId": "s", "status": {"state": "input-required", "message": "Which?"},
			"history": [{"role": "user", "parts": [{"type": "text", "text": "Go."}]}]}`,
		"0.3": `{"kind": "task", "id": "t", "contextId": "s",
			"status": {"state": "input-required", "message": {"role": "agent", "parts": [{"kind": "text", "text": "Which?"}]}},
			"history": [{"role": "user", "messageId": "m", "parts": [{"kind": "text", "text": "Go."}]}]}`,
		"1.0": `{"task": {"id": "t", "contextId": "s",
			"status": {"state": "TASK_STATE_INPUT_REQUIRED", "message": {"parts": [{"text": "Whi"}, {"text": "ch?"}]}},
			"history": [{"role": "ROLE_USER", "parts": [{"text": "Go."}]}]}}`,
	} {
		var task Task
		NewWithT(t).Expect(json.Unmarshal([]byte(text), &task)).To(Succeed(), form)
		NewWithT(t).Expect(task).To(And(
			HaveField("ID", "t"), HaveField("SessionID", "s"), HaveField("Status", TaskStatus{"input-required", "Which?"}),
			HaveField("Transcript()", []string{"user: Go."}),
		), form)
	}
}

func TestOnlyAChangeOfStateCountsAsOne(t *testing.T) {
	var task Task
	for _, name := range []string{"task.submitted", "task.working", "task.progress", "task.working", "task.failed", "task.completed"} {
		task.Events = append(task.Events, TaskEvent{Type: name})
	}
	NewWithT(t).Expect(task.StateChanges()).To(HaveExactElements("task.submitted", "task.working", "task.failed", "task.completed"))
}

func TestTheListOfTasksFollowsItsPages(t *testing.T) {
	pages := map[string]string{"": `{"tasks": [{"id": "new"}], "nextPageToken": "2"}`, "2": `{"tasks": [{"id": "old"}]}`}
	_, route := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		var call struct{ Params struct{ PageToken string } }
		_ = json.NewDecoder(r.Body).Decode(&call)
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "result": %s}`, pages[call.Params.PageToken])
	})
	NewWithT(t).Expect(Agent{Route: route}.ListTasks(t.Context())).To(Equal(TaskList{Tasks: []Task{{ID: "new"}, {ID: "old"}}, Count: 2}))
}
