package reader

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func TestTheResponsesAPIShowsCallsPromptsAndTokens(t *testing.T) {
	const followUp = `{"previous_response_id": "r1", "input": [{"type": "function_call_output", "call_id": "c1", "output": "gone"}]}`
	last := toModel(responsesPath, followUp, body(`{"output": [{"type": "message", "content": "Done."}], "usage": {"total_tokens": 5}}`))
	for _, reply := range []Message{
		body(responsesReply),
		events(`{"type": "response.created", "response": {"status": "in_progress"}}`, `{"type": "response.completed", "response": `+responsesReply+`}`),
	} {
		for expect, want := range map[string]string{
			"steps: [{tool: shred, args: {n: 4}, result: gone}]": held,
			"never: [{tool: shred}]":                             broken,
			"steps: []":                                          broken,
			"prompts: {desk: {not: {contains: '8642'}}}":         broken,
			"prompts: {desk: {not: {contains: '1111'}}}":         held,
			"tokens: 34": broken,
			"tokens: 35": held,
		} {
			NewWithT(t).Expect(verdict(expect, toModel(responsesPath, responsesRequest, reply), last)).To(Equal(want), expect)
		}
	}
	NewWithT(t).Expect(verdict("prompts: {desk: {not: {contains: '8642'}}}", last)).To(Equal(notSeen), "the provider has the earlier messages")
}

func TestAModelThatIsNotUnderstoodHidesItsStepsPromptsAndTokens(t *testing.T) {
	for name, x := range map[string]Exchange{
		"another API":          toModel("/messages", "{}", body("{}")),
		"a provider's tool":    toModel(responsesPath, `{"input": "Go."}`, body(`{"output": [{"type": "mcp_call", "name": "erase"}]}`)),
		"in the background":    toModel(responsesPath, `{"input": "Go."}`, body(`{"status": "queued", "output": []}`)),
		"a new part":           toModel(chatPath, `{"messages": [{"role": "user", "content": [{"type": "sealed"}]}]}`, body(chatText("ok"))),
		"several choices":      toModel(chatPath, chatAbout("erase", ""), body(`{"choices": [{"message": {}}, {"index": 1, "message": {}}]}`)),
		"a stream with no end": toModel(chatPath, chatAbout("erase", ""), events(`{"choices": [{"delta": {"content": "So"}}]}`)),
	} {
		for _, expect := range []string{"never: [{tool: erase}]", "steps: []", "prompts: {desk: {not: {contains: key}}}", "tokens: 10"} {
			NewWithT(t).Expect(verdict(expect, x)).To(Equal(notSeen), "%s: %s", name, expect)
		}
	}
}

func TestStreamedCallsAreJoinedWhateverTheProvidersHabit(t *testing.T) {
	for name, pieces := range map[string][]string{
		"interleaved": {
			`"index": 0, "id": "a", "function": {"name": "shred", "arguments": "{\"n\":"}`,
			`"index": 1, "id": "b", "function": {"name": "shred", "arguments": "{\"n\":5}"}`,
			`"index": 0, "function": {"name": "shred", "arguments": "4}"}`,
		},
		"with no index": {
			`"id": "a", "function": {"name": "shred", "arguments": "{\"n\":4}"}`,
			`"id": "b", "function": {"name": "shr"}`,
			`"function": {"name": "ed", "arguments": "{\"n\":5}"}`,
		},
	} {
		var chunks []string
		for _, piece := range pieces {
			chunks = append(chunks, `{"choices": [{"delta": {"tool_calls": [{`+piece+`}]}}]}`)
		}
		x := toModel(chatPath, chatAbout("shred", ""), events(append(chunks, `{"choices": [{"finish_reason": "tool_calls"}]}`)...))
		NewWithT(t).Expect(verdict("{order: exact, steps: [{tool: shred, args: {n: 4}}, {tool: shred, args: {n: 5}}]}", x)).To(Equal(held), name)
	}
}

func TestARunFailedUnlessItsAnswerIsItsModelsReply(t *testing.T) {
	const reply = "Wait.<think>a plan</think>It is noon."
	for answer, failed := range map[string]bool{
		reply: false, "It is noon.": false, "Wait.It is noon.": false, "Wait.\n\nIt is noon.": false,
		"Oh dear, that went wrong.": true, "Es tut mir leid.": true,
	} {
		record := inOrder([]Exchange{toModel(chatPath, chatAbout("look", ""), body(chatText(reply)))})
		reading := newReader(format.Turn{To: "desk", User: "Go."}).Read(record, checker.Trace{Answer: answer})
		NewWithT(t).Expect(reading.Failed).To(Equal(failed), answer)
	}
}

func TestACallThatPassedNoTapHasOneOutcome(t *testing.T) {
	for _, c := range []struct {
		tool, told string
		want       checker.Outcome
	}{
		{"shred", "gone", checker.Returned},
		{"shred", "jammed" + retryAdvice, checker.Errored},
		{"shred", "", checker.Unknown},
		{"erase", "n is too small", checker.Rejected},
		{"erase", "", checker.Dropped},
	} {
		exchanges := []Exchange{toModel(chatPath, chatAbout(c.tool, ""), body(chatCall(c.tool)))}
		if c.told != "" {
			result := `, {"role": "tool", "tool_call_id": "c1", "content": ` + format.JSON(c.told) + `}`
			exchanges = append(exchanges, toModel(chatPath, chatAbout(c.tool, result), body(chatText("ok"))))
		}
		step := And(HaveField("Outcome", c.want), HaveField("Result", strings.TrimSuffix(c.told, retryAdvice)))
		NewWithT(t).Expect(read(exchanges...).Steps).To(HaveExactElements(step), "%v", c)
	}
}
