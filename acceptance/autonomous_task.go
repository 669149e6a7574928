package acceptance

import (
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An autonomous task", Label("core", "autonomous"), needsA2A, func() {
	var goal string

	BeforeEach(func() { goal = suite.Unique("Goal") })

	// iterations scripts count iterations of the given tool calls, and then one that would finish the task.
	// Each answer repeats the goal, since later prompts do not, and history is short.
	iterations := func(count int, calls script.Reply) []script.Reply {
		return append(slices.Repeat([]script.Reply{calls, script.Say("Still at " + goal)}, count), script.Say("No budget stopped me."))
	}
	counted := func(name string, value any) OmegaMatcher {
		return HaveField("Events", ContainElement(HaveField("Data", HaveKeyWithValue(name, value))))
	}
	run := func(ctx SpecContext, agent gateway.Agent, budgets gateway.Budgets) gateway.Task {
		GinkgoHelper()
		return finished(ctx, agent, must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(budgets))))
	}

	It("completes after two iterations, when the second calls no tool", func(ctx SpecContext) {
		agent := mocked(ctx, record(goal), script.Say("Still working."), script.Say("Goal achieved."))

		started := must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{})))
		Expect(started).To(And(HaveField("Running()", true), HaveField("Autonomous", true)))
		task := finished(ctx, agent, started)
		Expect(task).To(And(BeInState("completed"), HaveField("Output", "Goal achieved.")))
		Expect(task.StateChanges()).To(HaveExactElements("task.submitted", "task.working", "task.completed"))
		Expect(gateway.Contents(must(agent.Events(ctx, task.SessionID)), "user_message")).To(HaveExactElements(goal, Not(BeEmpty())))
		Expect(callsOf(goal)(ctx)).To(Equal("1"))
	})

	It("stops at maxIterations", func(ctx SpecContext) {
		model := suite.Script(ctx, goal, iterations(3, record(goal))...)

		Expect(run(ctx, suite.CommonAgent(ctx), gateway.Budgets{MaxIterations: 2})).To(And(
			BeInState("completed"), endedBy("max_iterations"), counted("iterations", 2.0),
		))
		Consistently(ctx, model.Count).Should(Equal(4))
		Expect(callsOf(goal)(ctx)).To(Equal("2"))
	})

	It("stops at maxToolCalls, after the iteration that reaches it", func(ctx SpecContext) {
		suite.Script(ctx, goal, iterations(3, record(goal).And(record(goal)))...)

		Expect(run(ctx, suite.CommonAgent(ctx), gateway.Budgets{MaxToolCalls: 3})).To(And(
			BeInState("completed"), endedBy("max_tool_calls"), counted("total_tool_calls", 4.0),
		))
		Consistently(ctx, callsOf(goal)).Should(Equal("4"))
	})

	It("stops at maxRuntimeSeconds", func(ctx SpecContext) {
		suite.Script(ctx, goal, iterations(2, record(goal))...)

		// The pause after the first iteration uses the budget up, however fast the target is.
		task := run(ctx, suite.CommonAgent(ctx), gateway.Budgets{MaxRuntimeSeconds: 1, IntervalSeconds: 1})
		Expect(task).To(And(BeInState("completed"), endedBy("max_runtime_seconds"), counted("elapsed", BeNumerically(">=", 1))))
		Consistently(ctx, callsOf(goal)).Should(Equal("1"))
	})

	It("fails when its model fails, and asks no more", func(ctx SpecContext) {
		model := suite.Script(ctx, goal, script.Refuse(http.StatusBadRequest, "the model is on strike"), script.Say("Not asked."))

		task := run(ctx, suite.CommonAgent(ctx), gateway.Budgets{})
		Expect(task).To(And(BeInState("failed"), HaveField("Status.Message", ContainSubstring("the model is on strike"))))
		Expect(task.StateChanges()).To(HaveExactElements("task.submitted", "task.working", "task.failed"))
		Consistently(ctx, model.Count).Should(Equal(1))
	})

	It("takes a budget that the request omits from taskConfig", suite.Needs(capability.TaskConfig), func(ctx SpecContext) {
		agent := load("agent/fresh.yaml").Edit("agent", "spec: {config: {taskConfig: {maxIterations: 1}}}").Deploy(ctx).Agent("agent")
		suite.Script(ctx, goal, iterations(1, record(goal))...)

		task := run(ctx, agent, gateway.Budgets{})
		Expect(task).To(endedBy("max_iterations"))
	})
})
