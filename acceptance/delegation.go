package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A coordinator's delegation", oneSetup, Label("multi-agent", "delegation"), func() {
	const task, report = "Count the \"sheep\",\n  twice.", "There are 12."
	var coordinator, busy, idle gateway.Agent
	var reply gateway.Reply

	// One chat, the coordinator's very first request. Each spec looks at another of its effects.
	BeforeAll(func(ctx SpecContext) {
		app := suite.Load("team/mocked.yaml")
		coordinator, busy, idle = app.Agent("coordinator"), app.Agent("busy-worker"), app.Agent("idle-worker")
		app.Mock("coordinator", delegate(busy, task), script.Say("The worker is done.")).
			Mock("busy-worker", script.Say(report)).
			Mock("idle-worker", script.Say("Nobody asked me.")).
			Deploy(ctx)
		reply = must(coordinator.Chat(ctx, "Get it counted."))
	})

	It("gives a worker with a hyphenated name the exact task, once", Label("smoke"), func(ctx SpecContext) {
		Expect(busy.Events(ctx, "")).To(HaveExactElements(gateway.UserMessage(task), gateway.AgentResponse(report)))
	})

	It("is recorded as a request and the worker's response", func(ctx SpecContext) {
		Expect(coordinator.Events(ctx, reply.ID)).To(HaveExactElements(
			gateway.UserMessage("Get it counted."),
			gateway.DelegationRequest(busy, task),
			gateway.DelegationResponse(busy, report),
			gateway.AgentResponse("The worker is done."),
		))
		Expect(reply).To(HaveText("The worker is done."))
	})

	It("arrives as one completed A2A task that is marked as delegated", listsTasks, func(ctx SpecContext) {
		Expect(must(busy.ListTasks(ctx)).Tasks).To(HaveExactElements(And(
			BeInState("completed"), HaveField("Metadata", HaveKeyWithValue("delegation", true)),
		)))
	})

	It("leaves a worker that was not asked untouched", listsTasks, func(ctx SpecContext) {
		Consistently(ctx, idle.Sessions).Should(BeEmpty())
		Expect(idle.ListTasks(ctx)).To(HaveField("Count", 0))
	})

	It("shows as one of the card's skills for each worker", func(ctx SpecContext) {
		Expect(coordinator.Skills(ctx)).To(ConsistOf("delegate_to_"+busy.Name, "delegate_to_"+idle.Name))
		Expect(busy.Skills(ctx)).To(BeEmpty())
	})
})
