package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A streamed chat", oneSetup, Label("core", "chat"), suite.Needs(capability.Streaming), func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Stream") })

	DescribeTable("streams the same text as a plain chat, with",
		func(ctx SpecContext, text string) {
			suite.Script(ctx, prompt, script.Say(text), script.Say(text))

			Expect(agent.Chat(ctx, prompt)).To(HaveText(text))
			stream := must(agent.Stream(ctx, prompt))
			Expect(stream.Text()).To(Equal(text))
			Expect(stream.Finish).To(Equal("stop"))
		},
		Entry("line breaks and indentation", "a\n  b\r\n\n\tc  d"),
		Entry("other scripts and the stream's own markers", "日本語 🙂\n\ndata: [DONE]\n\n\"end\""),
	)

	It("reports each tool call before the answer", func(ctx SpecContext) {
		suite.Script(ctx, prompt, record(prompt), script.Call("add", script.Args{"a": 1, "b": 2}), script.Say("Done."))

		Expect(stepsOf(must(agent.Stream(ctx, prompt)))).To(HaveExactElements(
			progress(1, 4, "tool_call", "record"), progress(2, 4, "tool_call", "add"), "Done.",
		))
		Expect(callsOf(prompt)(ctx)).To(Equal("1"))
	})

	It("leaves the same events as a plain chat", func(ctx SpecContext) {
		call, answer := script.Call("inspect", script.Args{"word": "noon"}), script.Say("Done.")
		suite.Script(ctx, prompt, call, answer, call, answer)
		plain, streamed := suite.Unique("plain"), suite.Unique("streamed")

		must(agent.Chat(ctx, prompt, gateway.InSession(plain)))
		must(agent.Stream(ctx, prompt, gateway.InSession(streamed)))
		events := must(agent.Events(ctx, plain))
		Expect(events).To(ContainElement(gateway.ToolResult("inspect", script.Args{"length": 4, "palindrome": true, "meaning": nil})))
		Expect(agent.Events(ctx, streamed)).To(Equal(events))
	})
})
