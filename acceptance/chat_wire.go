package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

const completions = "/v1/chat/completions"

var _ = Describe("On the wire, a chat", Ordered, ContinueOnFailure, Label("core", "chat"), func() {
	var agent gateway.Agent
	var prompt string
	var request gateway.Params

	BeforeAll(func(ctx SpecContext) { agent = suite.SharedAgent(ctx) })
	BeforeEach(func() {
		prompt = suite.Unique("Wire")
		request = gateway.Params{"messages": []script.Args{{"role": "user", "content": prompt}}}
	})

	It("has every field of a completion", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		Expect(agent.Post(ctx, completions, request.With("model", "as-asked"))).To(AnswerWith(http.StatusOK, `{
			id: "~session_[0-9a-f]{12}", object: chat.completion, created: <now>, model: as-asked,
			choices: [{index: 0, message: {role: assistant, content: Hello.}, finish_reason: stop}],
			usage: {prompt_tokens: 0, completion_tokens: 0, total_tokens: 0}}`))
	})

	It("streams chunks with every field, and then [DONE]", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		body := must(json.Marshal(request.With("stream", true).With("session_id", prompt)))

		response, header, err := agent.SendForHeader(ctx, http.MethodPost, completions, string(body))
		Expect(response, err).To(Answer(http.StatusOK))
		Expect(header).To(HaveShape(`{Content-Type: ["~text/event-stream.*"], Cache-Control: [no-cache], Access-Control-Allow-Origin: ["*"], Access-Control-Allow-Headers: ["*"]}`))
		events := strings.Split(response.Body, "\n\n")
		Expect(events).To(HaveExactElements(HavePrefix("data: {"), HavePrefix("data: {"), "data: [DONE]", ""))
		for i, choice := range []string{"delta: {content: Hello.}, finish_reason: null", "delta: {}, finish_reason: stop"} {
			Expect(json.RawMessage(strings.TrimPrefix(events[i], "data: "))).To(HaveShape(
				`{id: %s, object: chat.completion.chunk, created: <now>, model: agent, choices: [{index: 0, `+choice+`}]}`, prompt))
		}
	})

	It("counts the tool calls of one turn as one step of its progress", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Thinking.").And(record(prompt).Times(2)), record(prompt), script.Say("Done."))
		step := func(number int) OmegaMatcher {
			return MatchJSON(fmt.Sprintf(`{"type": "progress", "step": %d, "max_steps": 4, "action": "tool_call", "target": "record"}`, number))
		}
		Expect(must(agent.Stream(ctx, prompt)).Chunks).To(HaveExactElements(step(1), step(1), step(2), "Done."))
	})

	It("streams an apology for a model's error", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "the model is on strike"))
		Expect(agent.Stream(ctx, prompt)).To(And(
			HaveField("Chunks", HaveExactElements(And(HavePrefix(apology), ContainSubstring("the model is on strike")))), HaveField("Finish", "stop"),
		))
	})

	It("streams the second turn of a session with the first as its history", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("One."), script.Say("Two."))
		for range 2 {
			must(agent.Stream(ctx, prompt, gateway.InSession(prompt)))
		}
		Expect(must(model.Transcripts(ctx))[1]).To(HaveExactElements("user: "+prompt, "assistant: One.", "user: "+prompt))
	})

	It("stops a stream at the step limit", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, record(prompt).Forever())
		Expect(must(agent.Stream(ctx, prompt)).Chunks).To(ContainElement(HavePrefix(apology)))
		Expect(model.Count(ctx)).To(Equal(4))
	})

	It("prefers the session in the header to that in the body", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		Expect(agent.Chat(ctx, prompt, gateway.InSession(prompt), gateway.InSessionByBody("other"))).To(HaveField("ID", prompt))
	})

	It("gives the model neither a caller's system message nor what follows the last user message", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Heard."))
		messages := gateway.WithField("messages", []script.Args{
			{"role": "system", "content": "Answer in French."}, {"role": "user", "content": prompt}, {"role": "assistant", "content": "Well,"}, {"role": "wizard", "content": "Abracadabra."},
		})

		Expect(agent.Chat(ctx, "", messages)).To(HaveText("Heard."))
		Expect(model.Requests(ctx)).To(HaveExactElements(HaveField("Messages", HaveExactElements(
			HaveField("Content", HavePrefix("You are under test.")), HaveField("Content", prompt),
		))))
	})

	It("takes a user message whose content is a list of text parts", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Heard."))
		parts := gateway.WithField("messages", []script.Args{{"role": "user", "content": []script.Args{{"type": "text", "text": prompt}}}})
		Expect(agent.Chat(ctx, "", parts)).To(HaveText("Heard."))
	})

	DescribeTable("says why it refuses",
		func(ctx SpecContext, body, detail string) {
			Expect(agent.Send(ctx, http.MethodPost, completions, body)).To(AnswerWith(http.StatusBadRequest, `{detail: %s}`, detail))
		},
		Entry("a request without messages", `{}`, "messages are required"),
		Entry("a request from no user", `{"messages": [{"role": "assistant"}, {"role": "wizard"}]}`, "No user message found"),
	)

	It("has probes that give the time", func(ctx SpecContext) {
		Expect(agent.Get(ctx, "/health")).To(AnswerWith(http.StatusOK, `{timestamp: <now>}`))
	})
})
