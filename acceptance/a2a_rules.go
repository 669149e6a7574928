package acceptance

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// An official client stops at the first fault. These name each rule by itself, in requests that KAOS can read.
var _ = Describe("By A2A's rules, an Agent", oneSetup, Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var prompt string
	var namesProtocolZero bool

	BeforeAll(func(ctx SpecContext) {
		agent = suite.CommonAgent(ctx)
		namesProtocolZero = strings.HasPrefix(must(agent.Card(ctx)).ProtocolVersion, "0.")
	})
	BeforeEach(func() { prompt = suite.Unique("Task") })

	// complete runs that many tasks in the prompt's session, and gives their ids.
	complete := func(ctx SpecContext, count int) (ids []string) {
		GinkgoHelper()
		suite.Script(ctx, prompt, script.Say("Done.").Forever())
		for range count {
			task := must(agent.SendMessage(ctx, gateway.Message(prompt).With("contextId", prompt)))
			Expect(task).To(BeInState("completed"))
			ids = append(ids, task.ID)
		}
		return ids
	}
	readTask := func(ctx SpecContext) gateway.Response {
		GinkgoHelper()
		return must(agent.Post(ctx, "/", rpc(1, "GetTask", gateway.Params{"id": complete(ctx, 1)[0]})))
	}
	list := func(ctx SpecContext, params gateway.Params) (listed gateway.TaskList) {
		GinkgoHelper()
		Expect(agent.Call(ctx, "ListTasks", params, &listed)).To(Succeed())
		return listed
	}

	It("names its transport in its card", func(ctx SpecContext) {
		shape := `{supportedInterfaces: <any>}`
		if namesProtocolZero {
			shape = `{preferredTransport: JSONRPC}`
		}
		Expect(agent.Get(ctx, "/.well-known/agent.json")).To(AnswerWith(http.StatusOK, shape))
	})

	It("gives a task its contextId", func(ctx SpecContext) {
		Expect(readTask(ctx)).To(HaveShape(`{result: {contextId: %s}}`, prompt))
	})

	It("gives each message its messageId", func(ctx SpecContext) {
		Expect(readTask(ctx)).To(HaveShape(`{result: {history: [{messageId: "~.+"}, {messageId: "~.+"}]}}`))
	})

	It("gives a task, a message and a part their kind, as long as its card names a protocol before 1.0", func(ctx SpecContext) {
		shape := `{result: {history: [{parts: [{text: <any>}]}, <any>]}}`
		if namesProtocolZero {
			shape = `{result: {kind: task, history: [{kind: message, parts: [{kind: text}]}, {kind: message, parts: [{kind: text}]}]}}`
		}
		Expect(readTask(ctx)).To(HaveShape(shape))
	})

	It("gives a status a whole message, or none", func(ctx SpecContext) {
		var task struct{ Status struct{ Message any } }
		Expect(agent.Call(ctx, "GetTask", gateway.Params{"id": complete(ctx, 1)[0]}, &task)).To(Succeed())
		Expect(task.Status.Message).To(Or(BeNil(), HaveShape(`{role: <any>, parts: <any>}`)), "the status's message")
	})

	It("refuses a message for a task that does not exist", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Not asked."))
		Expect(agent.Post(ctx, "/", rpc(1, "SendMessage", gateway.Message(prompt).InMessage("taskId", "gone")))).
			To(AnswerWith(http.StatusOK, `{error: {code: -32001}}`))
		Expect(model.Count(ctx)).To(BeZero())
	})

	It("refuses a message for a task that has ended", func(ctx SpecContext) {
		message := gateway.Message(prompt).InMessage("taskId", complete(ctx, 1)[0])
		Expect(agent.Post(ctx, "/", rpc(1, "SendMessage", message))).To(AnswerWith(http.StatusOK, `{error: {code: <number>}}`))
	})

	It("refuses to cancel a task that has ended", func(ctx SpecContext) {
		Expect(agent.Post(ctx, "/", rpc(1, "CancelTask", gateway.Params{"id": complete(ctx, 1)[0]}))).
			To(AnswerWith(http.StatusOK, `{error: {code: -32002}}`))
	})

	It("lists only the tasks of the context that is asked for", listsTasks, func(ctx SpecContext) {
		own := complete(ctx, 1)[0]
		must(agent.SendMessage(ctx, gateway.Message(prompt)))

		tasks := list(ctx, gateway.Params{"contextId": prompt}).Tasks
		Expect(tasks).To(ContainElement(HaveField("ID", own)))
		Expect(len(tasks)-1).To(BeZero(), "the tasks of other contexts")
	})

	It("lists its tasks in pages of the size that is asked for", listsTasks, func(ctx SpecContext) {
		ids := complete(ctx, 2)
		params := gateway.Params{"contextId": prompt, "pageSize": 1}

		first := list(ctx, params)
		Expect(len(first.Tasks)).To(Equal(1), "the tasks on a page of one") //nolint:ginkgolinter // HaveLen would print every task
		second := list(ctx, params.With("pageToken", first.NextPageToken))
		Expect(append(first.Tasks, second.Tasks...)).To(HaveExactElements(HaveField("ID", ids[1]), HaveField("ID", ids[0])))
		Expect(second.NextPageToken).To(BeEmpty())
	})

	It("refuses a request of another JSON-RPC version", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Not asked."))
		Expect(agent.Post(ctx, "/", rpc(1, "SendMessage", gateway.Message(prompt)).With("jsonrpc", "1.0"))).
			To(AnswerWith(http.StatusOK, `{error: {code: -32600}}`))
		Expect(model.Count(ctx)).To(BeZero())
	})

	DescribeTable("keeps a request's id in its error for",
		func(ctx SpecContext, request gateway.Params) {
			Expect(agent.Post(ctx, "/", request)).To(AnswerWith(http.StatusOK, `{error: {code: <number>}, id: 7}`))
		},
		Entry("no method", gateway.Params{"jsonrpc": "2.0", "id": 7}),
		Entry("params that are a list", rpc(7, "GetTask", []string{"gone"})),
	)
})

