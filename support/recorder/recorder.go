// Package recorder scripts the recording model, and reads back what it received.
// The model runs in the cluster as an MCPServer with its command replaced, so it needs no image of ours.
package recorder

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

// Unembeddable is a word for which the model refuses to give an embedding.
const Unembeddable = "unembeddable"

// Source is the model's Python program.
//
//go:embed recorder.py
var Source string

// Tenant owns every conversation. Only its API key is served.
const Tenant = "A"

// A Conversation is one script, with the requests that it has answered.
type Conversation struct {
	route gateway.Route
	path  string
}

// A Request is one chat request as the model received it.
type Request struct {
	Model    string
	Stream   bool
	Messages []Message
	Tools    []struct{ Function Function }
	// Tenant is who was served, or "" after a refused key.
	Tenant string
	Status int
	// At is in seconds, on the model's own clock.
	At float64
	// Offered has the tools as JSON, with their whole schemas.
	Offered json.RawMessage
}

// A Message is one entry of a request's messages.
type Message struct {
	Role, Content string
	ToolCalls     []struct {
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
	// Images has the URL of each image in it.
	Images []string
}

// A Function is a tool as the model is offered it.
type Function struct {
	Name, Description string
	Parameters        gateway.Schema
}

// Start scripts a conversation. A request belongs to it if its messages contain prompt.
func Start(ctx context.Context, route gateway.Route, prompt string, replies ...script.Reply) (Conversation, error) {
	c := Conversation{route: route, path: "/conversations/" + rand.Text()}
	body := map[string]any{"prompt": prompt, "tenant": Tenant, "replies": append([]script.Reply{}, replies...)}
	return c, route.JSON(ctx, http.MethodPut, c.path, body, new(any))
}

// Reaches reports whether the model's pod can connect to a Service of a KAOS resource, given by its endpoint.
func Reaches(ctx context.Context, route gateway.Route, endpoint string) error {
	var tried struct{ Error string }
	err := route.JSON(ctx, http.MethodGet, "/reach/"+strings.TrimPrefix(endpoint, "http://"), nil, &tried)
	if tried.Error != "" {
		return fmt.Errorf("another pod cannot reach %s: %s", endpoint, tried.Error)
	}
	return err
}

// Connect has the model's pod dial another's, by its address. It gives why that failed, or "".
func Connect(ctx context.Context, route gateway.Route, podIP string) (problem string, err error) {
	var tried struct{ Error string }
	err = route.JSON(ctx, http.MethodGet, "/reach/pod/"+podIP, nil, &tried)
	return tried.Error, err
}

// Requests lists what the model has received, held requests too.
func (c Conversation) Requests(ctx context.Context) ([]Request, error) {
	var recorded struct{ Requests []Request }
	err := c.route.JSON(ctx, http.MethodGet, c.path, nil, &recorded)
	return recorded.Requests, err
}

// Extractions lists the requests with a response_format, which Requests leaves out.
func (c Conversation) Extractions(ctx context.Context) ([]Request, error) {
	var recorded struct{ Extractions []Request }
	err := c.route.JSON(ctx, http.MethodGet, c.path, nil, &recorded)
	return recorded.Extractions, err
}

// Count is the number of requests so far.
func (c Conversation) Count(ctx context.Context) (int, error) {
	requests, err := c.Requests(ctx)
	return len(requests), err
}

// Transcripts gives each request's Transcript.
func (c Conversation) Transcripts(ctx context.Context) (transcripts [][]string, err error) {
	requests, err := c.Requests(ctx)
	for _, request := range requests {
		transcripts = append(transcripts, request.Transcript())
	}
	return transcripts, err
}

// ToolResults lists the tool messages of the newest request: what the tools told the model.
func (c Conversation) ToolResults(ctx context.Context) ([]string, error) {
	requests, err := c.Requests(ctx)
	if len(requests) == 0 {
		return nil, err
	}
	return requests[len(requests)-1].Said("tool"), nil
}

// Release lets every held reply go.
func (c Conversation) Release(ctx context.Context) error {
	return c.route.JSON(ctx, http.MethodPut, c.path+"/release", nil, new(any))
}

// End releases held replies and forgets the conversation.
func (c Conversation) End(ctx context.Context) error {
	return c.route.JSON(ctx, http.MethodDelete, c.path, nil, new(any))
}

// Said lists the contents of the messages with one role.
func (r Request) Said(role string) (contents []string) {
	for _, message := range r.Messages {
		if message.Role == role {
			contents = append(contents, message.Content)
		}
	}
	return contents
}

// Transcript gives the messages other than system ones as "role: text", with a tool call as name(arguments).
func (r Request) Transcript() (lines []string) {
	for _, message := range r.Messages {
		parts := []string{message.Content}
		for _, call := range message.ToolCalls {
			parts = append(parts, call.Function.Name+"("+call.Function.Arguments+")")
		}
		if message.Role != "system" {
			lines = append(lines, message.Role+": "+strings.TrimPrefix(strings.Join(parts, " "), " "))
		}
	}
	return lines
}

// Functions lists the tools that the model was offered.
func (r Request) Functions() (functions []Function) {
	for _, tool := range r.Tools {
		functions = append(functions, tool.Function)
	}
	return functions
}
