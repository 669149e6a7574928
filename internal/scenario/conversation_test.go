package scenario

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func TestATurnsLinesAreInOrderAndHoldNoSecret(t *testing.T) {
	g := NewWithT(t)
	reply := func(text string) report.Line { return report.Line{Kind: report.Reply, Agent: "desk", Text: text} }
	call := report.Call{Agent: "desk", Tool: "track", Result: "here"}
	trace := checker.Trace{
		Answer: "It is here.", Steps: []checker.Step{{Call: call}},
		Said: []checker.Said{{Line: reply("One moment.")}, {Line: reply("password=hunter22"), Before: 1}},
	}
	turn := format.Turn{To: "desk", As: "alice", User: "Where?"}
	g.Expect(linesOf(turn, trace)).To(Equal([]report.Line{
		{Kind: report.Question, User: "alice", Agent: "desk", Text: "Where?"},
		reply("One moment."),
		{Kind: report.Called, Call: &call},
		reply("password=[redacted]"),
		{Kind: report.Answer, Agent: "desk", Text: "It is here."},
	}))
	g.Expect(linesOf(turn, checker.Trace{Hung: "too slow"})[1:]).To(Equal([]report.Line{{Kind: report.Unfinished, Text: "too slow", Failed: true}}))
}

func TestOneTryIsKeptForEachWayOfEnding(t *testing.T) {
	g := NewWithT(t)
	var kept []report.Conversation
	for i, cause := range []string{"", "no refund", "", "no refund", ""} {
		kept = foldNewest(append(kept, report.Conversation{Try: i + 1, Times: 1, Cause: cause}))
	}
	g.Expect(kept).To(Equal([]report.Conversation{{Try: 1, Times: 3}, {Try: 2, Times: 2, Cause: "no refund"}}))
	for i := range 50 {
		kept = foldNewest(append(kept, report.Conversation{Cause: fmt.Sprint(i)}))
	}
	g.Expect(kept).To(HaveLen(maxConversations))
}
