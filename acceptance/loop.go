package acceptance

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The agentic loop", Label("multi-agent", "loop"), func() {
	const unreached = "Never reached."
	var key string

	BeforeEach(func() { key = suite.Unique("Count") })

	It("answers with a plain reply, and rewinds its script for each chat", Label("smoke"), func(ctx SpecContext) {
		const price = "That costs $5, or $(HOME)."
		agent := mocked(ctx, script.Say(price), script.Say(unreached))
		for range 2 {
			reply := must(agent.Chat(ctx, "How much?"))
			Expect(reply).To(HaveText(price))
			Expect(agent.Events(ctx, reply.ID)).To(HaveExactElements(gateway.UserMessage("How much?"), gateway.AgentResponse(price)))
		}
	})

	It("runs a tool call scripted in two entries", func(ctx SpecContext) {
		sum := script.Args{"a": 19, "b": 23}
		agent := mocked(ctx, script.Call("add", sum), script.Say("Added."))
		Expect(agent.Chat(ctx, "Add them.")).To(HaveText("Added."))
		Expect(agent.Events(ctx, "")).To(HaveExactElements(
			gateway.UserMessage("Add them."), gateway.ToolCall("add", sum), gateway.ToolResult("add", "42"), gateway.AgentResponse("Added."),
		))
	})

	It("takes the second of the legacy three entries as its output", func(ctx SpecContext) {
		agent := mocked(ctx, record(key), script.Say("No more actions needed."), script.Say(unreached))
		Expect(agent.Chat(ctx, "Count.")).To(HaveText("No more actions needed."))
		Expect(callsOf(key)(ctx)).To(Equal("1"))
	})

	It("runs no tool for the old single-tool form", func(ctx SpecContext) {
		oldForm := fmt.Sprintf(`{"tool": "record", "arguments": {"key": %q}}`, key)
		agent := mocked(ctx, script.Say(oldForm), script.Say(unreached))
		Expect(agent.Chat(ctx, "Count.")).To(HaveText(oldForm))
		Expect(callsOf(key)(ctx)).To(Equal("0"))
	})

	It("takes several steps in order", func(ctx SpecContext) {
		agent := suite.CommonAgent(ctx)
		suite.Script(ctx, key, record(key), record(key), record(key), script.Say("Counted three."))
		reply := must(agent.Chat(ctx, key))
		Expect(reply).To(HaveText("Counted three."))
		Expect(gateway.Contents(must(agent.Events(ctx, reply.ID)), "tool_result")).To(HaveExactElements(
			gateway.ToolResult("record", "call 1").Content, gateway.ToolResult("record", "call 2").Content,
			gateway.ToolResult("record", "call 3").Content,
		))
	})

	It("ends at the step limit with an apology", func(ctx SpecContext) {
		agent := load("agent/mocked.yaml").Edit("mocked", "spec: {config: {reasoningLoopMaxSteps: 2}}").
			Mock("mocked", record(key), record(key), record(key), script.Say("No limit stopped me.")).Deploy(ctx).Agent("mocked")
		expectFailedChat(ctx, agent, "Count.")
		Expect(callsOf(key)(ctx)).To(Equal("2"))
	})

	It("asks a model that always calls tools exactly as often as the step limit says", func(ctx SpecContext) {
		model := suite.Script(ctx, key, record(key).Forever())

		expectFailedChat(ctx, suite.CommonAgent(ctx), key)
		Expect(model.Count(ctx)).To(Equal(4))
		Expect(callsOf(key)(ctx)).To(Equal("4"))
	})
})
