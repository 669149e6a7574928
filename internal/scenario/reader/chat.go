package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// In KAOS's string mode, the tools are offered in the prompt, and their results come as the user's messages.
const (
	stringOffer  = `{"tool_calls": [`
	stringResult = "Tool result: "
)

var (
	offeredInText = regexp.MustCompile(`(?m)^- ([\w.-]+): `)
	fencedJSON    = regexp.MustCompile("(?s)```(?:json)?\\s*(\\{.*?\\})\\s*```")
)

// A function is a tool that is offered, or a call of one.
type function struct {
	Name       string          `json:"name"`
	Parameters json.RawMessage `json:"parameters"`
	Arguments  argumentText    `json:"arguments"`
	// Input is what a custom tool has in place of arguments.
	Input string `json:"input"`
}

func (f function) schema() fields {
	value, _ := format.ParseJSON(string(f.Parameters))
	schema, _ := value.(fields)
	return schema
}

func (f function) arguments() string { return string(f.Arguments) + f.Input }

// A chatTool is an offer, a call, or a piece of a call.
type chatTool struct {
	Index    int       `json:"index"`
	ID       string    `json:"id"`
	Function *function `json:"function"`
	Custom   *function `json:"custom"`
}

func (t chatTool) function() function { return *cmp.Or(t.Function, t.Custom, &function{}) }

type chatMessage struct {
	Role      string     `json:"role"`
	Content   content    `json:"content"`
	Refusal   string     `json:"refusal"`
	Reasoning string     `json:"reasoning_content"`
	CallID    string     `json:"tool_call_id"`
	ToolCalls []chatTool `json:"tool_calls"`
	// FunctionCall is the older form of one call.
	FunctionCall *function `json:"function_call"`
}

func (m chatMessage) calls() []chatTool {
	if m.FunctionCall != nil {
		return append(m.ToolCalls, chatTool{Function: m.FunctionCall})
	}
	return m.ToolCalls
}

func readChatRequest(x Exchange) (question, error) {
	var body struct {
		Messages  []chatMessage `json:"messages"`
		Tools     []chatTool    `json:"tools"`
		Functions []function    `json:"functions"`
	}
	q := question{offered: map[string]fields{}}
	text, err := x.Request.text()
	if err := cmp.Or(err, decode(text, &body)); err != nil {
		return q, err
	}
	if len(body.Messages) == 0 {
		return q, errors.New("it has no messages")
	}
	for _, tool := range body.Tools {
		body.Functions = append(body.Functions, tool.function())
	}
	for _, offered := range body.Functions {
		q.offered[offered.Name] = offered.schema()
	}
	for _, given := range body.Messages {
		m := message{role: given.Role, text: string(given.Content) + given.Refusal, callID: given.CallID}
		if given.Role == "function" {
			m.role = resultRole
		}
		if given.Reasoning != "" {
			m.more = append(m.more, given.Reasoning)
		}
		for _, call := range given.calls() {
			m.more = append(m.more, call.function().arguments())
		}
		q.messages = append(q.messages, m)
	}
	if len(q.offered) == 0 {
		q.readStringMode()
	}
	return q, nil
}

func (q *question) readStringMode() {
	q.inStrings = slices.ContainsFunc(q.messages, func(m message) bool { return m.role == "system" && strings.Contains(m.text, stringOffer) })
	if !q.inStrings {
		return
	}
	for i, m := range q.messages {
		if m.role == "system" {
			_, offer, _ := strings.Cut(m.text, stringOffer) // the instructions before it may have lists too
			for _, found := range offeredInText.FindAllStringSubmatch(offer, -1) {
				q.offered[found[1]] = nil
			}
		}
		if result, is := strings.CutPrefix(m.text, stringResult); is && m.role == "user" {
			q.messages[i] = message{role: resultRole, text: result, more: []string{m.text}}
		}
	}
}

