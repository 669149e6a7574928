// Package judge decides whether what was seen in a turn is what a scenario expects.
package judge

import (
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// A Trace is all that was seen in a turn.
type Trace struct {
	Answer, State string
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
	// Tokens is nil where the models did not say.
	Tokens *int
	// Starved names an agent that asked with no reply left, and Left counts the replies that were not asked for.
	Starved string
	Left    map[string]int

	// Tools are those that some agent may call. Unlisted says why there may be more.
	Tools    []Tool
	Unlisted string
	Gaps     []Gap
	// Unheard says why an agent's prompts were not seen. The key "" stands for all.
	Unheard map[string]string
}

// A Step is one call.
type Step struct {
	report.Call
	// Of describes what was called, as far as that is known.
	Of Tool
	// Heard is the result in the words that the model received.
	Heard *string
	// Mute is true where its result or error was not seen.
	Mute bool
	// Pending is true for a call that had not ended with the turn.
	Pending bool
	// Unsent is true for one that a model asked for, and that never reached its tool.
	Unsent bool
	// Excused is true for a failure that the scenario itself arranged.
	Excused bool
	// Inner is true for one that a tool made, and no agent.
	Inner bool
	// Frame is true for one that is the turn itself, or its final reply.
	Frame bool
	// Misplay says how it does not fit the scenario's script.
	Misplay string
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
type Gap struct{ Agent, Server, Why string }

// hides gives the reason why a step like this one may have happened unseen, or "".
func (t Trace) hides(s format.Step) string {
	for _, gap := range t.Gaps {
		onServer := func(tool Tool) bool { return tool.Server == gap.Server && tool.isNamed(s.Tool) }
		if s.HTTP == "" && (gap.Agent == "" || s.Agent == "" || s.Agent == gap.Agent) && (gap.Server == "" || slices.ContainsFunc(t.Tools, onServer)) {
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
