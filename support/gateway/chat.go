package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// maxRefusalBytes is how much of a refusal's body goes into its error.
const maxRefusalBytes = 4000

// A Reply is a completion of OpenAI's chat API.
type Reply struct {
	// ID is the session's id when an agent answers.
	ID        string
	Object    string
	Role      string
	Text      string
	Finish    string
	ToolCalls []string // each as name(arguments)
}

// A ChatOption changes a chat request.
type ChatOption func(*chatRequest)

type chatRequest struct {
	header http.Header
	body   Params
	// watch sees each chunk of a stream as it arrives.
	watch func(chunk string)
}

// WithField sets a top-level field of the request's body.
func WithField(name string, value any) ChatOption {
	return func(request *chatRequest) { request.body[name] = value }
}

// InSession names the session in the X-Session-ID header.
func InSession(id string) ChatOption {
	return func(request *chatRequest) { request.header.Set("X-Session-ID", id) }
}

// InSessionByBody names the session in the body.
func InSessionByBody(id string) ChatOption { return WithField("session_id", id) }

// Watching shows a function each chunk of a stream as it arrives.
func Watching(see func(chunk string)) ChatOption {
	return func(request *chatRequest) { request.watch = see }
}

// newChat is the request for one user message.
func newChat(model, text string, options []ChatOption) chatRequest {
	chat := chatRequest{
		header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}},
		body:   Params{"model": model, "messages": []Params{{"role": "user", "content": text}}},
		watch:  func(string) {},
	}
	for _, option := range options {
		option(&chat)
	}
	return chat
}

// A refusedError is a chat's reply with a status that is no success.
type refusedError struct {
	url    string
	status int
	body   string
}

func (e refusedError) Error() string {
	words := strings.TrimSpace(e.body)
	var standard struct{ Error struct{ Message string } }
	if json.Unmarshal([]byte(e.body), &standard) == nil && standard.Error.Message != "" {
		words = standard.Error.Message
	}
	return fmt.Sprintf("POST %q: %d %s: %s", e.url, e.status, http.StatusText(e.status), redact.Clip(words, maxRefusalBytes))
}

// StatusOf gives the HTTP status behind a chat's error: 200 for none, and 0 if no reply came.
func StatusOf(err error) int {
	if err == nil {
		return http.StatusOK
	}
	refusal, _ := errors.AsType[refusedError](err)
	return refusal.status
}

// postChat gives the body of a reply that is no refusal. The caller closes it.
func (r Route) postChat(ctx context.Context, chat chatRequest) (io.ReadCloser, error) {
	body, err := json.Marshal(chat.body)
	if err != nil {
		return nil, err
	}
	url := r.url + "/v1/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = chat.header
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	words, _ := io.ReadAll(response.Body) // the status counts, even if its words are cut short
	return nil, refusedError{url: url, status: response.StatusCode, body: string(words)}
}

// A completion is the wire's form of a Reply, and of each chunk of a Stream.
type completion struct {
	ID, Object string
	Error      any
	Choices    []struct {
		Message, Delta chatMessage
		Finish         string `json:"finish_reason"`
	}
}

type chatMessage struct {
	Role, Content string
	ToolCalls     []struct {
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (r Route) chat(ctx context.Context, model, text string, options []ChatOption) (Reply, error) {
	body, err := r.postChat(ctx, newChat(model, text, options))
	if err != nil {
		return Reply{}, err
	}
	defer body.Close()
	raw, err := io.ReadAll(body)
	if err != nil {
		return Reply{}, fmt.Errorf("reading the reply of %s/v1/chat/completions: %w", r.url, err)
	}
	var whole completion
	if err := json.Unmarshal(raw, &whole); err != nil {
		return Reply{}, fmt.Errorf("want a completion, and got %s: %w", redact.Clip(string(raw), maxRefusalBytes), err)
	}
	if len(whole.Choices) != 1 {
		return Reply{}, errors.New("want one choice in " + redact.Clip(string(raw), maxRefusalBytes))
	}
	choice := whole.Choices[0]
	reply := Reply{ID: whole.ID, Object: whole.Object, Role: choice.Message.Role, Text: choice.Message.Content, Finish: choice.Finish}
	for _, call := range choice.Message.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, call.Function.Name+"("+call.Function.Arguments+")")
	}
	return reply, nil
}
