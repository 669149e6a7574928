package reader

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

var (
	sendMethods     = []string{"SendMessage", "message/send", "tasks/send", "SendStreamingMessage", "message/stream", "tasks/sendSubscribe"}
	followUpMethods = []string{"GetTask", "ListTasks", "CancelTask", "SubscribeToTask", "tasks/get", "tasks/list", "tasks/cancel", "tasks/resubscribe"}
)

type a2aMessage struct {
	Role  string `json:"role"`
	Parts []struct {
		Text string `json:"text"`
		Data any    `json:"data"`
	} `json:"parts"`
}

func (m a2aMessage) text() string {
	var text strings.Builder
	for _, part := range m.Parts {
		text.WriteString(part.Text)
		if part.Data != nil {
			text.WriteString(format.JSON(part.Data))
		}
	}
	return text.String()
}

// An a2aResult is a task, a message, or an update of a task. Newer versions of A2A wrap each in a key of its own.
type a2aResult struct {
	a2aMessage
	Status *struct {
		State   string `json:"state"`
		Message any    `json:"message"`
	} `json:"status"`
	Artifacts []a2aMessage `json:"artifacts"`
	Artifact  *a2aMessage  `json:"artifact"`
	History   []a2aMessage `json:"history"`
	Output    string       `json:"output"`

	Task           *a2aResult `json:"task"`
	Message        *a2aResult `json:"message"`
	StatusUpdate   *a2aResult `json:"statusUpdate"`
	ArtifactUpdate *a2aResult `json:"artifactUpdate"`
}

func (r *reading) readPeer(x Exchange) error {
	if isLook(x) {
		return nil
	}
	if x.Method == http.MethodPost && strings.HasSuffix(x.path(), chatPath) {
		return r.readPeerChat(x)
	}
	requests, err := rpcRequests(x)
	for _, request := range requests {
		if slices.Contains(sendMethods, request.Method) {
			err = cmp.Or(err, r.readDelegation(x, request))
		} else if !slices.Contains(followUpMethods, request.Method) {
			err = cmp.Or(err, fmt.Errorf("A2A has no method %q", request.Method))
		}
	}
	return err
}

func (r *reading) addDelegation(x Exchange, task string) *Event {
	e := newEvent(x)
	e.Args = format.JSON(fields{"task": task})
	r.events = append(r.events, e)
	if x.isRefused() {
		e.end(x, checker.Errored, Result{Text: x.refusal()})
	}
	return e
}

func (r *reading) readPeerChat(x Exchange) error {
	question, err := readChatRequest(x)
	if err != nil {
		return err
	}
	e := r.addDelegation(x, question.messages[len(question.messages)-1].text)
	e.isChat = true
	if x.Status == 0 || x.isRefused() {
		return nil
	}
	switch reply, err := readChatReply(x); {
	case err != nil:
		e.end(x, checker.Unknown, Result{})
		return err
	case reply.failure != "":
		e.end(x, checker.Errored, Result{Text: reply.failure})
	case reply.isFinished:
		e.end(x, checker.Returned, Result{Text: reply.text})
	}
	return nil
}

func (r *reading) readDelegation(x Exchange, request *jsonrpc.Request) error {
	var params struct {
		Message a2aMessage `json:"message"`
	}
	if err := decode(request.Params, &params); err != nil || params.Message.Parts == nil {
		return errors.New("its message has no parts")
	}
	e := r.addDelegation(x, params.Message.text())
	if x.Status == 0 {
		return nil
	}
	responses, _, err := rpcResponses(x)
	var task peerTask
	for _, response := range responses {
		if response.ID == request.ID {
			err = cmp.Or(err, task.update(response))
		}
	}
	switch {
	case err == nil && task.state == "completed":
		e.end(x, checker.Returned, task.result())
	case err == nil && task.state != "" && x.State != Open:
		e.end(x, checker.Errored, Result{Text: cmp.Or(task.remark, task.state)})
	case x.isRefused():
		return nil
	case err != nil || x.State == Whole:
		e.end(x, checker.Unknown, Result{})
		return cmp.Or(err, errors.New("its reply has no task and no message"))
	}
	return nil
}

// A peerTask is what the responses so far say.
type peerTask struct {
	state, remark, output, said string
	artifacts                   []string
}

func (t *peerTask) update(response *jsonrpc.Response) error {
	if response.Error != nil {
		t.state = "failed"
		t.remark = response.Error.Error()
		return nil
	}
	result := &a2aResult{}
	if err := decode(response.Result, result); err != nil {
		return err
	}
	result = cmp.Or(result.Task, result.Message, result.StatusUpdate, result.ArtifactUpdate, result)
	if result.Parts != nil {
		t.state = "completed"
		t.said = result.text()
	}
	if result.Status != nil {
		t.state = strings.TrimPrefix(strings.ToLower(result.Status.State), "task_state_")
		t.remark = statusText(result.Status.Message)
	}
	if result.Artifact != nil {
		t.artifacts = append(t.artifacts, result.Artifact.text())
	}
	for _, artifact := range result.Artifacts {
		t.artifacts = append(t.artifacts, artifact.text())
	}
	for _, message := range result.History {
		if strings.HasSuffix(strings.ToLower(message.Role), "agent") {
			t.said = cmp.Or(message.text(), t.said)
		}
	}
	t.output = cmp.Or(result.Output, t.output)
	return nil
}

// statusText reads a status's message, which KAOS gives as a text.
func statusText(value any) string {
	if text, is := value.(string); is {
		return text
	}
	var message a2aMessage
	_ = decode([]byte(format.JSON(value)), &message) // without it, the state says enough
	return message.text()
}

func (t *peerTask) result() Result {
	return Result{Text: cmp.Or(strings.Join(t.artifacts, ""), t.output, t.said), Parts: t.artifacts}
}
