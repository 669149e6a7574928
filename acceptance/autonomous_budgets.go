package acceptance

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An autonomous task's budget", Label("core", "autonomous"), needsA2A, func() {
	var goal string

	BeforeEach(func() { goal = suite.Unique("Goal") })

	// run scripts an iteration for each count of tool calls, and then one that finishes the task.
	run := func(ctx SpecContext, budgets script.Args, counts ...int) (gateway.Task, recorder.Conversation) {
		GinkgoHelper()
		var replies []script.Reply
		for _, count := range counts {
			replies = append(replies, script.Call("count", script.Args{"key": "none"}).Times(count), script.Say("Still at "+goal))
		}
		agent, model := suite.CommonAgent(ctx), suite.Script(ctx, goal, append(replies, script.Say("Finished."))...)
		message := gateway.Message(goal).With("configuration", script.Args{"mode": "autonomous", "budgets": budgets})
		return finished(ctx, agent, must(agent.SendMessage(ctx, message))), model
	}

	DescribeTable("holds exactly:",
		func(ctx SpecContext, budgets script.Args, counts []int, budget string, requests int) {
			task, model := run(ctx, budgets, counts...)
			Expect(task).To(And(BeInState("completed"), endedBy(budget)))
			Expect(model.Count(ctx)).To(Equal(requests))
		},
		Entry("maxToolCalls ends the task when it is reached", script.Args{"maxToolCalls": 2}, []int{1, 1, 1}, "max_tool_calls", 4),
		Entry("maxToolCalls lets it go on one below", script.Args{"maxToolCalls": 3}, []int{1, 1}, "", 5),
		Entry("maxToolCalls of 1 ends it after one call", script.Args{"maxToolCalls": 1}, []int{1, 1}, "max_tool_calls", 2),
		Entry("maxIterations of 1 allows one", script.Args{"maxIterations": 1}, []int{1}, "max_iterations", 2),
		Entry("maxIterations lets the last one finish the task", script.Args{"maxIterations": 2}, []int{1}, "", 3),
		Entry("0 is no limit", script.Args{"maxIterations": 0, "maxToolCalls": 0, "maxRuntimeSeconds": 0}, []int{1}, "", 3),
		Entry("less than 0 is no limit", pinned,
			script.Args{"maxIterations": -1, "maxToolCalls": -1, "maxRuntimeSeconds": -1, "intervalSeconds": -1}, []int{1}, "", 3),
		Entry("the default is 10 iterations", script.Args{}, slices.Repeat([]int{1}, 10), "max_iterations", 20),
		Entry("the default is 50 tool calls", script.Args{}, []int{49, 1}, "max_tool_calls", 4),
	)

	It("may pause for a fraction of a second between iterations", func(ctx SpecContext) {
		_, model := run(ctx, script.Args{"intervalSeconds": 0.7}, 1)
		requests := must(model.Requests(ctx))
		Expect(requests[2].At - requests[1].At).To(BeNumerically(">=", 0.7))
	})

	It("comes with the number of each iteration, and a way to finish", pinned, func(ctx SpecContext) {
		_, model := run(ctx, script.Args{}, 1, 1, 1)
		var prompts []string
		for requests := range slices.Chunk(must(model.Requests(ctx)), 2) {
			said := requests[0].Said("user")
			prompts = append(prompts, said[len(said)-1])
		}
		Expect(prompts).To(HaveExactElements(goal, MatchRegexp(`iteration 2\..*final answer`),
			ContainSubstring("iteration 3."), ContainSubstring("iteration 4.")))
	})
})

var _ = Describe("An autonomous task's record", Label("core", "autonomous"), needsA2A, func() {
	It("has every field, and previews of 200 characters", pinned, func(ctx SpecContext) {
		agent, goal, answer := suite.CommonAgent(ctx), suite.Unique("Goal")+strings.Repeat(" goal", 50), strings.Repeat("answer ", 40)
		model := suite.Script(ctx, goal, script.Say(answer).Held())

		task := must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{})))
		Expect(task.Status).To(Equal(gateway.TaskStatus{State: "working", Message: "Autonomous execution started"}))
		Expect(model.Release(ctx)).To(Succeed())
		finished(ctx, agent, task)
		Expect(agent.Post(ctx, "/", rpc(1, "GetTask", gateway.Params{"id": task.ID}))).To(HaveShape(`{result: {
			status: {state: completed, message: Done}, autonomous: true, output: %[1]s,
			history: [{role: user, parts: [{text: %[2]s}]}, {role: agent, parts: [{text: %[1]s}]}],
			events: [
				{id: "~[0-9a-f]{12}", timestamp: <time>, type: task.submitted, data: {goal_preview: %[3]s}},
				{type: task.working, data: {}},
				{type: task.completed, data: {output_preview: %[4]s}}]}}`, answer, goal, goal[:200], answer[:200]))
	})

	It("has its goal, its answer, and an event for each state", func(ctx SpecContext) {
		agent, goal := suite.CommonAgent(ctx), suite.Unique("Goal")
		suite.Script(ctx, goal, script.Say("Reached."))
		task := finished(ctx, agent, must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{}))))

		Expect(task.Transcript()).To(HaveExactElements("user: "+goal, "agent: Reached."))
		Expect(task.Output).To(Equal("Reached."))
		Expect(task.StateChanges()).To(HaveExactElements("task.submitted", "task.working", "task.completed"))
		var wire struct{ Events []json.RawMessage }
		Expect(agent.Call(ctx, "GetTask", gateway.Params{"id": task.ID}, &wire)).To(Succeed())
		Expect(wire.Events).To(HaveEach(HaveShape(`{id: "~.+", timestamp: <time>, type: "~.+"}`)))
	})

	It("has the cause of a failure in an event", func(ctx SpecContext) {
		agent, goal := suite.CommonAgent(ctx), suite.Unique("Goal")
		suite.Script(ctx, goal, script.Refuse(http.StatusBadRequest, "the model is on strike"))

		task := finished(ctx, agent, must(agent.SendMessage(ctx, gateway.Message(goal).Autonomously(gateway.Budgets{}))))
		Expect(task.Events).To(ContainElement(HaveShape(`{Type: task.failed, Data: {error: "~.*the model is on strike.*"}}`)))
	})
})
