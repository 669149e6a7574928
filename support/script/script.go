// Package script builds a model's replies, for the recording model or for DEBUG_MOCK_RESPONSES.
package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Args are the arguments of a tool call.
type Args = map[string]any

// A Reply is the model's answer to one request.
type Reply struct {
	Text    string     `json:"text,omitempty"`
	Calls   []ToolCall `json:"calls,omitempty"`
	Status  int        `json:"status,omitempty"`
	Hold    bool       `json:"hold,omitempty"`
	Repeats bool       `json:"repeats,omitempty"`
	// Uses is how many requests get the reply, where that is more than one.
	Uses int `json:"uses,omitempty"`
	// Delay is how long the model takes.
	Delay time.Duration `json:"delay,omitempty"`
	// Empty sends "" where a reply with no text would send null.
	Empty bool `json:"empty,omitempty"`
	// Break is how the reply breaks off after its text.
	Break Break `json:"break,omitempty"`
	// Structured keeps the reply for a request with a response_format, which takes no other.
	Structured bool `json:"structured,omitempty"`
}

// A Break is a way for a reply to end before it is whole.
type Break string

// The breaks.
const (
	// WithError sends an error event.
	WithError Break = "error"
	// ShortOfLength sends less than its Content-Length.
	ShortOfLength Break = "cut"
	// ByClosing just closes the connection.
	ByClosing Break = "close"
)

// BrokenOff makes the reply end after its text, before it is whole.
func (r Reply) BrokenOff(how Break) Reply {
	r.Break = how
	return r
}

// A ToolCall is one call that a Reply asks for.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments Args   `json:"arguments"`
	// Raw, if set, is sent in place of Arguments.
	Raw string `json:"raw,omitempty"`
}

// Say answers with text.
func Say(text string) Reply { return Reply{Text: text} }

// Call asks for a tool call.
func Call(tool string, arguments Args) Reply {
	if arguments == nil {
		arguments = Args{}
	}
	return Reply{Calls: []ToolCall{{Name: tool, Arguments: arguments}}}
}

// CallRaw asks for a tool call whose arguments are sent as they are, even if they are no JSON.
func CallRaw(tool, arguments string) Reply {
	return Reply{Calls: []ToolCall{{Name: tool, Raw: arguments}}}
}

// Times asks for the reply's tool calls that many times, in one turn.
func (r Reply) Times(count int) Reply {
	r.Calls = slices.Repeat(r.Calls, count)
	return r
}

// Extract answers a MemoryStore that asks for the facts in a conversation.
func Extract(facts ...string) Reply {
	memory := []Args{}
	for i, fact := range facts {
		memory = append(memory, Args{"id": fmt.Sprint(i), "text": fact})
	}
	text, _ := json.Marshal(Args{"memory": memory}) // strings always marshal
	return Reply{Text: string(text), Structured: true}
}

// Refuse answers with an HTTP error. Clients retry 429 and 5xx, and each try takes a reply.
func Refuse(status int, message string) Reply { return Reply{Status: status, Text: message} }

// And joins two replies into one turn.
func (r Reply) And(other Reply) Reply {
	r.Text, r.Calls = r.Text+other.Text, slices.Concat(r.Calls, other.Calls)
	return r
}

// Held makes the model keep the reply back until the spec releases it.
func (r Reply) Held() Reply {
	r.Hold = true
	return r
}

// Forever gives this reply to every further request.
func (r Reply) Forever() Reply {
	r.Repeats = true
	return r
}

// Mock encodes replies as a value of DEBUG_MOCK_RESPONSES, or says why the mock cannot play them.
func Mock(replies ...Reply) (string, error) {
	entries := []string{}
	for i, reply := range replies {
		entry, err := mockEntry(reply, i+1)
		if err != nil {
			return "", fmt.Errorf("reply %d: %w", i+1, err)
		}
		entries = append(entries, entry)
	}
	value, err := json.Marshal(entries)
	// Kubernetes would expand $(NAME) and halve $$ in a variable's value.
	return strings.ReplaceAll(string(value), "$", `\u0024`), err
}

func mockEntry(reply Reply, position int) (string, error) {
	var parsed map[string]any
	switch {
	case reply.Status != 0, reply.Break != "", reply.Structured, reply.Text != "" && reply.Calls != nil,
		reply.Hold, reply.Delay > 0, reply.Repeats, reply.Uses > 1:
		return "", errors.New("DEBUG_MOCK_RESPONSES plays only text or tool calls, once each; use the recording model")
	case json.Unmarshal([]byte(reply.Text), &parsed) == nil && parsed["tool_calls"] != nil:
		return "", errors.New("the agent would take this text for tool calls; use Call")
	case reply.Calls == nil:
		return reply.Text, nil
	}
	var calls []Args
	for i, call := range reply.Calls {
		calls = append(calls, Args{"id": fmt.Sprintf("call_%d_%d", position, i+1), "name": call.Name, "arguments": call.Arguments})
		if call.Raw != "" {
			calls[i]["arguments"] = call.Raw
		}
	}
	entry, err := json.Marshal(Args{"tool_calls": calls})
	return string(entry), err
}
