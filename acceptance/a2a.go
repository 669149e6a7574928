package acceptance

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent's A2A endpoint", oneSetup, Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Task") })

	It("has a card with its name, description and protocol", func(ctx SpecContext) {
		Expect(agent.Card(ctx)).To(And(
			HaveField("Name", agent.Name), HaveField("Description", "Answers as its script says."),
			HaveField("ProtocolVersion", MatchRegexp(`^\d+\.\d+`)), HaveField("SupportedProtocols", ContainElement("jsonrpc")),
			HaveField("Capabilities.StateTransitionHistory", true),
		))
	})

	DescribeTable("completes a task and keeps it, through",
		func(ctx SpecContext, send, get string) {
			model := suite.Script(ctx, prompt, script.Say("The answer."))

			task := must(agent.TaskCall(ctx, send, gateway.Message(prompt)))
			Expect(task).To(BeInState("completed"))
			Expect(task.Transcript()).To(HaveExactElements("user: "+prompt, "agent: The answer."))
			Expect(agent.TaskCall(ctx, get, gateway.Params{"id": task.ID})).To(Equal(task))
			Expect(model.Count(ctx)).To(Equal(1))
		},
		Entry("SendMessage and GetTask", Label("smoke"), "SendMessage", "GetTask"),
		Entry("the aliases tasks/send and tasks/get", "tasks/send", "tasks/get"),
	)

	DescribeTable("continues the session that is named in",
		func(ctx SpecContext, parameter string) {
			session := suite.Unique("session")
			model := suite.Script(ctx, prompt, script.Say("One."), script.Say("Two."))

			for range 2 {
				Expect(agent.SendMessage(ctx, gateway.Message(prompt).With(parameter, session))).To(HaveField("SessionID", session))
			}
			Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}, {"user: " + prompt, "assistant: One.", "user: " + prompt}}))
			Expect(agent.Events(ctx, session)).To(HaveExactElements(
				gateway.UserMessage(prompt), gateway.AgentResponse("One."), gateway.UserMessage(prompt), gateway.AgentResponse("Two."),
			))
		},
		Entry("contextId", "contextId"),
		Entry("sessionId", "sessionId"),
	)

	It("fails a task whose model fails, with the cause", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "the model is on strike"))

		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(And(
			BeInState("failed"), HaveField("Status.Message", ContainSubstring("the model is on strike")),
		))
	})

	DescribeTable("lists its tasks, newest first, through", listsTasks,
		func(ctx SpecContext, method string) {
			suite.Script(ctx, prompt, script.Say("One."), script.Say("Two."))
			older, newer := must(agent.SendMessage(ctx, gateway.Message(prompt))), must(agent.SendMessage(ctx, gateway.Message(prompt)))

			var after gateway.TaskList
			Expect(agent.Call(ctx, method, gateway.Params{}, &after)).To(Succeed())
			Expect(after.Tasks).To(HaveLen(after.Count))
			Expect(asked(after.Tasks, prompt)).To(HaveExactElements(newer, older))
		},
		Entry("ListTasks", "ListTasks"),
		Entry("the alias tasks/list", "tasks/list"),
	)

	request := func(method, params string) string {
		return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
	}
	DescribeTable("gives the JSON-RPC error",
		func(ctx SpecContext, body string, code int) {
			_, err := agent.RawCall(ctx, body)
			Expect(err).To(And(BeAssignableToTypeOf(gateway.RPCError{}), HaveField("Code", code)))
		},
		Entry("-32700 for a body that is not JSON", `{`, -32700),
		Entry("-32600 for a request without a method", `{"jsonrpc": "2.0", "id": 1}`, -32600),
		Entry("-32601 for an unknown method", request("PauseTask", `{}`), -32601),
		Entry("-32602 for SendMessage without a message", request("SendMessage", `{}`), -32602),
		Entry("-32602 for GetTask without an id", request("GetTask", `{}`), -32602),
		Entry("-32001 for GetTask of an unknown task", request("GetTask", `{"id": "task_unknown"}`), -32001),
		Entry("-32001 for CancelTask of an unknown task", request("CancelTask", `{"id": "task_unknown"}`), -32001),
	)
})
