package acceptance

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("In string mode, an Agent", Ordered, ContinueOnFailure, Label("mcp", "string-mode"), early, func() {
	const sum = `{"name": "add", "arguments": {"a": 19, "b": 23}}`
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) {
		agent = suite.Load("mcp/assorted.yaml").Deploy(ctx, "assorted", "stringy").Agent("stringy")
	})
	BeforeEach(func() { prompt = suite.Unique("Add") })

	It("offers no tools, and lists them after its instructions", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Seen."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Seen."))

		request := must(model.Requests(ctx))[0]
		Expect(request).To(And(HaveField("Tools", BeEmpty()), HaveField("Model", "scripted"), HaveField("Stream", false)))
		Expect(request.Said("system")).To(HaveExactElements(And(
			HavePrefix("Be brief.\n\n"), ContainSubstring(`{"tool_calls": [`),
			ContainSubstring("- add: Add two numbers.\n  Parameters:\n    - a: integer (required)\n    - b: integer (required)\n"),
			ContainSubstring("    - items: array (required)\n    - size: string\n    - note: any\n"),
			ContainSubstring("\n- snapshot: No description\n- "),
			ContainSubstring("    - task: string (required) — Task to delegate to the agent\n"),
		)))
	})

	DescribeTable("runs the call in a reply that is",
		func(ctx SpecContext, reply string) {
			model := suite.Script(ctx, prompt, script.Say(reply), script.Say("Added."))
			Expect(agent.Chat(ctx, prompt)).To(HaveText("Added."))
			Expect(must(model.Transcripts(ctx))[1]).To(HaveExactElements("user: "+prompt, `assistant: {"tool_calls": [`+sum+`]}`, "user: Tool result: 42"))
		},
		Entry("a list of tool_calls", `{"tool_calls": [`+sum+`]}`),
		Entry("one call alone", " \n"+sum+"\n"),
		Entry("fenced, beside other braces", "I {think} so:\n```json\n"+sum+"\n```\nThat is {all}."),
		Entry("amid prose", "Let me see.\n"+sum+"\nThere."),
		Entry("a call whose arguments are JSON in a text", `{"name": "add", "arguments": "{\"a\": 19, \"b\": 23}"}`),
	)

	It("runs each of several calls in one reply", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say(`{"tool_calls": [`+sum+`, {"name": "echo", "arguments": {"text": "twice"}}]}`), script.Say("Both."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Both."))
		Expect(must(model.Requests(ctx))[1].Said("user")).To(HaveExactElements(prompt, "Tool result: 42", "Tool result: twice"))
	})

	It("runs two calls of the same tool in one reply", func(ctx SpecContext) {
		call := fmt.Sprintf(`{"name": "record", "arguments": {"key": %q}}`, prompt)
		suite.Script(ctx, prompt, script.Say(`{"tool_calls": [`+call+`, `+call+`]}`), script.Say("Both."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Both."))
		Expect(callsOf(prompt)(ctx)).To(Equal("2"))
	})

	It("calls with no arguments if they cannot be read", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say(`{"name": "caller", "arguments": "{"}`), script.Say("Called."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Called."))
		Expect(must(model.Requests(ctx))[1].Said("user")).To(HaveExactElements(prompt, "Tool result: nobody"))
	})

	DescribeTable("answers with a reply that is no call:",
		func(ctx SpecContext, reply string) {
			suite.Script(ctx, prompt, script.Say(reply))
			Expect(agent.Chat(ctx, prompt)).To(HaveText(reply))
		},
		Entry("braces around no JSON", "Use {curly} braces."), Entry("JSON that is no object", `["tool_calls"]`),
		Entry("a name with no arguments", `{"name": "add"}`), Entry("arguments with no name", `{"arguments": {}}`),
		Entry("an empty list of tool_calls", `{"tool_calls": [], "name": "add", "arguments": {}}`), Entry("tool_calls that are no list", `{"tool_calls": "add"}`),
	)

	It("asks again after an empty reply", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Reply{}, script.Say("Second try."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Second try."))
	})

	It("replays a session's earlier turn", func(ctx SpecContext) {
		next := suite.Unique("Next")
		say(ctx, agent, prompt, prompt)
		Expect(say(ctx, agent, prompt, next)).To(HaveExactElements("user: "+prompt, "assistant: re "+prompt, "user: "+next))
	})

	It("streams its progress and its answer", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say(sum), script.Say("Added."))
		stream := must(agent.Stream(ctx, prompt))
		Expect(stream.Chunks).To(HaveExactElements(MatchJSON(`{"type": "progress", "step": 1, "max_steps": 5, "action": "tool_call", "target": "add"}`), "Added."))
		Expect(agent.Events(ctx, stream.ID)).To(ContainElement(gateway.ToolResult("add", "42")))
	})

	It("shows a model's error in its answer", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"))
		Expect(must(agent.Chat(ctx, prompt)).Text).To(MatchRegexp(`(?i)error.*400`))
	})

	It("fails a task whose model fails", suite.Needs(capability.A2A), func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"))
		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(BeInState("failed"))
	})
})

// completion is a model's whole reply, for a site that plays one.
func completion(text string) []recorder.Answer {
	return answers(fmt.Sprintf(`{"id": "1", "object": "chat.completion", "created": 1, "model": "scripted",
		"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": %q}}]}`, text))
}

var _ = Describe("In string mode, an Agent with no tools", Ordered, ContinueOnFailure, Label("mcp", "string-mode"), func() {
	const toModel, call = "POST /model/v1/chat/completions", `{"name": "add", "arguments": {}}`
	var agent gateway.Agent
	var site recorder.Site

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "witnessed-string") })
	BeforeEach(func(ctx SpecContext) {
		site = suite.Site(ctx, agent.Name, recorder.Answers{
			toModel: completion(call), "POST /store/v1/recall": answers(`{"long_term": {"block": "Ada likes green."}}`),
		})
	})

	It("sends its instructions, and takes no reply for a call", func(ctx SpecContext) {
		Expect(agent.Chat(ctx, "Hello")).To(HaveText(call))
		visits := must(site.Visits(ctx, toModel))
		Expect(visits).To(HaveShape(`[{body: {model: scripted, stream: false, tools: <absent>}}]`))
		Expect(string(visits[0].Body)).To(And(ContainSubstring(`{"role": "system", "content": "Be brief."}`), ContainSubstring(`{"role": "user", "content": "Hello"}`)))
	})

	DescribeTable("gives the model",
		func(ctx SpecContext, text string) {
			must(agent.Chat(ctx, "Hello"))
			Expect(string(must(site.Visits(ctx, toModel))[0].Body)).To(ContainSubstring(text))
		},
		Entry("its system prompt", suite.Needs(capability.SystemPrompt), "You are a clerk."),
		Entry("a recalled fact", suite.Needs(capability.RemoteMemory), "Ada likes green."),
	)

	It("tells the model who calls", Label("identity"), suite.Needs(capability.Identity, capability.CallerToken), func(ctx SpecContext) {
		must(agent.As("x-principal", "ada", "authorization", "Bearer test-token-of-ada").Chat(ctx, "Hello"))
		must(agent.Chat(ctx, "Hello"))
		Expect(site.Visits(ctx, toModel)).To(HaveShape(`[
			{headers: {x-principal: ada, authorization: Bearer test-token-of-ada}}, {headers: {x-principal: <absent>, authorization: Bearer not-needed}}]`))
	})
})
