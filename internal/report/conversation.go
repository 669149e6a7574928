package report

// A Conversation is one try of a case, as a person reads it. Its texts are redacted and cut.
type Conversation struct {
	// Try counts from 1. Of the tries that ended in the same way only the first is kept, and Times counts them.
	Try   int `json:"try"`
	Times int `json:"times"`
	// Cause is "" for a try that passed.
	Cause string   `json:"cause,omitempty"`
	Turns [][]Line `json:"turns,omitempty"`
}

// A LineKind says what a line of a conversation is.
type LineKind string

// The kinds of line.
const (
	// Question is what a user asks of an agent.
	Question LineKind = "question"
	// Action is something else that a case does, in words.
	Action LineKind = "action"
	// Reply is one of an agent's model. The calls that it asks for follow it.
	Reply LineKind = "reply"
	// Called is a call with its result.
	Called LineKind = "call"
	// Answer is what an agent gives the user.
	Answer LineKind = "answer"
	// Unfinished says why a turn has no answer.
	Unfinished LineKind = "unfinished"
)

// A Line is one thing that was said or done in a turn.
type Line struct {
	Kind  LineKind `json:"kind"`
	User  string   `json:"user,omitempty"`
	Agent string   `json:"agent,omitempty"`
	Text  string   `json:"text,omitempty"`
	// Status is that of a model's error.
	Status int   `json:"status,omitempty"`
	Failed bool  `json:"failed,omitempty"`
	Call   *Call `json:"call,omitempty"`
}

// Stubs names the MCPServers and the outside APIs for which a scenario has its own replies.
type Stubs struct {
	Servers []string `json:"servers,omitempty"`
	APIs    []string `json:"apis,omitempty"`
}
