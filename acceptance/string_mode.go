package acceptance

import (
	"encoding/json"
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

var _ = Describe("In string mode, an Agent", oneSetup, Label("mcp", "string-mode"), early, func() {
	const sum = `{"name": "add", "arguments": {"a": 19, "b": 23}}`
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "stringy") })
	BeforeEach(func() { prompt = suite.Unique("Add") })

	It("offers no tools, and lists them after its instructions", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Seen."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Seen."))

		request := must(model.Requests(ctx))[0]
		Expect(request).To(And(HaveField("Tools", BeEmpty()), HaveField("Model", "scripted"), HaveField("Stream", false)))
		Expect(request.Said("system")).To(HaveExactElements(And(
			HavePrefix("Be brief."), ContainSubstring(`"tool_calls"`), MatchRegexp(`(?s)\badd\b.*Add two numbers\..*\ba\b.*integer`),
			naming("order", "items", "snapshot", "delegate_to_peer"),
		)))
	})

	DescribeTable("runs the call in a reply that is",
		func(ctx SpecContext, reply string) {
			model := suite.Script(ctx, prompt, script.Say(reply), script.Say("Added."))
			Expect(agent.Chat(ctx, prompt)).To(HaveText("Added."))
			Expect(must(model.Transcripts(ctx))[1]).To(HaveExactElements(
				"user: "+prompt, MatchRegexp(`^assistant: .*"add".*19.*23`), MatchRegexp(`^user: .*\b42\b`)))
		},
		Entry("a list of tool_calls", `{"tool_calls": [`+sum+`]}`),
		Entry("one call alone", " \n"+sum+"\n"),
		Entry("fenced, beside other braces", "I {think} so:\n```json\n"+sum+"\n```\nThat is {all}."),
		Entry("amid prose", "Let me see.\n"+sum+"\nThere."),
		Entry("a call whose arguments are JSON in a text", `{"name": "add", "arguments": "{\"a\": 19, \"b\": 23}"}`),
	)

	It("runs each of several calls in one reply", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say(`{"tool_calls": [`+sum+`, {"name": "echo", "arguments": {"text": "twice"}}]}`),
			script.Say("Both."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Both."))
		Expect(must(model.Requests(ctx))[1].Said("user")).To(HaveExactElements(prompt, ContainSubstring("42"), ContainSubstring("twice")))
	})

	It("runs two calls of the same tool in one reply", func(ctx SpecContext) {
		call := fmt.Sprintf(`{"name": "record", "arguments": {"key": %q}}`, prompt)
		suite.Script(ctx, prompt, script.Say(`{"tool_calls": [`+call+`, `+call+`]}`), script.Say("Both."))
		Expect(agent.Chat(ctx, prompt)).To(HaveText("Both."))
		Expect(callsOf(prompt)(ctx)).To(Equal("2"))
	})

	It("calls with no arguments if they cannot be read", pinned, func(ctx SpecContext) {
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
		Entry("an empty list of tool_calls", `{"tool_calls": [], "name": "add", "arguments": {}}`),
		Entry("tool_calls that are no list", `{"tool_calls": "add"}`),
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
		Expect(stepsOf(stream)).To(HaveExactElements(progress(1, 5, "tool_call", "add"), "Added."))
		Expect(agent.Events(ctx, stream.ID)).To(ContainElement(gateway.ToolResult("add", "42")))
	})

	It("shows a model's error in its answer", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"))
		Expect(told(agent.Chat(ctx, prompt))).To(ContainSubstring("400"))
	})

	It("fails a task whose model fails", needsA2A, func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"))
		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(BeInState("failed"))
	})
})

var _ = Describe("In string mode, an Agent with no tools", oneSetup, Label("mcp", "string-mode"), func() {
	const toModel, call = "POST /model/v1/chat/completions", `{"name": "add", "arguments": {}}`
	var agent gateway.Agent
	var site recorder.Site

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "witnessed-string") })
	BeforeEach(func(ctx SpecContext) {
		site = suite.Site(ctx, agent.Name, recorder.Answers{
			toModel: completion(call), "POST /store/v1/recall": answers(`{"long_term": {"block": "Ada likes green."}}`),
		})
	})

	received := func(ctx SpecContext) (request recorder.Request) {
		GinkgoHelper()
		visits := must(site.Visits(ctx, toModel))
		Expect(visits).To(HaveLen(1))
		Expect(json.Unmarshal(visits[0].Body, &request)).To(Succeed())
		return request
	}

	It("sends its instructions, and takes no reply for a call", func(ctx SpecContext) {
		Expect(agent.Chat(ctx, "Hello")).To(HaveText(call))
		Expect(received(ctx)).To(And(
			HaveField("Model", "scripted"), HaveField("Tools", BeEmpty()), HaveField("Transcript()", HaveExactElements("user: Hello")),
		))
		Expect(received(ctx).Said("system")).To(ContainElement(ContainSubstring("Be brief.")))
	})

	DescribeTable("gives the model",
		func(ctx SpecContext, text string) {
			must(agent.Chat(ctx, "Hello"))
			Expect(received(ctx).Said("system")).To(ContainElement(ContainSubstring(text)))
		},
		Entry("its system prompt", suite.Needs(capability.SystemPrompt), "You are a clerk."),
		Entry("a recalled fact", needsMemory, "Ada likes green."),
	)

	It("tells the model who calls", Label("identity"), suite.Needs(capability.Identity, capability.CallerToken), func(ctx SpecContext) {
		must(agent.As("x-principal", "ada", "authorization", "Bearer test-token-of-ada").Chat(ctx, "Hello"))
		must(agent.Chat(ctx, "Hello"))
		Expect(site.Visits(ctx, toModel)).To(HaveShape(`[
			{headers: {x-principal: ada, authorization: Bearer test-token-of-ada}}, {headers: {x-principal: <absent>}}]`))
		Expect(must(site.Visits(ctx, toModel))[1].Headers).NotTo(ContainElement(ContainSubstring("of-ada")))
	})
})
