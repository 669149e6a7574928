package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// The contract asserts effects. These are the texts behind them, each once, for whoever must know when one changes.
var _ = Describe("In today's words, an Agent", oneSetup, pinned, Label("core", "agent"), needsA2A, func() {
	var agent gateway.Agent
	var prompt string

	BeforeAll(func(ctx SpecContext) { agent = suite.CommonAgent(ctx) })
	BeforeEach(func() { prompt = suite.Unique("Hello") })

	It("answers a failed run with status 200 and an apology", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "no"))
		Expect(must(agent.Chat(ctx, prompt)).Text).To(HavePrefix("Sorry, I encountered an error: "))
	})

	It("names a task and a session, and calls the task done", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("Hello."))
		Expect(agent.SendMessage(ctx, gateway.Message(prompt))).To(HaveShape(
			`{ID: "~task_[0-9a-f]{12}", SessionID: "~session_[0-9a-f]{12}", Status: {Message: Done}}`))
	})

	It("puts an exhausted budget in a task's output", func(ctx SpecContext) {
		suite.Script(ctx, prompt, record(prompt), script.Say("Still at it."))
		task := must(agent.SendMessage(ctx, gateway.Message(prompt).Autonomously(gateway.Budgets{MaxIterations: 1})))
		Expect(finished(ctx, agent, task).Output).To(Equal("Budget exhausted: max_iterations (1) reached"))
	})

	It("tells the model of a failed delegation in brackets", func(ctx SpecContext) {
		app := suite.Load("team/pair.yaml").Park("worker").Deploy(ctx)
		Expect(resultsOf(ctx, app.Agent("boss"), delegate(app.Agent("worker"), "Work."))).
			To(HaveExactElements(HavePrefix("[Delegation failed: ")))
	})
})

var _ = Describe("In today's words, the operator", ofOperator, pinned, Label("core", "operator"), func() {
	It("counts a resource's ready replicas, and names its finalizer", func(ctx SpecContext) {
		tools := suite.Load("separate.yaml").Park().Apply(ctx, "tools").Get("tools")
		Eventually(ctx, tools.State).Should(BePending())
		Expect(must(tools.State(ctx)).Finalizers).To(HaveExactElements("kaos.tools/mcpserver-finalizer"))
	})
})
