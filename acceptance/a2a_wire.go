package acceptance

import (
	"encoding/json"
	"net/http"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("On the wire, A2A", oneSetup, Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Task") })

	It("gives a task with every field, under the request's id", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("The answer."))
		Expect(agent.Post(ctx, "/", rpc("first", "SendMessage", gateway.Message(prompt)))).To(AnswerWith(http.StatusOK, `{
			jsonrpc: "2.0", id: first, error: <absent>, result: {
				id: "~.+", sessionId: "~.+", status: {state: completed, timestamp: <time>},
				history: [{role: user, parts: [{text: %s}]}, {role: agent, parts: [{text: The answer.}]}],
				artifacts: <any>, metadata: <any>, events: <any>, autonomous: false, output: <any>}}`, prompt))
	})

	It("shows a task as working while its model thinks", listsTasks, func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Thought.").Held())
		reply := inBackground(func() (gateway.Task, error) { return agent.SendMessage(ctx, gateway.Message(prompt)) })
		Eventually(ctx, model.Count).Should(Equal(1))

		Expect(asked(must(agent.ListTasks(ctx)).Tasks, prompt)).To(HaveExactElements(BeInState("working")))
		Expect(model.Release(ctx)).To(Succeed())
		Expect(reply()).To(BeInState("completed"))
	})

	DescribeTable("names the mistake in",
		func(ctx SpecContext, method string, params any, code int, message string) {
			Expect(agent.Post(ctx, "/", rpc(7, method, params))).To(AnswerWith(http.StatusOK,
				`{jsonrpc: "2.0", id: 7, result: <absent>, error: {code: %s, message: %s}}`, code, message))
		},
		Entry("a method in the wrong case", "sendMessage", nil, -32601, "~.*sendMessage.*"),
		Entry("a SendMessage with no params", "SendMessage", nil, -32602, "~.+"),
		Entry("a message with no text", "SendMessage", gateway.Message(""), -32602, "~.+"),
		Entry("a GetTask with no id", "GetTask", nil, -32602, "~.+"),
		Entry("a CancelTask with no id", "CancelTask", nil, -32602, "~.+"),
		Entry("a GetTask of no task", "GetTask", gateway.Params{"id": "gone"}, -32001, "~.*gone.*"),
		Entry("a CancelTask of no task", "CancelTask", gateway.Params{"id": "gone"}, -32001, "~.*gone.*"),
	)

	It("reads the message from its text, if it has no parts", pinned, func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Read."))
		Expect(agent.SendMessage(ctx, gateway.Params{"message": script.Args{"text": prompt}})).To(BeInState("completed"))
		Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}}))
	})

	It("gives the model each text part, in order", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Read."))
		parts := []script.Args{{"type": "text", "text": prompt}, {"type": "text", "text": "Then stop."}}

		Expect(agent.SendMessage(ctx, gateway.Message("").InMessage("parts", parts))).To(BeInState("completed"))
		Expect(must(model.Transcripts(ctx))[0]).To(HaveExactElements(MatchRegexp(`%s\s+Then stop\.`, prompt)))
	})

	It("takes a message as protocol 0.3.0 spells it", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Read."))
		message := script.Args{"role": "user", "messageId": prompt, "parts": []script.Args{{"kind": "text", "text": prompt}}}

		Expect(agent.Post(ctx, "/", rpc(1, "message/send", script.Args{"message": message}))).
			To(AnswerWith(http.StatusOK, `{error: <absent>, result: {id: "~.+"}}`))
	})

	It("gives the model a data part, or refuses the message", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Checked."))
		parts := []script.Args{{"type": "text", "text": prompt}, {"type": "data", "data": script.Args{"order": "A-17"}}}
		if _, err := agent.SendMessage(ctx, gateway.Message("").InMessage("parts", parts)); err != nil {
			Expect(err).To(BeAssignableToTypeOf(gateway.RPCError{}))
			return
		}
		Expect(must(model.Transcripts(ctx))[0]).To(ContainElement(ContainSubstring("A-17")))
	})

	DescribeTable("keeps a message's metadata with its task, in the mode",
		func(ctx SpecContext, mode string, background bool) {
			suite.Script(ctx, prompt, script.Say("Kept."))
			message := gateway.Message(prompt).InMessage("metadata", script.Args{"ticket": 7})

			task := finished(ctx, agent,
				must(agent.SendMessage(ctx, message.With("contextId", prompt).With("configuration", script.Args{"mode": mode}))))
			Expect(task).
				To(And(HaveField("Metadata", HaveShape(`{ticket: 7}`)), HaveField("SessionID", prompt), HaveField("Autonomous", background)))
		},
		Entry("autonomous", "autonomous", true), Entry("interactive", "interactive", false),
		Entry("that it does not know", pinned, "attentive", false),
	)

	It("continues the session that the message's own contextId names", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("One."))
		task := must(agent.SendMessage(ctx, gateway.Message(prompt).InMessage("contextId", prompt)))
		Expect(task).To(BeInState("completed"))
		Expect(task.SessionID == prompt).To(BeTrue(), "whether the task is in that session") //nolint:ginkgolinter // the other id is random
	})

	It("lists only the tasks in the state that is asked for", listsTasks, func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"), script.Say("Done."))
		failed, completed := must(agent.SendMessage(ctx, gateway.Message(prompt))), must(agent.SendMessage(ctx, gateway.Message(prompt)))

		var listed gateway.TaskList
		Expect(agent.Call(ctx, "ListTasks", gateway.Params{"status": "failed"}, &listed)).To(Succeed())
		var states []string
		for _, task := range listed.Tasks {
			if task.ID == failed.ID || task.ID == completed.ID {
				states = append(states, task.Status.State)
			}
		}
		Expect(states).To(HaveExactElements("failed"))
	})

	It("has a card with every field", func(ctx SpecContext) {
		var card struct{ Skills []json.RawMessage }
		response := must(agent.Get(ctx, "/.well-known/agent.json"))
		Expect(response).To(AnswerWith(http.StatusOK, `{
			name: %s, url: "~https?://.+", version: '~\d+\.\d+.*', defaultInputModes: <any>, defaultOutputModes: <any>,
			capabilities: {streaming: <any>, pushNotifications: <any>, stateTransitionHistory: true}}`, agent.Name))
		Expect(json.Unmarshal([]byte(response.Body), &card)).To(Succeed())
		Expect(card.Skills).To(ContainElement(HaveShape(
			`{id: add, name: add, description: Add two numbers., tags: <any>, inputModes: <any>, outputModes: <any>}`)))
	})

	It("has a card whose url reaches the agent", func(ctx SpecContext) {
		endpoint := must(suite.Common(ctx, "common-agent").Get("common-agent").State(ctx)).Status.Endpoint
		Expect(must(agent.Card(ctx)).URL).To(MatchRegexp(`^%s/?$|/agent/%s/?$`, regexp.QuoteMeta(endpoint), agent.Name))
	})

	It("has its card at the address that protocol 0.3.0 names", func(ctx SpecContext) {
		Expect(agent.Card(ctx)).To(HaveField("Name", agent.Name))
		Expect(agent.Get(ctx, "/.well-known/agent-card.json")).To(Answer(http.StatusOK))
	})
})
