package acceptance

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent whose model", oneSetup, Label("core", "loop"), func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Speak") })

	DescribeTable("replies once with nothing asks again, for",
		func(ctx SpecContext, nothing script.Reply) {
			model := suite.Script(ctx, prompt, nothing, script.Say("Second try."))
			Expect(agent.Chat(ctx, prompt)).To(HaveText("Second try."))
			Expect(model.Count(ctx)).To(Equal(2))
		},
		Entry("null", script.Reply{}), Entry("an empty text", script.Reply{Empty: true}),
	)

	It("never replies with anything gives an error, and no empty success", needsA2A, func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Reply{Empty: true}.Forever())
		expectFailedChat(ctx, agent, prompt)
		Expect(model.Count(ctx)).To(BeNumerically(">", 1))
		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(BeInState("failed"))
	})

	DescribeTable("calls a tool with broken arguments tells it so, and runs the second try:",
		func(ctx SpecContext, arguments string) {
			Expect(resultsOf(ctx, agent, script.CallRaw("add", arguments), script.Call("add", script.Args{"a": 19, "b": 23}))).
				To(HaveExactElements(Not(BeElementOf("", "42")), "42"))
		},
		Entry("JSON that is cut off", `{"a": 19, "b":`),
		Entry("a missing argument", `{"a": 19}`),
		Entry("a word for a number", `{"a": "many", "b": 23}`),
	)
})

var _ = Describe("When its caller hangs up, an Agent", Label("core", "chat"), func() {
	var agent gateway.Agent
	var key string

	BeforeEach(func(ctx SpecContext) { agent, key = suite.CommonAgent(ctx), suite.Unique("Wait") })

	// hangUp ends a call while its tool runs, and then lets the tool return.
	hangUp := func(ctx context.Context, call func(context.Context) (any, error)) {
		GinkgoHelper()
		suite.Script(ctx, key, script.Call("block", script.Args{"key": key}), script.Say("Finished."))
		line, cut := context.WithCancel(ctx)
		defer cut()
		reply := inBackground(func() (any, error) { return call(line) })
		Eventually(ctx, callsOf(key)).Should(Equal("1"))
		cut()
		_, err := reply()
		Expect(err).To(MatchError(context.Canceled))
		Expect(suite.CommonTools(ctx).Call(ctx, "release", script.Args{"key": key})).To(Equal(gateway.Result{Text: "released"}))
	}

	It("completes the task, once", needsA2A, listsTasks, func(ctx SpecContext) {
		hangUp(ctx, func(ctx context.Context) (any, error) {
			return agent.SendMessage(ctx, gateway.Message(key).With("contextId", key))
		})

		Eventually(ctx, agent.ListTasks).Should(HaveField("Tasks", ContainElement(And(HaveField("SessionID", key), BeInState("completed")))))
		Expect(callsOf(key)(ctx)).To(Equal("1"))
	})

	It("runs a plain chat to its end", pinned, func(ctx SpecContext) {
		hangUp(ctx, func(ctx context.Context) (any, error) { return agent.Chat(ctx, key, gateway.InSession(key)) })

		Eventually(ctx, agent.Events).WithArguments(key).Should(ContainElement(gateway.AgentResponse("Finished.")))
	})

	It("serves the session again after a streamed chat", suite.Needs(capability.Streaming), func(ctx SpecContext) {
		hangUp(ctx, func(ctx context.Context) (any, error) { return agent.Stream(ctx, key, gateway.InSession(key)) })

		say(ctx, agent, key, suite.Unique("Again"))
		Expect(callsOf(key)(ctx)).To(Equal("1"))
	})
})

var _ = DescribeTable("DEBUG_MOCK_RESPONSES plays", pinned, Label("multi-agent", "loop"),
	func(ctx SpecContext, value, answer, calls string) {
		key := suite.Unique("key")
		agent := load("agent/mocked.yaml").Env("mocked", "DEBUG_MOCK_RESPONSES", strings.ReplaceAll(value, "KEY", key)).
			Deploy(ctx).Agent("mocked")

		Expect(agent.Chat(ctx, "Go.")).To(HaveText(answer))
		Expect(callsOf(key)(ctx)).To(Equal(calls))
	},
	Entry("a value that is no JSON as one reply", "Just words.", "Just words.", "0"),
	Entry("JSON that is no list as one reply", "42", "42", "0"),
	Entry("arguments that are JSON in a text, and then says that it has run out",
		`["{\"tool_calls\": [{\"name\": \"record\", \"arguments\": \"{\\\"key\\\": \\\"KEY\\\"}\"}, `+
			`{\"name\": \"count\", \"arguments\": \"{\"}]}"]`,
		"[no more mock responses]", "1"),
)
