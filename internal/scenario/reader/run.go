package reader

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const shownErrorBytes = 300

var (
	// thought matches what a runtime leaves out of an answer.
	thought    = regexp.MustCompile(`(?s)<think>.*?</think>|<thinking>.*?</thinking>`)
	thoughtTag = regexp.MustCompile(`</?think(ing)?>`)
)

// addRun works out from the models' replies how the turn's run ended, and what it cost.
func (r *reading) addRun() {
	tokens, isCounted := 0, len(r.Unheard) == 0
	for _, e := range r.Events {
		if e.Model == nil {
			r.addDirectAnswer(e)
			continue
		}
		if e.unanswered {
			r.OutOfReplies = cmp.Or(r.OutOfReplies, e.To)
		}
		if e.unfilled != "" && r.Unfilled.Agent == "" {
			r.Unfilled.Agent = e.To
			r.Unfilled.Placeholder = e.unfilled
		}
		r.ModelError = modelError(e)
		if r.Turn.Iteration != "" && e.To == r.Turn.To && e.Outcome == checker.Returned {
			r.Answer = withoutThoughts(e.Text)
		}
		if e.Model.tokens == nil {
			isCounted = false
		} else {
			tokens += *e.Model.tokens
		}
	}
	if isCounted {
		r.Tokens = &tokens
	}
	last, _ := r.lastReply(r.Turn.To, Event{})
	switch {
	case r.Turn.Task != "":
		r.Failed = r.Failed || last.Outcome == checker.Errored // in string mode, its task is completed all the same
	case r.Turn.User+r.Turn.Iteration != "" && r.Hung == "":
		r.Failed = r.Failed || r.runFailed(r.Turn.To, r.Answer, Event{})
	}
}

// addDirectAnswer takes the answer of a direct call from the record, where no digit of it was lost.
func (r *reading) addDirectAnswer(e Event) {
	if r.Turn.Call != nil && e.Caller == proxy.Suite && e.isToolCall() && e.Outcome == checker.Returned {
		r.Answer = e.Text
		r.AnswerParts = e.Parts
	}
}

func modelError(e Event) string {
	switch e.Outcome {
	case checker.Pending:
		return "the model of " + e.To + " had not answered"
	case checker.Errored:
		return fmt.Sprintf("the model of %s answered %d: %s", e.To, e.Model.Status, redact.Clip(e.Text, shownErrorBytes))
	default:
		return ""
	}
}

// lastReply gives the last call of an agent's model that began during another event. The zero event spans all.
func (r *reading) lastReply(agent string, during Event) (last Event, found bool) {
	for _, e := range slices.Backward(r.Events) {
		if e.Model != nil && e.To == agent && during.spans(e.Began) {
			return e, true
		}
	}
	return Event{}, false
}

func (r *reading) peerFailed(delegation Event) bool {
	last, _ := r.lastReply(delegation.To, delegation)
	return last.Outcome == checker.Errored || delegation.isChat && r.runFailed(delegation.To, delegation.Text, delegation)
}

// runFailed is true unless an agent's answer is its model's final reply. A custom agent may make more of that reply, or need none.
func (r *reading) runFailed(agent, answer string, during Event) bool {
	isCustom := r.Layout.Copy.Find(cluster.Agent, agent).IsCustom()
	last, found := r.lastReply(agent, during)
	isAnswer := func(asked *Asked) bool { return strings.HasPrefix(asked.Name, OutputTool) }
	switch {
	case !found || last.Outcome == checker.Unknown:
		return !isCustom && r.Unheard[agent] == ""
	case last.Outcome != checker.Returned:
		return true
	case len(last.Model.Asked) > 0 && !slices.ContainsFunc(last.Model.Asked, isAnswer):
		return true
	}
	return !isCustom && !IsFrom(answer, last.Text)
}

// IsFrom reports whether an answer is a model's reply or a part of it, with or without its thoughts, and however it is spaced.
func IsFrom(answer, reply string) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	answer = squeezed(answer)
	return strings.Contains(squeezed(reply), answer) || strings.Contains(squeezed(withoutThoughts(reply)), answer)
}

func withoutThoughts(text string) string {
	return thoughtTag.ReplaceAllString(thought.ReplaceAllString(text, ""), "")
}
