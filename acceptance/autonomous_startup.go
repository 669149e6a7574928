package acceptance

import (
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

var _ = Describe("A startup goal", Label("core", "autonomous"), early, suite.Needs(capability.AutonomousConfig, capability.A2A), func() {
	var goal string

	BeforeEach(func() { goal = suite.Unique("Watch") })

	// prepare scripts the model before the agent exists, since the agent calls it unasked.
	prepare := func(ctx SpecContext, settings string, replies ...script.Reply) (*suite.App, recorder.Conversation) {
		GinkgoHelper()
		suite.Shared(ctx, "shared-direct-model")
		model := suite.Script(ctx, goal, replies...)
		// The instructions tie later iterations to the script when the goal has left the history.
		app := suite.Load("agent/startup.yaml").
			Edit("starter", "spec: {config: {instructions: %[1]s, autonomous: {goal: %[1]s, %s}}}", goal, settings)
		if suite.Has(ctx, capability.AutonomousEnabled) {
			app.Edit("starter", "spec: {config: {autonomous: {enabled: true}}}")
		}
		return app, model
	}
	start := func(ctx SpecContext, settings string, replies ...script.Reply) (gateway.Agent, recorder.Conversation) {
		GinkgoHelper()
		app, model := prepare(ctx, settings, replies...)
		return app.Deploy(ctx).Agent("starter"), model
	}
	park := script.Say("Never sent.").Held()

	It("runs at its interval, in one task that keeps working", listsTasks, func(ctx SpecContext) {
		agent, model := start(ctx, "intervalSeconds: 1", script.Say("First look."), script.Say("Second look."), park)

		Eventually(ctx, model.Count).Should(Equal(3))
		requests := must(model.Requests(ctx))
		Expect(requests[0].Transcript()).To(HaveExactElements("user: " + goal))
		Expect(requests[1].Transcript()).To(HaveExactElements("user: "+goal, "assistant: First look.", HavePrefix("user: ")))
		Expect(min(requests[1].At-requests[0].At, requests[2].At-requests[1].At)).
			To(BeNumerically(">=", 1), "the fewest seconds between iterations")
		Expect(must(agent.ListTasks(ctx)).Tasks).
			To(HaveExactElements(And(BeInState("working"), HaveField("Metadata", HaveKeyWithValue("trigger", "startup")))))
	})

	It("goes on after an iteration fails", func(ctx SpecContext) {
		agent, model := start(ctx, "intervalSeconds: 0", script.Refuse(http.StatusBadRequest, "not now"), script.Say("Recovered."), park)

		Eventually(ctx, model.Count).Should(Equal(3))
		Expect(gateway.Contents(must(agent.Events(ctx, "")), "agent_response")).To(HaveExactElements("Recovered."))
	})

	It("pauses after an iteration that fails, too", func(ctx SpecContext) {
		_, model := start(ctx, "intervalSeconds: 1, maxIterRuntimeSeconds: 0", script.Refuse(http.StatusBadRequest, "not now"), park)

		Eventually(ctx, model.Count).Should(Equal(2))
		requests := must(model.Requests(ctx))
		Expect(requests[1].At - requests[0].At).To(BeNumerically(">=", 1))
	})

	It("goes on for dozens of iterations, and after many failures in a row", Label("load"), listsTasks, func(ctx SpecContext) {
		look, refusal := script.Say("Nothing new."), script.Refuse(http.StatusBadRequest, "not now")
		look.Uses, refusal.Uses = dozens, 12
		agent, model := start(ctx, "intervalSeconds: 0, maxIterRuntimeSeconds: 0", look, refusal, park)

		Eventually(ctx, model.Count).Should(Equal(look.Uses + refusal.Uses + 1))
		Expect(must(agent.ListTasks(ctx)).Tasks).To(HaveExactElements(BeInState("working")))
	})

	It("leaves the Agent answering while it pauses after a failure", Label("load"), func(ctx SpecContext) {
		agent, model := start(ctx, "intervalSeconds: 3600, maxIterRuntimeSeconds: 0", script.Refuse(http.StatusBadRequest, "not now").Held())
		Eventually(ctx, model.Count).Should(Equal(1))

		Expect(model.Release(ctx)).To(Succeed())
		expectToKeepAnswering(ctx, agent)
	})

	It("goes on when maxIterRuntimeSeconds ends an iteration that overruns", func(ctx SpecContext) {
		agent, model := start(ctx, "intervalSeconds: 0, maxIterRuntimeSeconds: 2", park.Forever())

		// No reply is ever released, so only the limit can lead to a second request.
		Eventually(ctx, model.Count).Should(BeNumerically(">=", 2))
		events := must(agent.Events(ctx, ""))
		Expect(gateway.Contents(events, "user_message")[:2]).To(HaveExactElements(goal, Not(BeEmpty())))
		Expect(gateway.Contents(events, "agent_response")).To(BeEmpty())
	})

	It("does not keep a deleted Agent's pod until its grace period ends", func(ctx SpecContext) {
		app, model := prepare(ctx, "maxIterRuntimeSeconds: 0", park)
		grace := int(2 * suite.Limits().React.Seconds())
		app.Edit("starter", "spec: {podSpec: {terminationGracePeriodSeconds: %d, containers: [{name: agent}]}}", grace).Deploy(ctx)
		Eventually(ctx, model.Count).Should(Equal(1))

		pods := app.Get("starter").PodStates
		app.Delete(ctx, "starter")
		Eventually(ctx, pods).WithTimeout(suite.Limits().Ready).ShouldNot(ContainElement("ready"))
		Eventually(ctx, pods).Should(BeEmpty(), "the agent's pods, after half of their grace period")
	})
})
