package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A responsesItem is one of the input or the output of OpenAI's Responses API.
type responsesItem struct {
	function
	Type    string  `json:"type"`
	Role    string  `json:"role"`
	CallID  string  `json:"call_id"`
	Content content `json:"content"`
	Summary content `json:"summary"`
	Output  content `json:"output"`
}

func readResponsesRequest(x Exchange) (question, error) {
	var body struct {
		Instructions string          `json:"instructions"`
		Input        json.RawMessage `json:"input"`
		Tools        []function      `json:"tools"`
		Previous     string          `json:"previous_response_id"`
		Conversation any             `json:"conversation"`
		Prompt       any             `json:"prompt"`
	}
	q := question{offered: map[string]fields{}}
	text, err := x.Request.text()
	if err := cmp.Or(err, decode(text, &body)); err != nil {
		return q, err
	}
	q.continues = body.Previous
	if body.Conversation != nil || body.Prompt != nil {
		q.hidden = "its provider adds a stored conversation or prompt"
	}
	for _, tool := range body.Tools {
		if tool.Name != "" { // the provider's own have none
			q.offered[tool.Name] = tool.schema()
		}
	}
	if body.Instructions != "" {
		q.messages = append(q.messages, message{role: "system", text: body.Instructions})
	}
	items, err := inputItems(body.Input)
	if err != nil {
		return q, err
	}
	for _, item := range items {
		switch item.Type {
		case "", "message":
			q.messages = append(q.messages, message{role: item.Role, text: string(item.Content)})
		case "function_call", "custom_tool_call":
			q.messages = append(q.messages, message{role: "assistant", text: item.arguments()})
		case "function_call_output", "custom_tool_call_output":
			q.messages = append(q.messages, message{role: resultRole, text: string(item.Output), callID: item.CallID})
		case "reasoning":
			q.messages = append(q.messages, message{role: "assistant", text: string(item.Summary + item.Content)})
		default:
			q.hidden = fmt.Sprintf("its input has an item of the type %q", item.Type)
		}
	}
	return q, nil
}

func inputItems(input json.RawMessage) (items []responsesItem, err error) {
	var text content
	if input == nil {
		return nil, errors.New("it has no input")
	}
	if json.Unmarshal(input, (*string)(&text)) == nil {
		return []responsesItem{{Role: "user", Content: text}}, nil
	}
	return items, decode(input, &items)
}

type response struct {
	ID     string          `json:"id"`
	Status string          `json:"status"`
	Output []responsesItem `json:"output"`
	Usage  *usage          `json:"usage"`
	Error  *apiError       `json:"error"`
}

func readResponsesReply(x Exchange) (modelReply, error) {
	documents, err := x.documents()
	if err != nil {
		return modelReply{}, err
	}
	var whole response
	var streamed []responsesItem
	for _, document := range documents {
		if document.Data == "" || document.Data == "[DONE]" {
			continue
		}
		if !x.Reply.isStream() {
			err = decode([]byte(document.Data), &whole)
		} else {
			streamed, err = readResponsesEvent(document.Data, &whole, streamed)
		}
		if err != nil {
			return modelReply{}, err
		}
	}
	if len(streamed) > len(whole.Output) { // some providers do not repeat the items at the end
		whole.Output = streamed
	}
	return whole.reply()
}

// readResponsesEvent skips the deltas, since each item comes again when it is done.
func readResponsesEvent(data string, whole *response, items []responsesItem) ([]responsesItem, error) {
	var event struct {
		apiError
		Type     string         `json:"type"`
		Response *response      `json:"response"`
		Item     *responsesItem `json:"item"`
		Error    *apiError      `json:"error"`
	}
	if err := decode([]byte(data), &event); err != nil {
		return nil, err
	}
	switch {
	case event.Type == "error" || event.Error != nil:
		whole.Error = cmp.Or(event.Error, &event.apiError)
	case event.Type == "response.output_item.done" && event.Item != nil:
		items = append(items, *event.Item)
	case event.Response != nil:
		*whole = *event.Response
		if event.Type != "response.completed" {
			whole.Status = cmp.Or(whole.Status, "in_progress")
		}
	}
	return items, nil
}

func (r response) reply() (modelReply, error) {
	reply := modelReply{id: r.ID, failure: r.Error.text()}
	reply.isFinished = r.Error != nil || r.Output != nil && r.Status != "queued" && r.Status != "in_progress"
	if r.Usage != nil {
		reply.tokens = r.Usage.Total
	}
	var text strings.Builder
	for _, item := range r.Output {
		switch item.Type {
		case "message":
			text.WriteString(string(item.Content))
		case "function_call", "custom_tool_call":
			if item.Name == "" {
				return reply, errors.New("a call in its reply has no name")
			}
			reply.asked = append(reply.asked, &Asked{id: item.CallID, Name: item.Name, Arguments: item.arguments()})
		case "reasoning":
		default: // such as a tool that the provider ran itself
			return reply, fmt.Errorf("its reply has an item of the type %q", item.Type)
		}
	}
	reply.text = text.String()
	return reply, nil
}
