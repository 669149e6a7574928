package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A chat with an Agent", oneSetup, Label("core", "chat"), func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Hello") })

	It("is an OpenAI completion with the model's words, stored in a new session", Label("smoke"), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello to you."))

		reply := must(agent.Chat(ctx, prompt))
		Expect(reply).
			To(Equal(gateway.Reply{ID: reply.ID, Object: "chat.completion", Role: "assistant", Text: "Hello to you.", Finish: "stop"}))
		Expect(agent.Sessions(ctx)).To(ContainElement(reply.ID))
		Expect(agent.Events(ctx, reply.ID)).To(HaveExactElements(gateway.UserMessage(prompt), gateway.AgentResponse("Hello to you.")))
	})

	It("sends the model its instructions, unchanged", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Understood."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Understood."))
		Expect(must(model.Requests(ctx))[0].Said("system")).
			To(HaveExactElements("You are under test.\n  Keep \"quotes\", indentation and ünïcode."))
	})

	It("asks for its model by name", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("That is me."))
		Expect(agent.Chat(ctx, prompt, gateway.WithField("model", "spare"))).To(HaveText("That is me."))
		Expect(model.Requests(ctx)).To(HaveExactElements(HaveField("Model", "scripted")))
	})

	It("asks the model about the last of several user messages", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Heard."))
		messages := []script.Args{
			{"role": "user", "content": "Earlier."}, {"role": "assistant", "content": "Yes?"}, {"role": "user", "content": prompt},
		}

		Expect(agent.Chat(ctx, "", gateway.WithField("messages", messages))).To(HaveText("Heard."))
		said := must(model.Requests(ctx))[0].Said("user")
		Expect(said[len(said)-1]).To(Equal(prompt))
	})

	It("uses only the last user message", pinned, func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Heard."))
		messages := gateway.WithField("messages", []script.Args{
			{"role": "user", "content": "Earlier."}, {"role": "assistant", "content": "Made up."}, {"role": "user", "content": prompt},
		})

		Expect(agent.Chat(ctx, "", messages)).To(HaveText("Heard."))
		Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}}))
	})

	It("apologises for a model's error, records it, and then works again", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "the model is on strike"), script.Say("Back at work."))

		Expect(told(agent.Chat(ctx, prompt, gateway.InSession(prompt)))).To(ContainSubstring("the model is on strike"))
		Expect(agent.Events(ctx, prompt)).To(HaveExactElements(
			gateway.UserMessage(prompt),
			And(HaveField("Type", "error"), HaveField("Content", ContainSubstring("the model is on strike"))),
		))
		Expect(agent.Chat(ctx, prompt, gateway.InSession(prompt))).To(HaveText("Back at work."))
	})

	DescribeTable("is refused with 400 for",
		func(ctx SpecContext, body string) {
			say(ctx, agent, prompt, prompt)
			Expect(agent.Send(ctx, http.MethodPost, completions, body)).To(Answer(http.StatusBadRequest), "the answer to that body")
		},
		Entry("no messages", `{"messages": []}`),
		Entry("no user message", `{"messages": [{"role": "system", "content": "Hello"}]}`),
		Entry("a body that is not JSON", `{`),
		Entry("a body that is no object", `[]`),
		Entry("messages that are no list", `{"messages": "Hello"}`),
	)
})
