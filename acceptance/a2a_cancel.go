package acceptance

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("CancelTask", Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var goal string

	BeforeEach(func(ctx SpecContext) { agent, goal = suite.CommonAgent(ctx), suite.Unique("Work on") })

	DescribeTable("stops a task that waits for its model, as",
		func(ctx SpecContext, method string) {
			model := suite.Script(ctx, goal, record(goal).Held(), script.Say("Too late."))
			task := must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{})))
			Eventually(ctx, model.Count).Should(Equal(1))

			Expect(agent.TaskCall(ctx, method, gateway.Params{"id": task.ID})).To(BeInState("canceled"))
			Eventually(ctx, agent.GetTask).WithArguments(task.ID).Should(HaveField("EventTypes()", ContainElement("task.canceled")))

			By("letting the model ask for a tool call, which nobody should act on")
			Expect(model.Release(ctx)).To(Succeed())
			Consistently(ctx, model.Count).Should(Equal(1))
			Expect(callsOf(goal)(ctx)).To(Equal("0"))
			Expect(agent.GetTask(ctx, task.ID)).To(BeInState("canceled"))
		},
		Entry("CancelTask", "CancelTask"),
		Entry("the alias tasks/cancel", "tasks/cancel"),
	)

	It("stops a task that waits for a slow tool", func(ctx SpecContext) {
		key := script.Args{"key": goal}
		model := suite.Script(ctx, goal, script.Call("block", key), record(goal), script.Say("Too late."))
		task := must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{})))
		Eventually(ctx, callsOf(goal)).Should(Equal("1"))

		Expect(agent.CancelTask(ctx, task.ID)).To(BeInState("canceled"))
		Expect(suite.CommonTools(ctx).Call(ctx, "release", key)).To(Equal(gateway.Result{Text: "released"}))
		Consistently(ctx, model.Count).Should(Equal(1))
		Expect(callsOf(goal)(ctx)).To(Equal("1"))
		Expect(agent.GetTask(ctx, task.ID)).To(BeInState("canceled"))
	})

	It("leaves a finished task as it is", func(ctx SpecContext) {
		suite.Script(ctx, goal, script.Say("Finished."))
		task := must(agent.SendMessage(ctx, gateway.Message(goal)))
		Expect(task).To(BeInState("completed"))

		// The protocol asks for a refusal, which another spec is about.
		if answer, err := agent.CancelTask(ctx, task.ID); !errors.As(err, &gateway.RPCError{}) {
			Expect(answer, err).To(Equal(task))
		}
		Expect(agent.GetTask(ctx, task.ID)).To(Equal(task))
	})
})
