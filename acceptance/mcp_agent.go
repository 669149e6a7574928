package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent with MCP tools", oneSetup, Label("mcp", "tools"), func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Use a tool") })

	It("offers the model each tool as its server describes it", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("No need."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("No need."))

		var served []recorder.Function
		for _, tool := range must(suite.CommonTools(ctx).Tools(ctx)) {
			served = append(served, recorder.Function{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema})
		}
		Expect(served).To(ContainElement(HaveField("Parameters.Required", []string{"a", "b"})))
		Expect(model.Requests(ctx)).To(HaveExactElements(HaveField("Functions()", ConsistOf(served))))
	})

	It("runs a tool call and gives the model its result", Label("smoke"), func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Call("add", script.Args{"a": 19, "b": 23}), script.Say("Done."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Done."))
		// The script never contains 42; only the tool can produce it.
		Expect(model.Transcripts(ctx)).To(Equal([][]string{
			{"user: " + prompt},
			{"user: " + prompt, `assistant: add({"a":19,"b":23})`, "tool: 42"},
		}))
	})

	It("runs a call once when the model sends text along with it", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Let me count.").And(record(prompt)), script.Say("Counted."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Counted."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("call 1"))
		Expect(callsOf(prompt)(ctx)).To(Equal("1"))
	})

	It("stores the results of one turn's calls as JSON, in order", func(ctx SpecContext) {
		level, lever := script.Args{"word": "level"}, script.Args{"word": "levers"}
		suite.Script(ctx, prompt, script.Call("inspect", level).And(script.Call("inspect", lever)), script.Say("Done."))

		reply := must(agent.Chat(ctx, prompt))
		Expect(agent.Events(ctx, reply.ID)).To(HaveExactElements(
			gateway.UserMessage(prompt),
			gateway.ToolCall("inspect", level),
			gateway.ToolCall("inspect", lever),
			gateway.ToolResult("inspect", script.Args{"length": 5, "palindrome": true, "meaning": nil}),
			gateway.ToolResult("inspect", script.Args{"length": 6, "palindrome": false, "meaning": nil}),
			gateway.AgentResponse("Done."),
		))
	})

	It("tells the model of a tool's error, and does not repeat the call", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Call("explode", script.Args{"key": prompt}), script.Say("That failed."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("That failed."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements(ContainSubstring("exploded on call 1")))
		Expect(callsOf(prompt)(ctx)).To(Equal("1"))
	})

	It("lets the model go on after a tool has failed twice in a row", func(ctx SpecContext) {
		explode := script.Call("explode", script.Args{"key": prompt})
		Expect(attempt(ctx, agent, explode, explode, script.Call("add", script.Args{"a": 19, "b": 23}))).
			To(HaveExactElements(ContainSubstring("exploded on call 1"), ContainSubstring("exploded on call 2"), "42"))
	})

	It("tells the model when it asks for a tool that does not exist", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Call("invented", nil), script.Say("My mistake."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("My mistake."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements(ContainSubstring("invented")))
	})
})

var _ = Describe("An Agent with two hyphenated MCPServers", oneSetup, Label("mcp", "tools"), func() {
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = suite.Deploy(ctx, "mcp/two-servers.yaml").Agent("agent") })

	It("lists the tools of both as skills, in the first card that it serves", func(ctx SpecContext) {
		Expect(agent.Skills(ctx)).To(ConsistOf("reverse", "cube"))
	})

	It("gets from each the value that only it can compute", func(ctx SpecContext) {
		prompt := suite.Unique("Use both")
		model := suite.Script(ctx, prompt,
			script.Call("reverse", script.Args{"text": "stressed"}), script.Call("cube", script.Args{"n": 13}), script.Say("Done."))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("desserts", "2197"))
	})
})
