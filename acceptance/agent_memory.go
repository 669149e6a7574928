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

var _ = Describe("An Agent's own memory, with small limits,", oneSetup, Label("core", "agent-memory"), func() {
	var agent gateway.Agent
	var session, first, second, third string

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "forgetful") })
	BeforeEach(func() {
		session, first, second, third = suite.Unique("session"), suite.Unique("First"), suite.Unique("Second"), suite.Unique("Third")
	})

	It("replays exactly MEMORY_CONTEXT_LIMIT events, the newest", func(ctx SpecContext) {
		say(ctx, agent, session, first)
		Expect(say(ctx, agent, session, second)).To(HaveExactElements("user: "+first, "assistant: re "+first, "user: "+second))
		Expect(say(ctx, agent, session, third)).
			To(HaveExactElements("assistant: re "+first, "user: "+second, "assistant: re "+second, "user: "+third))
	})

	It("replays a question that got no answer", pinned, func(ctx SpecContext) {
		suite.Script(ctx, first, script.Refuse(http.StatusBadRequest, "not now"))
		must(agent.Chat(ctx, first, gateway.InSession(session)))
		Expect(say(ctx, agent, session, second)).To(HaveExactElements("user: "+first, "user: "+second))
	})

	afterATool := func(ctx SpecContext) recorder.Request {
		GinkgoHelper()
		suite.Script(ctx, first, record(first), script.Say("Counted."))
		must(agent.Chat(ctx, first, gateway.InSession(session)))
		model := suite.Script(ctx, second, script.Say("Again."))
		must(agent.Chat(ctx, second, gateway.InSession(session)))
		return must(model.Requests(ctx))[0]
	}

	It("keeps the instructions, and replays no tool call or result", func(ctx SpecContext) {
		request := afterATool(ctx)
		Expect(request.Said("system")).To(HaveExactElements("Be brief."))
		Expect(request.Said("assistant")).To(HaveExactElements("Counted."))
		Expect(request.Said("tool")).To(BeEmpty())
	})

	It("replays an answer with its question, when a tool call lay between", func(ctx SpecContext) {
		Expect(afterATool(ctx).Transcript()).To(HaveExactElements("user: "+first, "assistant: Counted.", "user: "+second))
	})

	It("keeps exactly MEMORY_MAX_SESSION_EVENTS events, the newest", func(ctx SpecContext) {
		for _, text := range []string{first, second, third} {
			say(ctx, agent, session, text)
		}
		Expect(agent.Events(ctx, session)).To(HaveLen(6))
		say(ctx, agent, session, suite.Unique("Fourth"))
		events := must(agent.Events(ctx, session))
		Expect(events).To(HaveLen(7))
		Expect(events[0]).To(Equal(gateway.AgentResponse("re " + first)))
	})

	It("keeps exactly MEMORY_MAX_SESSIONS sessions, and drops the one unused for longest", func(ctx SpecContext) {
		for _, name := range []string{first, second, third, first} {
			say(ctx, agent, name, suite.Unique("Hello"))
		}
		Expect(agent.Get(ctx, "/memory/sessions")).To(AnswerWith(http.StatusOK, `{agent: %s, total: 3}`, agent.Name))
		Expect(agent.Sessions(ctx)).To(ConsistOf(first, second, third))

		say(ctx, agent, session, suite.Unique("Hello"))
		Expect(agent.Sessions(ctx)).To(ConsistOf(first, third, session))
		Expect(gateway.Contents(must(agent.Events(ctx, "")), "user_message")).To(HaveLen(4))
	})
})

var _ = Describe("An Agent's own memory", oneSetup, Label("core", "agent-memory"), func() {
	var agent gateway.Agent
	var session string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { session = suite.Unique("session") })

	It("replays six events by default", func(ctx SpecContext) {
		var received []string
		for i := range 5 {
			received = say(ctx, agent, session, fmt.Sprint(session, " turn ", i))
		}
		Expect(received).To(And(HaveLen(7), ContainElement("user: "+session+" turn 1")))
	})

	It("gives each event an id, a time, a type, its content and metadata", func(ctx SpecContext) {
		say(ctx, agent, session, session)
		Expect(agent.Get(ctx, "/memory/events?session_id="+session)).To(AnswerWith(http.StatusOK, `{agent: %s, total: 2, events: [
			{event_id: "~.+", timestamp: <time>, event_type: user_message, content: %s, metadata: <any>},
			{event_type: agent_response}]}`, agent.Name, session))
	})

	DescribeTable("answers a read of a session with",
		func(ctx SpecContext, query string, status int, shape string) {
			say(ctx, agent, session, session)
			Expect(agent.Get(ctx, "/memory/events?session_id="+session+query)).To(AnswerWith(status, shape))
		},
		Entry("the newest event for limit=1", "&limit=1", http.StatusOK, `{total: 1, events: [{event_type: agent_response}]}`),
		Entry("both for limit=2", "&limit=2", http.StatusOK, `{total: 2}`),
		Entry("422 for limit=x", "&limit=x", http.StatusUnprocessableEntity, `{detail: <any>}`),
		Entry("nothing for an unknown id", "-unknown", http.StatusOK, `{total: 0, events: []}`),
	)

	It("gives no event for limit=0, or refuses it", func(ctx SpecContext) {
		say(ctx, agent, session, session)
		if response := must(agent.Get(ctx, "/memory/events?limit=0&session_id="+session)); response.Status == http.StatusOK {
			Expect(response).To(HaveShape(`{total: 0}`))
		} else {
			Expect(response).To(Answer(http.StatusBadRequest, http.StatusUnprocessableEntity))
		}
	})

	It("keeps one principal's turns from another who names the same session", needsIdentity, func(ctx SpecContext) {
		say(ctx, agent.As("x-principal", "alice"), session, suite.Unique("Private"))
		Expect(say(ctx, agent.As("x-principal", "bob"), session, suite.Unique("Hello"))).To(HaveLen(1))
	})
})