// callsInText finds the calls of string mode.
func callsInText(text string) (asked []*Asked) {
	if fenced := fencedJSON.FindStringSubmatch(text); fenced != nil {
		text = fenced[1]
	}
	start, end := strings.Index(text, "{"), strings.LastIndex(text, "}")
	if start < 0 || end < start {
		return nil
	}
	var written struct {
		function
		Calls []function `json:"tool_calls"`
	}
	_ = decode([]byte(text[start:end+1]), &written) // the runtime too takes anything else for an answer
	if written.Calls == nil && written.Arguments != "" {
		written.Calls = []function{written.function}
	}
	for _, call := range written.Calls {
		if call.Name != "" {
			asked = append(asked, &Asked{Name: call.Name, Arguments: cmp.Or(call.arguments(), "{}")})
		}
	}
	return asked
}

// A chatChunk is a whole reply, or one event of a stream.
type chatChunk struct {
	Choices []struct {
		Index   int          `json:"index"`
		Message *chatMessage `json:"message"`
		Delta   *chatMessage `json:"delta"`
		Finish  string       `json:"finish_reason"`
	} `json:"choices"`
	Usage *usage    `json:"usage"`
	Error *apiError `json:"error"`
}

// A chatJoiner puts a reply together from its chunks.
type chatJoiner struct {
	reply modelReply
	text  strings.Builder
	calls []*joinedCall
	// atIndex has the newest call at each index of the stream.
	atIndex map[int]*joinedCall
	// wantsCalls is true if the reply says that it ended for calls.
	wantsCalls bool
}

type joinedCall struct {
	id, name  string
	arguments strings.Builder
}

func readChatReply(x Exchange) (modelReply, error) {
	documents, err := x.documents()
	if err != nil {
		return modelReply{}, err
	}
	j := chatJoiner{atIndex: map[int]*joinedCall{}}
	for _, document := range documents {
		switch document.Data {
		case "":
		case "[DONE]":
			j.reply.isFinished = true
		default:
			if err := j.add(document.Data); err != nil {
				return modelReply{}, err
			}
		}
	}
	j.reply.text = j.text.String()
	for _, call := range j.calls {
		if call.name == "" {
			return modelReply{}, errors.New("a call in its reply has no name")
		}
		j.reply.asked = append(j.reply.asked, &Asked{id: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	if j.wantsCalls && j.calls == nil {
		return modelReply{}, errors.New("its reply ends for calls, and has none")
	}
	return j.reply, nil
}

func (j *chatJoiner) add(data string) error {
	var chunk chatChunk
	if err := decode([]byte(data), &chunk); err != nil {
		return err
	}
	if chunk.Choices == nil && chunk.Usage == nil && chunk.Error == nil {
		return errors.New("its reply has no choices")
	}
	if chunk.Usage != nil {
		j.reply.tokens = cmp.Or(chunk.Usage.Total, j.reply.tokens)
	}
	if chunk.Error != nil {
		j.reply.failure = chunk.Error.text()
		j.reply.isFinished = true
	}
	for position, choice := range chunk.Choices {
		if position > 0 || choice.Index > 0 {
			return errors.New("its reply has several choices, and the agent may take any")
		}
		piece := cmp.Or(choice.Message, choice.Delta, &chatMessage{})
		j.text.WriteString(string(piece.Content) + piece.Refusal)
		for _, call := range piece.calls() {
			j.addCall(call, choice.Message != nil)
		}
		j.reply.isFinished = j.reply.isFinished || choice.Message != nil || choice.Finish != ""
		j.wantsCalls = j.wantsCalls || choice.Finish == "tool_calls"
	}
	return nil
}

// addCall allows for providers that give every call the same index, or none, and for those that repeat a name in each piece.
func (j *chatJoiner) addCall(piece chatTool, isWhole bool) {
	call, more := j.atIndex[piece.Index], piece.function()
	if isWhole || call == nil || piece.ID != "" && piece.ID != call.id && more.Name != "" {
		call = &joinedCall{id: piece.ID}
		j.calls = append(j.calls, call)
		j.atIndex[piece.Index] = call
	}
	if more.Name != call.name {
		call.name += more.Name
	}
	call.arguments.WriteString(more.arguments())
}
