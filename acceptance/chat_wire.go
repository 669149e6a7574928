package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("On the wire, a chat", oneSetup, Label("core", "chat"), func() {
	var agent gateway.Agent
	var prompt string
	var request gateway.Params

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() {
		prompt = suite.Unique("Wire")
		request = gateway.Params{"messages": []script.Args{{"role": "user", "content": prompt}}}
	})

	It("has every field of a completion", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		Expect(agent.Post(ctx, completions, request.With("model", "as-asked"))).To(AnswerWith(http.StatusOK, `{
			id: "~.+", object: chat.completion, created: <now>, model: as-asked,
			choices: [{index: 0, message: {role: assistant, content: Hello.}, finish_reason: stop}],
			usage: {prompt_tokens: <number>, completion_tokens: <number>, total_tokens: <number>}}`))
	})

	It("reports the tokens that its model used", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		// The recording model always reports these.
		Expect(agent.Post(ctx, completions, request)).
			To(AnswerWith(http.StatusOK, `{usage: {prompt_tokens: 1, completion_tokens: 1, total_tokens: 2}}`))
	})

	It("streams chunks with every field, and then [DONE]", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello.").Forever())
		body := must(json.Marshal(request.With("stream", true).With("session_id", prompt)))

		response, header, err := agent.SendForHeader(ctx, http.MethodPost, completions, string(body))
		Expect(response, err).To(Answer(http.StatusOK))
		Expect(header).To(HaveShape(`{Content-Type: ["~text/event-stream.*"], Cache-Control: ["~.*no-cache.*"]}`))
		chunks, choices := chunksOf(response.Body)
		Expect(chunks).To(HaveEach(HaveShape(`{id: %s, object: chat.completion.chunk, created: <now>, model: "~.+", choices: <any>}`, prompt)))
		Expect(choices).To(HaveEach(HaveShape(`{index: 0, delta: <any>}`)))
		last := len(choices) - 1
		for _, choice := range choices[:last] {
			Expect(choice).To(HaveShape(`{finish_reason: null}`))
		}
		Expect(choices[last]).To(HaveShape(`{finish_reason: stop}`))
		Expect(must(agent.Stream(ctx, prompt)).Text()).To(Equal("Hello."))
	})

	It("counts the tool calls of one turn as one step of its progress", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Thinking.").And(record(prompt).Times(2)), record(prompt), script.Say("Done."))
		step := func(number int) OmegaMatcher { return progress(number, 4, "tool_call", "record") }
		steps := stepsOf(must(agent.Stream(ctx, prompt)))
		steps = slices.DeleteFunc(steps, func(text string) bool { return text == "Thinking." }) // an agent may pass that on
		Expect(steps).To(HaveExactElements(step(1), step(1), step(2), "Done."))
	})

	It("streams an apology for a model's error", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "the model is on strike"))
		stream, err := agent.Stream(ctx, prompt)
		Expect(fmt.Sprint(stream.Text(), err)).To(ContainSubstring("the model is on strike"), "the stream's text and its error")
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
		_, _ = agent.Stream(ctx, prompt, gateway.InSession(prompt)) // the failure may come as a chunk or as an error
		Expect(agent.Events(ctx, prompt)).To(ContainElement(HaveField("Type", "error")))
		Expect(model.Count(ctx)).To(Equal(4))
	})

	It("prefers the session in the header to that in the body", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		Expect(agent.Chat(ctx, prompt, gateway.InSession(prompt), gateway.InSessionByBody("other"))).To(HaveField("ID", prompt))
	})

	It("gives the model neither a caller's system message nor what follows the last user message", pinned, func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Heard."))
		messages := gateway.WithField("messages", []script.Args{
			{"role": "system", "content": "Answer in French."}, {"role": "user", "content": prompt},
			{"role": "assistant", "content": "Well,"},
		})

		Expect(agent.Chat(ctx, "", messages)).To(HaveText("Heard."))
		Expect(model.Requests(ctx)).To(HaveExactElements(HaveField("Messages", HaveExactElements(
			HaveField("Content", HavePrefix("You are under test.")), HaveField("Content", prompt),
		))))
	})

	It("takes a user message whose content is a list of text parts", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Heard.").Forever())
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Heard."))

		parts := gateway.WithField("messages", []script.Args{{"role": "user", "content": []script.Args{{"type": "text", "text": prompt}}}})
		answer := told(agent.Chat(ctx, "", parts))
		Expect(model.Count(ctx)).To(Equal(2), "the requests for the text and then for its parts")
		Expect(answer).To(Equal("Heard."))
	})

	DescribeTable("says why it refuses",
		func(ctx SpecContext, body string) {
			Expect(agent.Send(ctx, http.MethodPost, completions, body)).To(And(
				Answer(http.StatusBadRequest), Or(HaveShape(`{detail: "~.+"}`), HaveShape(`{error: {message: "~.+"}}`)),
			))
		},
		Entry("a request without messages", `{}`),
		Entry("a request from no user", `{"messages": [{"role": "assistant", "content": "Hello"}]}`),
	)

	It("has probes that give the time", func(ctx SpecContext) {
		Expect(agent.Get(ctx, "/health")).To(AnswerWith(http.StatusOK, `{timestamp: <now>}`))
	})
})
