package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
)

const (
	chatPath      = "/chat/completions"
	responsesPath = "/responses"
	resultRole    = "tool"
)

// A ModelCall is a request to a model. The reply's text, or its error, is the event's.
type ModelCall struct {
	// Status is 500 or above too for an error inside a stream.
	Status int
	Asked  []*Asked
	// InStrings is true in KAOS's string mode, where the text holds the calls.
	InStrings bool
	tokens    *int
}

// An Asked is a call in a model's reply.
type Asked struct {
	Name, Arguments string
	Offered         bool
	// Heard is the result as the model received it.
	Heard *string

	id      string
	schema  fields
	heardAt int64
}

// A question is a request to a model, in either API.
type question struct {
	messages []message
	// offered has each tool's schema.
	offered   map[string]fields
	inStrings bool
	// continues is the id of a response whose messages the provider adds.
	continues string
	// hidden says why the model gets more than the messages.
	hidden string
}

type message struct {
	role, text string
	// more has its other texts, such as the arguments of calls.
	more []string
	// callID says whose result it is.
	callID string
}

// A modelReply is a reply, in either API.
type modelReply struct {
	id, text string
	asked    []*Asked
	tokens   *int
	// failure is an error that came with the status 200.
	failure    string
	isFinished bool
}

func (r *reading) readModel(x Exchange) error {
	readRequest, readReply := readChatRequest, readChatReply
	switch path := x.path(); {
	case isLook(x), x.Method == http.MethodPost && strings.HasSuffix(path, "/embeddings"):
		return nil
	case x.Method == http.MethodPost && strings.HasSuffix(path, responsesPath):
		readRequest, readReply = readResponsesRequest, readResponsesReply
	case x.Method != http.MethodPost || !strings.HasSuffix(path, chatPath):
		return errors.New("the suite reads OpenAI's chat and Responses APIs, and no other")
	}
	q, err := readRequest(x)
	if err != nil {
		return err
	}
	r.hear(x, q)
	e := newEvent(x)
	e.Model = &ModelCall{Status: x.Status, InStrings: q.inStrings}
	r.events = append(r.events, e)
	if x.isRefused() {
		e.Model.tokens = new(0)
		e.end(x, checker.Errored, Result{Text: errorText(x)})
	}
	if x.Status == 0 || x.isRefused() {
		return nil
	}
	reply, err := readReply(x)
	if err == nil && !reply.isFinished {
		err = errors.New("its reply has no end")
	}
	if err != nil {
		if x.State != Open {
			e.end(x, checker.Unknown, Result{})
		}
		return err
	}
	r.addReply(e, x, q, reply)
	return nil
}

func (r *reading) addReply(e *Event, x Exchange, q question, reply modelReply) {
	e.end(x, checker.Returned, Result{Text: reply.text})
	if reply.failure != "" {
		e.Model.Status = http.StatusInternalServerError
		e.end(x, checker.Errored, Result{Text: reply.failure})
	}
	if q.inStrings {
		reply.asked = append(reply.asked, callsInText(reply.text)...)
	}
	for _, asked := range reply.asked {
		asked.schema, asked.Offered = q.offered[asked.Name]
	}
	e.Model.Asked = reply.asked
	e.Model.tokens = reply.tokens
	r.responseIDs[reply.id] = true
	if len(reply.asked) > 0 {
		r.waiting[x.To] = append(r.waiting[x.To], reply.asked...)
	}
}

// hear notes what a model was told and offered.
func (r *reading) hear(x Exchange, q question) {
	agent := x.To
	for _, m := range q.messages {
		for _, text := range append([]string{m.text}, m.more...) {
			if key := [2]string{agent, text}; !r.heard[key] {
				r.heard[key] = true
				r.Prompts[agent] = append(r.Prompts[agent], text)
			}
		}
	}
	for name, schema := range q.offered {
		r.offered[[2]string{agent, name}] = schema
	}
	if q.continues != "" && !r.responseIDs[q.continues] {
		q.hidden = "its provider adds the messages of an earlier turn"
	}
	if q.hidden != "" {
		r.Unheard[agent] = q.hidden
	}
	r.waiting[agent] = pairResults(r.waiting[agent], q.newestResults(), x.Began)
}

// newestResults are those since the model last spoke. The history before them may use the same ids.
func (q question) newestResults() (results []message) {
	for _, m := range q.messages {
		switch m.role {
		case "assistant":
			results = nil
		case resultRole:
			results = append(results, m)
		}
	}
	return results
}

// pairResults gives calls their results, and returns those that still wait. Calls with no id get theirs in order.
func pairResults(waiting []*Asked, results []message, at int64) []*Asked {
	byID := map[string][]*Asked{}
	for _, asked := range waiting {
		byID[asked.id] = append(byID[asked.id], asked)
	}
	for _, result := range slices.Backward(results) {
		id := result.callID
		if len(byID[id]) == 0 {
			id = ""
		}
		if last := len(byID[id]) - 1; last >= 0 {
			byID[id][last].Heard = &result.text
			byID[id][last].heardAt = at
			byID[id] = byID[id][:last]
		}
	}
	return slices.DeleteFunc(waiting, func(asked *Asked) bool { return asked.Heard != nil })
}

// An apiError is how both APIs word a failure.
type apiError struct {
	Message string `json:"message"`
}

func (e *apiError) text() string {
	if e == nil {
		return ""
	}
	return cmp.Or(e.Message, "an error with no message")
}

func errorText(x Exchange) string {
	var refusal struct {
		Error *apiError `json:"error"`
	}
	body, _ := x.Reply.text() // the status says enough
	_ = decode(body, &refusal)
	return cmp.Or(refusal.Error.text(), string(body))
}

type usage struct {
	Total *int `json:"total_tokens"`
}

// A content is a text, or a list of parts.
type content string

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(c)) == nil {
		return nil
	}
	var parts []struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Refusal string `json:"refusal"`
	}
	if err := decode(raw, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		switch part.Type {
		case "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal":
			text.WriteString(part.Text + part.Refusal)
		case "image_url", "input_image", "input_audio", "audio_url", "video_url", "file", "input_file": // they have no text
		default:
			return fmt.Errorf("a message has a part of the type %q", part.Type)
		}
	}
	*c = content(text.String())
	return nil
}

// An argumentText is a call's arguments. Some providers send the object in place of its text.
type argumentText string

// UnmarshalJSON implements json.Unmarshaler.
func (a *argumentText) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(a)) != nil {
		*a = argumentText(raw)
	}
	return nil
}
