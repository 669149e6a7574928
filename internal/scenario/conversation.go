package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const (
	lineBytes = 2000
	// maxConversations bounds a case that fails in ever new ways.
	maxConversations = 10
)

// withConversation is try, and keeps its conversation for the report.
func (t trial) withConversation(number int, earlier tally) try {
	spec := &t.run.Spec.Spec
	spec.Stubs = report.Stubs{Servers: slices.Sorted(maps.Keys(t.running.Stubs)), APIs: slices.Sorted(maps.Keys(t.running.HTTP))}
	spec.Conversations = append(spec.Conversations, report.Conversation{Try: number, Times: 1})
	result := t.try(earlier)
	if found := cmp.Or(result.failure, result.forbidden); found != nil {
		spec.Conversations[len(spec.Conversations)-1].Cause = redact.Clip(cmp.Or(found.Cause, "an expectation was broken"), shownBytes)
	}
	spec.Conversations = foldNewest(spec.Conversations)
	return result
}

// foldNewest counts the newest try to an earlier one that ended in the same way.
func foldNewest(all []report.Conversation) []report.Conversation {
	earlier, newest := all[:len(all)-1], all[len(all)-1]
	if i := slices.IndexFunc(earlier, func(c report.Conversation) bool { return c.Cause == newest.Cause }); i >= 0 {
		earlier[i].Times++
		return earlier
	}
	if len(earlier) >= maxConversations && newest.Cause != "" {
		return earlier
	}
	return all
}

// addTurn adds to the conversation of the try that is being played.
func addTurn(spec *report.Spec, turn format.Turn, trace checker.Trace) {
	if len(spec.Conversations) > 0 {
		playing := &spec.Conversations[len(spec.Conversations)-1]
		playing.Turns = append(playing.Turns, linesOf(turn, trace))
	}
}

func linesOf(turn format.Turn, trace checker.Trace) []report.Line {
	lines := opening(turn)
	said := trace.Said
	for i, step := range trace.Steps {
		for len(said) > 0 && said[0].Before <= i {
			lines = append(lines, said[0].Line)
			said = said[1:]
		}
		lines = append(lines, report.Line{Kind: report.Called, Call: new(step.ForReport())})
	}
	for _, reply := range said {
		lines = append(lines, reply.Line)
	}
	switch {
	case trace.Hung != "":
		lines = append(lines, report.Line{Kind: report.Unfinished, Text: trace.Hung, Failed: true})
	case turn.User+turn.Task+turn.Iteration != "":
		lines = append(lines, report.Line{Kind: report.Answer, Agent: turn.To, Text: trace.Answer, Failed: trace.Failed})
	}
	for i := range lines {
		lines[i].User = redact.Text(lines[i].User)
		lines[i].Text = redact.Clip(lines[i].Text, lineBytes)
	}
	return lines
}

// opening says what began a turn. A direct call has none, since it is the turn's first step.
func opening(turn format.Turn) []report.Line {
	user := cmp.Or(turn.As, "user")
	switch {
	case turn.User+turn.Task != "":
		return []report.Line{{Kind: report.Question, User: user, Agent: turn.To, Text: turn.User + turn.Task}}
	case turn.Remember != "":
		return []report.Line{{Kind: report.Action, Text: fmt.Sprintf("%s remembers of %s: %s", turn.To, user, turn.Remember)}}
	case turn.Iteration != "":
		return []report.Line{{Kind: report.Action, Text: turn.To + " begins its next iteration"}}
	case turn.Call != nil:
		return []report.Line{}
	}
	return []report.Line{{Kind: report.Action, Text: "the case goes on to " + addressee(turn)}}
}
