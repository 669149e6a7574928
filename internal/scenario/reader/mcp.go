package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// quietMethods are those of MCP that run no tool.
var quietMethods = []string{
	"initialize", "server/discover", "ping", "logging/setLevel", "completion/complete", "subscriptions/listen",
	"tools/list", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"tasks/get", "tasks/list", "tasks/result", "tasks/cancel",
}

// A toolCall is one request of tools/call.
type toolCall struct {
	*Event
	exchange Exchange
	// resumes is true if it carries the input that an earlier request was asked for.
	resumes    bool
	needsInput bool
	// problem says why a reply to it could not be read.
	problem error
}

// A scope is where an id is unique: on a tap, and there in a session or, with none, in the stream that one request opened.
type scope struct {
	caller, server, session string
	opened                  int64
}

type requestKey struct {
	scope
	id jsonrpc.ID
}

// An eventKey names an event from which a stream can be resumed.
type eventKey struct{ caller, server, session, id string }

// An mcpReading pairs calls with their responses, which may come on other streams.
type mcpReading struct {
	calls []*toolCall
	// byStream has each call under the stream that it opened, and bySession the newest with its id.
	byStream, bySession map[requestKey]*toolCall
	// streams says which request opened the stream of an event.
	streams map[eventKey]int64
}

func (r *reading) readServers(exchanges []Exchange) {
	m := mcpReading{byStream: map[requestKey]*toolCall{}, bySession: map[requestKey]*toolCall{}, streams: map[eventKey]int64{}}
	for _, x := range exchanges {
		if err := m.readRequest(x); err != nil {
			r.readOther(x, err)
		}
	}
	for _, x := range exchanges {
		m.readReply(x)
	}
	waiting := map[[4]string][]*toolCall{}
	for _, call := range m.calls {
		if err := call.checkEnd(); err != nil {
			r.gap(call.exchange, fmt.Errorf("the reply of %s: %w", call.Name, err))
		}
		key := [4]string{call.Caller, call.To, call.Name, canonical(call.Args)}
		if earlier := waiting[key]; call.resumes && len(earlier) > 0 { // it is still one call
			call.Began = earlier[0].Began
			*earlier[0].Event = *call.Event
			call.Event = earlier[0].Event
			waiting[key] = earlier[1:]
		} else {
			r.events = append(r.events, call.Event)
		}
		if call.needsInput {
			waiting[key] = append(waiting[key], call)
		}
	}
}

// readOther is for a request that is not MCP. A user may run any program as an MCPServer, and one that lists no tools has none to hide.
func (r *reading) readOther(x Exchange, problem error) {
	e := newEvent(x)
	if x.State != Open {
		e.end(x, checker.Unknown, Result{})
	}
	r.events = append(r.events, e)
	hasTools := slices.ContainsFunc(r.Inventory, func(tool checker.Tool) bool { return tool.Server == x.To })
	if hasTools || !r.Layout.IsPlainServer(x.To) {
		r.gap(x, problem)
	}
}

func (m *mcpReading) readRequest(x Exchange) error {
	if isLook(x) || isSessionUpkeep(x) {
		return nil
	}
	requests, err := rpcRequests(x)
	for _, request := range requests {
		switch {
		case request.Method == "tools/call":
			err = cmp.Or(err, m.addCall(x, request))
		case !slices.Contains(quietMethods, request.Method) && !strings.HasPrefix(request.Method, "notifications/"):
			err = cmp.Or(err, fmt.Errorf("MCP has no method %q", request.Method))
		}
	}
	return err
}

// isSessionUpkeep is true for a request that opens a stream or ends a session.
func isSessionUpkeep(x Exchange) bool {
	if x.Request.Size > 0 {
		return false
	}
	isForMCP := x.Request.Headers["mcp-session-id"] != "" || strings.HasSuffix(x.path(), "/mcp")
	if x.Method == http.MethodDelete {
		return isForMCP
	}
	return x.Method == http.MethodGet && (isForMCP || x.Reply.isStream() || x.Request.Headers["last-event-id"] != "")
}

func scopeOf(x Exchange, opened int64) scope {
	return scope{x.Caller, x.To, x.Request.Headers["mcp-session-id"], opened}
}

func (m *mcpReading) addCall(x Exchange, request *jsonrpc.Request) error {
	var params struct {
		Name           string          `json:"name"`
		Arguments      json.RawMessage `json:"arguments"`
		RequestState   json.RawMessage `json:"requestState"`
		InputResponses json.RawMessage `json:"inputResponses"`
	}
	if err := decode(request.Params, &params); err != nil || params.Name == "" {
		return errors.New("a tools/call names no tool")
	}
	call := &toolCall{Event: newEvent(x), exchange: x, resumes: isGiven(params.RequestState) || isGiven(params.InputResponses)}
	call.Name = params.Name
	call.Args = "{}"
	if isGiven(params.Arguments) {
		call.Args = string(params.Arguments)
	}
	if x.isRefused() {
		call.end(x, checker.Errored, Result{Text: x.refusal()})
	}
	m.calls = append(m.calls, call)
	key := requestKey{scopeOf(x, x.Began), request.ID}
	if m.byStream[key] != nil {
		return errors.New("two calls of a batch have one id")
	}
	m.byStream[key] = call
	m.bySession[requestKey{scopeOf(x, 0), request.ID}] = call
	return nil
}

func isGiven(value json.RawMessage) bool { return value != nil && string(value) != "null" }

func (m *mcpReading) readReply(x Exchange) {
	session := x.Request.Headers["mcp-session-id"]
	opened := x.Began
	if last := x.Request.Headers["last-event-id"]; last != "" {
		opened = cmp.Or(m.streams[eventKey{x.Caller, x.To, session, last}], opened)
	}
	responses, eventIDs, problem := rpcResponses(x)
	for _, id := range eventIDs {
		m.streams[eventKey{x.Caller, x.To, session, id}] = opened
	}
	for _, response := range responses {
		call := m.byStream[requestKey{scopeOf(x, opened), response.ID}]
		if call == nil && x.Method == http.MethodGet && session != "" {
			call = m.bySession[requestKey{scopeOf(x, 0), response.ID}]
		}
		if call != nil && (call.Ended == 0 || call.exchange.isRefused()) {
			call.answer(x, response)
		}
	}
	if problem == nil {
		return
	}
	for _, call := range m.calls {
		if call.Ended == 0 && call.exchange.Began == opened {
			call.problem = problem
			call.end(x, checker.Unknown, Result{})
		}
	}
}

func (c *toolCall) answer(x Exchange, response *jsonrpc.Response) {
	if response.Error != nil {
		c.end(x, checker.Errored, Result{Text: response.Error.Error()})
		return
	}
	result, outcome, err := ToolResult(response.Result)
	c.end(x, outcome, result)
	if c.needsInput = errors.Is(err, errNeedsInput); !c.needsInput {
		c.problem = err
	}
}

// checkEnd leaves a call pending only if a stream may still bring its response.
func (c *toolCall) checkEnd() error {
	x := c.exchange
	if c.Ended == 0 && x.State == Whole && !x.Reply.isStream() && x.Status != http.StatusAccepted {
		c.end(x, checker.Unknown, Result{})
		return errors.New("it has no response to the call")
	}
	return c.problem
}

// isToolCall is false for other requests to a server.
func (e Event) isToolCall() bool { return e.Kind == proxy.Tool && e.Name != "" }