var _ = Describe("An Agent with no context limit and a system prompt", oneSetup, Label("core", "agent-memory"), func() {
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "unlimited") })

	It("replays every turn", func(ctx SpecContext) {
		session := suite.Unique("session")
		var received []string
		for i := range 5 {
			received = say(ctx, agent, session, fmt.Sprint(session, " turn ", i))
		}
		Expect(received).To(HaveLen(9))
	})

	DescribeTable("sends the prompt before the instructions, on", suite.Needs(capability.SystemPrompt),
		func(ctx SpecContext, turns int) {
			prompt := suite.Unique("Hello")
			model := suite.Script(ctx, prompt, script.Say("Hello.").Forever())
			for range turns {
				must(agent.Chat(ctx, prompt, gateway.InSession(prompt)))
			}
			Expect(must(model.Requests(ctx))[turns-1].Said("system")).To(HaveExactElements("You are a clerk.", "Be brief."))
		},
		Entry("a session's first turn", 1), Entry("a session's second turn", 2),
	)
})

var _ = Describe("An Agent with no memory, no task store and no settings", oneSetup, Label("core", "agent"), func() {
	var app *suite.App
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) {
		app = suite.Common(ctx, "common-bare")
		agent = app.Agent("common-bare")
	})

	It("has default instructions, offers no tool, and keeps nothing", func(ctx SpecContext) {
		prompt := suite.Unique("Hello")
		model := suite.Script(ctx, prompt, script.Say("Hello.").Forever())

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Hello."))
		Expect(agent.Chat(ctx, prompt, gateway.InSession("mine"))).To(HaveField("ID", "mine"))
		Expect(must(model.Requests(ctx))[0]).To(And(HaveField("Tools", BeEmpty()), HaveField("Messages", HaveExactElements(
			And(HaveField("Role", "system"), HaveField("Content", Not(BeEmpty()))), HaveField("Content", prompt)))))
		Expect(agent.Sessions(ctx)).To(BeEmpty())
		Expect(agent.Events(ctx, "mine")).To(BeEmpty())
	})

	It("has a default description, and declares no history of tasks", needsA2A, func(ctx SpecContext) {
		Expect(agent.Card(ctx)).To(And(HaveField("Description", Not(BeEmpty())), HaveField("Capabilities.StateTransitionHistory", false)))
	})

	DescribeTable("answers a task at once, runs nothing and forgets it, in the mode", pinned, needsA2A, listsTasks,
		func(ctx SpecContext, mode string) {
			prompt := suite.Unique("Task")
			model := suite.Script(ctx, prompt, script.Say("Not asked."))
			message := gateway.Message(prompt).With("configuration", script.Args{"mode": mode})

			Expect(agent.Post(ctx, "/", rpc(1, "SendMessage", message))).To(HaveShape(`{result: {id: "~null_task_[0-9a-f]{8}",
				sessionId: null-session, status: {state: completed, message: <absent>}, autonomous: %s}}`, mode == "autonomous"))
			task := must(agent.SendMessage(ctx, message.With("contextId", "mine")))
			Expect(task.SessionID).To(Equal("mine"))
			Expect(agent.GetTask(ctx, task.ID)).Error().To(HaveField("Code", -32001))
			Expect(agent.CancelTask(ctx, task.ID)).Error().To(HaveField("Code", -32001))
			Expect(agent.ListTasks(ctx)).To(HaveField("Count", 0))
			Expect(model.Count(ctx)).To(BeZero())
		},
		Entry("interactive", "interactive"), Entry("autonomous", "autonomous"),
	)

	It("logs errors and no lower, with LOG_LEVEL in any case", Label("telemetry"), func(ctx SpecContext) {
		prompt := suite.Unique("Fail")
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, prompt))
		told(agent.Chat(ctx, prompt))

		Eventually(ctx, app.Get("common-bare").Log).Should(ContainSubstring(prompt))
		Expect(app.Get("common-bare").Log(ctx)).NotTo(MatchRegexp(`(?i)\binfo\b.*%s|POST /v1/chat`, agent.Name))
	})
})