// A crash closes a connection that the gateway may already have given to another spec, so these have an agent of their own.
var _ = Describe("On the wire, A2A refuses as invalid params", oneSetup, Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = variant(ctx, "unlimited") })
	BeforeEach(func(ctx SpecContext) {
		prompt = suite.Unique("Task")
		suite.Script(ctx, prompt, script.Say("Served.").Forever())
		Eventually(ctx, agent.Health).Should(HaveField("Status", "healthy")) // a read, which may take the connection that closed
		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(BeInState("completed"))
	})
	expectRefusal := func(ctx SpecContext, method string, params gateway.Params, about string) {
		GinkgoHelper()
		Expect(agent.Post(ctx, "/", rpc(1, method, params))).
			To(AnswerWith(http.StatusOK, `{error: {code: -32602}}`), "the answer to that "+about)
	}

	It("a configuration that is null", func(ctx SpecContext) {
		expectRefusal(ctx, "SendMessage", gateway.Message(prompt).With("configuration", nil), "configuration")
	})

	It("a budget that is a text", func(ctx SpecContext) {
		configuration := script.Args{"mode": "autonomous", "budgets": script.Args{"maxIterations": "2"}}
		expectRefusal(ctx, "SendMessage", gateway.Message(prompt).With("configuration", configuration), "configuration")
	})

	It("a message that is a text", func(ctx SpecContext) {
		expectRefusal(ctx, "SendMessage", gateway.Params{"message": prompt}, "message")
	})

	It("a part that is a text", func(ctx SpecContext) {
		expectRefusal(ctx, "SendMessage", gateway.Message("").InMessage("parts", []string{prompt}), "message")
	})

	It("a task's id that is a list", func(ctx SpecContext) {
		expectRefusal(ctx, "GetTask", gateway.Params{"id": []string{"gone"}}, "id")
	})
})
