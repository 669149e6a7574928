package acceptance

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The agentic loop", sharing, Label("multi-agent", "loop"), func() {
	const price, unreached = "That costs $5, or $(HOME).", "Never reached."
	sum := script.Args{"a": 19, "b": 23}
	var app *suite.App
	var oldForm string

	// Each agent counts its tool calls under its own name.
	BeforeAll(func(ctx SpecContext) {
		app = suite.Load("agent/loop.yaml")
		counts := func(name string, times int, last ...script.Reply) {
			app.Mock(name, append(slices.Repeat([]script.Reply{record(app.Name(name))}, times), last...)...)
		}
		oldForm = fmt.Sprintf(`{"tool": "record", "arguments": {"key": %q}}`, app.Name("old-form"))

		app.Mock("plain", script.Say(price), script.Say(unreached))
		app.Mock("two-entries", script.Call("add", sum), script.Say("Added."))
		app.Mock("old-form", script.Say(oldForm), script.Say(unreached))
		counts("three-entries", 1, script.Say("No more actions needed."), script.Say(unreached))
		counts("several-steps", 3, script.Say("Counted three."))
		counts("limited", 3, script.Say("No limit stopped me."))
		app.Deploy(ctx)
	})

	It("answers with a plain reply, and rewinds its script for each chat", Label("smoke"), func(ctx SpecContext) {
		agent := app.Agent("plain")
		for range 2 {
			reply := must(agent.Chat(ctx, "How much?"))
			Expect(reply).To(HaveText(price))
			Expect(agent.Events(ctx, reply.ID)).To(HaveExactElements(gateway.UserMessage("How much?"), gateway.AgentResponse(price)))
		}
	})

	It("runs a tool call scripted in two entries", func(ctx SpecContext) {
		agent := app.Agent("two-entries")
		Expect(agent.Chat(ctx, "Add them.")).To(HaveText("Added."))
		Expect(agent.Events(ctx, "")).To(HaveExactElements(
			gateway.UserMessage("Add them."), gateway.ToolCall("add", sum), gateway.ToolResult("add", "42"), gateway.AgentResponse("Added."),
		))
	})

	It("takes the second of the legacy three entries as its output", func(ctx SpecContext) {
		agent := app.Agent("three-entries")
		Expect(agent.Chat(ctx, "Count.")).To(HaveText("No more actions needed."))
		Expect(callsOf(agent.Name)(ctx)).To(Equal("1"))
	})

	It("runs no tool for the old single-tool form", func(ctx SpecContext) {
		agent := app.Agent("old-form")
		Expect(agent.Chat(ctx, "Count.")).To(HaveText(oldForm))
		Expect(callsOf(agent.Name)(ctx)).To(Equal("0"))
	})

	It("takes several steps in order", func(ctx SpecContext) {
		agent := app.Agent("several-steps")
		Expect(agent.Chat(ctx, "Count.")).To(HaveText("Counted three."))
		Expect(gateway.Contents(must(agent.Events(ctx, "")), "tool_result")).To(HaveExactElements(
			gateway.ToolResult("record", "call 1").Content, gateway.ToolResult("record", "call 2").Content,
			gateway.ToolResult("record", "call 3").Content,
		))
	})

	It("ends at the step limit with an apology", func(ctx SpecContext) {
		agent := app.Agent("limited")
		expectFailedChat(ctx, agent, "Count.")
		Expect(callsOf(agent.Name)(ctx)).To(Equal("2"))
	})

	It("asks a model that always calls tools exactly as often as the step limit says", func(ctx SpecContext) {
		key := suite.Unique("Count")
		model := suite.Script(ctx, key, record(key).Forever())

		expectFailedChat(ctx, suite.SharedAgent(ctx), key)
		Expect(model.Count(ctx)).To(Equal(4))
		Expect(callsOf(key)(ctx)).To(Equal("4"))
	})
})
