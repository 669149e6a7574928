// Package checker decides whether what was seen in a turn is what a scenario expects.
package checker

import (
	"net/url"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// A Trace is all that was seen in a turn.
type Trace struct {
	Answer, State string
	// AnswerParts are, for a direct call, the Parts of its result.
	AnswerParts []string
	// Failed is true for a run that ended in another way than with its model's final reply.
	Failed bool
	// ModelError is the error that a model gave as its last reply, if any.
	ModelError string
	// Hung says why a turn has no end.
	Hung string
	// Oversize names a text that was too long to keep.
	Oversize string
	Took     time.Duration
	// Steps are in the order in which they began.
	Steps   []Step
	Prompts map[string][]string
	// Offered has, for each agent whose model was asked, the sorted names of its tools and delegations.
	Offered map[string][]string
	// Tokens is nil where the models did not say.
	Tokens *int
	// OutOfReplies names an agent that asked with no reply left, and Left counts the replies that were not asked for.
	OutOfReplies string
	Left         map[string]int
	// Unfilled is the first placeholder in a reply that the model's newest result had no value for.
	Unfilled struct{ Agent, Placeholder string }

	// Tools are those that some agent may call. Unlisted says why there may be more.
	Tools    []Tool
	Unlisted string
	Gaps     []Gap
	// Unheard says why an agent's prompts were not seen. The key "" stands for all.
	Unheard map[string]string
}

// answerForms gives the texts that a matcher of the answer is about.
func (t Trace) answerForms() []string { return distinct(append([]string{t.Answer}, t.AnswerParts...)) }

// distinct spares a judge or a command the same text twice.
func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}

// An Outcome is how a step ended.
type Outcome int

// The outcomes.
const (
	// Returned is for a call that gave a result.
	Returned Outcome = iota
	// Errored is for one that gave an error.
	Errored
	// Pending is for one that had not ended with the turn.
	Pending
	// Unknown is for one whose end was not seen.
	Unknown
	// Lost is for one that failed, in words that were not seen.
	Lost
	// Rejected is for one that the agent never sent. Its model was told why.
	Rejected
	// Provoked is Rejected as the scenario arranged, with raw or invented.
	Provoked
	// Dropped is for one that was never sent, since the run ended first.
	Dropped
)

// An Origin says who took a step.
type Origin int

// The origins.
const (
	// ByAgent is for an agent's call.
	ByAgent Origin = iota
	// ByTool is for a call that a tool or another program made.
	ByTool
	// ByCase is for a direct call, which is the turn itself.
	ByCase
	// AsAnswer is for a model's final reply in the form of a call.
	AsAnswer
)

// A Step is one call.
type Step struct {
	report.Call
	Outcome Outcome
	Origin  Origin
	// Of describes what was called, as far as that is known.
	Of Tool
	// Parts are pieces of the result, such as its structured content.
	Parts []string
	// Heard is the result in the words that the model received.
	Heard *string
	// Headers has those of the request that the scenario is about, in lower case. It is nil if the request was not seen.
	Headers map[string]string
	// OtherArgs are a request's arguments where its query wins over its JSON body.
	OtherArgs string
	// ArgsUnread says why a request may have had more arguments.
	ArgsUnread string
	// Unscripted says how it does not fit the scenario's script.
	Unscripted string
}

// End sets the outcome, and with it what reports show.
func (s *Step) End(outcome Outcome, text string) {
	s.Outcome = outcome
	s.Result = text
	s.Failed = outcome != Returned && outcome != Pending && outcome != Unknown
}

// Unsent is true for a call that a model asked for, and that never reached its tool.
func (s Step) Unsent() bool {
	return s.Outcome == Rejected || s.Outcome == Provoked || s.Outcome == Dropped
}

// EndUnseen is true where the result or the error was not seen.
func (s Step) EndUnseen() bool {
	return s.Outcome == Pending || s.Outcome == Unknown || s.Outcome == Lost || s.Outcome == Dropped
}

// FramesTurn is true for a step that is the turn itself, or its final reply.
func (s Step) FramesTurn() bool { return s.Origin == ByCase || s.Origin == AsAnswer }

// isExcused is true for a failure that the scenario arranged, or that is reported as the turn's own.
func (s Step) isExcused() bool {
	return s.HTTP != "" || s.Origin == ByCase || s.Outcome == Provoked || s.Outcome == Dropped
}

// results gives the texts that a matcher of the result is about: the tool's reply, its parts, and the model's copy.
func (s Step) results() []string {
	texts := append([]string{s.Result}, s.Parts...)
	if s.Heard != nil {
		texts = append(texts, *s.Heard)
	}
	return distinct(texts)
}

// requests gives the request as it was sent, and with its percent signs decoded.
func (s Step) requests() []string { return distinct([]string{s.Request, decoded(s.Request)}) }

// decoded leaves a text with a stray percent sign as it is.
func decoded(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// A Tool is one that is offered.
type Tool struct {
	Name, Server string
	// Aliases are its names inside code mode.
	Aliases []string
	// Schema is nil for one that takes any arguments.
	Schema map[string]any
}

func (t Tool) isNamed(name string) bool { return t.Name == name || slices.Contains(t.Aliases, name) }

// A Gap is where steps may have happened unseen: those of an agent, those on a server, or with neither any.
type Gap struct {
	Agent, Server, Why string
	// APIs is true if it may hide requests to outside APIs too.
	APIs bool
}

// hides gives the reason why a step like this one may have happened unseen, or "".
func (t Trace) hides(s format.Step) string {
	for _, gap := range t.Gaps {
		onServer := func(tool Tool) bool { return tool.Server == gap.Server && tool.isNamed(s.Tool) }
		coversAgent := gap.Agent == "" || s.Agent == "" || s.Agent == gap.Agent
		coversServer := gap.Server == "" || slices.ContainsFunc(t.Tools, onServer)
		if (s.HTTP == "" || gap.APIs) && coversAgent && coversServer {
			return gap.Why
		}
	}
	return ""
}

// A truth is an expectation's result. Of two, min is "and" and max is "or".
type truth int

const (
	broken truth = iota
	unseen
	held
)

func truthOf(holds bool) truth {
	if holds {
		return held
	}
	return broken
}
