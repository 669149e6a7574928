package acceptance

import (
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A team of Agents", oneSetup, Label("multi-agent", "delegation"), early, func() {
	var chief, lead, writer, calculator gateway.Agent
	var order string

	BeforeAll(func(ctx SpecContext) {
		app := load("team/hierarchy.yaml").Deploy(ctx)
		chief, lead, writer, calculator = app.Agent("chief"), app.Agent("lead"), app.Agent("writer"), app.Agent("calculator")
	})
	BeforeEach(func() { order = suite.Unique("Order") })

	It("offers the model a tool for each direct worker, with task as its only parameter", func(ctx SpecContext) {
		model := suite.Script(ctx, order, script.Say("I will do it myself."))
		Expect(chief.Chat(ctx, order)).To(HaveText("I will do it myself."))

		task := gateway.Schema{Properties: map[string]gateway.Property{"task": {Type: "string"}}, Required: []string{"task"}}
		onlyTask := HaveField("Parameters", task)
		Expect(must(model.Requests(ctx))[0].Functions()).To(ConsistOf(
			And(HaveField("Name", lead.DelegationTool()), onlyTask), And(HaveField("Name", writer.DelegationTool()), onlyTask),
		))
	})

	It("splits an order between two workers, each of which remembers only its own part", func(ctx SpecContext) {
		plan, draft := suite.Unique("Plan"), suite.Unique("Draft")
		model := suite.Script(ctx, order, delegate(lead, plan).And(delegate(writer, draft)), script.Say("Both are done."))
		suite.Script(ctx, plan, script.Say("A plan."))
		suite.Script(ctx, draft, script.Say("A draft."))

		Expect(chief.Chat(ctx, order)).To(HaveText("Both are done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("A plan.", "A draft."))
		Expect(lead.Events(ctx, "")).To(And(ContainElement(gateway.UserMessage(plan)), Not(ContainElement(gateway.UserMessage(draft)))))
		Expect(writer.Events(ctx, "")).To(And(ContainElement(gateway.UserMessage(draft)), Not(ContainElement(gateway.UserMessage(plan)))))
	})

	It("lets a worker use its own tools", func(ctx SpecContext) {
		sum := suite.Unique("Sum")
		leadModel := suite.Script(ctx, order, delegate(calculator, sum), script.Say("Summed."))
		calculatorModel := suite.Script(ctx, sum, script.Call("add", script.Args{"a": 600, "b": 66}), script.Say("I have added them."))

		Expect(lead.Chat(ctx, order)).To(HaveText("Summed."))
		Expect(calculatorModel.ToolResults(ctx)).To(HaveExactElements("666"))
		Expect(leadModel.ToolResults(ctx)).To(HaveExactElements("I have added them."))
	})

	It("passes an order down three levels and the answers back up", func(ctx SpecContext) {
		middle, bottom := suite.Unique("Middle"), suite.Unique("Bottom")
		top := suite.Script(ctx, order, delegate(lead, middle), script.Say("From the chief."))
		second := suite.Script(ctx, middle, delegate(calculator, bottom), script.Say("From the lead."))
		third := suite.Script(ctx, bottom, script.Say("From the calculator."))

		Expect(chief.Chat(ctx, order)).To(HaveText("From the chief."))
		Expect(third.Transcripts(ctx)).To(Equal([][]string{{"user: " + bottom}}))
		Expect(second.ToolResults(ctx)).To(HaveExactElements("From the calculator."))
		Expect(top.ToolResults(ctx)).To(HaveExactElements("From the lead."))
		Expect(calculator.Events(ctx, "")).To(ContainElement(gateway.UserMessage(bottom)))
	})

	It("hands a worker's failure to the model, and runs the worker once", func(ctx SpecContext) {
		draft := suite.Unique("Draft")
		model := suite.Script(ctx, order, delegate(writer, draft), script.Say("The writer failed."))
		writerModel := suite.Script(ctx, draft, script.Refuse(http.StatusBadRequest, "out of ink"), script.Say("A second run."))

		Expect(chief.Chat(ctx, order)).To(HaveText("The writer failed."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements(ContainSubstring("out of ink")))
		Consistently(ctx, writerModel.Count).Should(Equal(1))
	})

	It("never mixes concurrent sessions that use the same worker", func(ctx SpecContext) {
		type job struct {
			session, task string
			worker        recorder.Conversation
			reply         func() (gateway.Reply, error)
		}
		jobs := make([]job, 3)
		for i := range jobs {
			j := &jobs[i]
			j.session, j.task = suite.Unique("Session"), suite.Unique("Task")
			suite.Script(ctx, j.session, delegate(writer, j.task), script.Say("Done with "+j.session))
			j.worker = suite.Script(ctx, j.task, script.Say("Wrote "+j.task).Held())
			j.reply = inBackground(func() (gateway.Reply, error) { return chief.Chat(ctx, j.session, gateway.InSession(j.session)) })
		}
		By("waiting until all are at the worker, then answering them in reverse")
		for _, j := range jobs {
			Eventually(ctx, j.worker.Transcripts).Should(Equal([][]string{{"user: " + j.task}}))
		}
		for _, j := range slices.Backward(jobs) {
			Expect(j.worker.Release(ctx)).To(Succeed())
			Expect(j.reply()).To(HaveText("Done with " + j.session))
			Expect(chief.Events(ctx, j.session)).To(HaveExactElements(
				gateway.UserMessage(j.session), gateway.DelegationRequest(writer, j.task),
				gateway.DelegationResponse(writer, "Wrote "+j.task), gateway.AgentResponse("Done with "+j.session),
			))
		}
	})
})
