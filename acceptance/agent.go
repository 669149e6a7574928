package acceptance

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A running Agent", Label("core", "agent"), func() {
	It("is Ready, with its endpoint and its ModelAPI in its status", ofOperator, Label("smoke"), func(ctx SpecContext) {
		app := suite.Common(ctx, "common-agent")
		ref := app.Get("common-agent")
		Expect(ref.State(ctx)).To(And(
			beServedAt(ref, "agent"), HaveField("Status.LinkedResources", HaveKeyWithValue("modelapi", app.Name("common-direct-model"))),
		))
	})

	It("reports health and readiness under its own name", Label("smoke"), func(ctx SpecContext) {
		agent := suite.CommonAgent(ctx)
		Expect(agent.Health(ctx)).To(Equal(gateway.Health{Status: "healthy", Name: agent.Name}))
		Expect(agent.Readiness(ctx)).To(Equal(gateway.Health{Status: "ready", Name: agent.Name}))
	})

	It("takes container.env from values, ConfigMaps and Secrets", ofOperator, func(ctx SpecContext) {
		agent := suite.Deploy(ctx, "agent/env.yaml").Agent("configured")
		Expect(agent.Card(ctx)).To(HaveField("Description", "Works in Tromsø, behind door 7391."))
	})
})

var _ = Describe("An edit to a running Agent", ofOperator, Label("core", "agent"), early, func() {
	It("rolls out once, and the model gets the new instructions", func(ctx SpecContext) {
		app := load("agent/fresh.yaml").Edit("agent", "spec: {config: {instructions: Be old.}}").Deploy(ctx)
		prompt := suite.Unique("Hello")
		model := suite.Script(ctx, prompt, script.Say("Before."), script.Say("After."))
		Expect(app.Agent("agent").Chat(ctx, prompt)).To(HaveText("Before."))
		before := must(app.Get("agent").Deployment(ctx))

		app.Update(ctx, "agent", "spec: {config: {instructions: Be new.}}")
		Expect(app.Agent("agent").Chat(ctx, prompt)).To(HaveText("After."))
		requests := must(model.Requests(ctx))
		Expect([][]string{requests[0].Said("system"), requests[1].Said("system")}).To(Equal([][]string{{"Be old."}, {"Be new."}}))
		Consistently(ctx, app.Get("agent").Deployment).Should(HaveField("Generation", before.Generation+1))
	})
})

var _ = Describe("An Agent with three servers and three peers", ofOperator, Label("core", "agent"), func() {
	It("keeps its Deployment unchanged through repeated reconciles", func(ctx SpecContext) {
		app := suite.Load("agent/hub.yaml").Park().Apply(ctx)
		hub := app.Get("hub")
		Eventually(ctx, hub.State).Should(beHeld("Pending"))
		settled := must(hub.Deployment(ctx))

		// A changed route proves each reconcile, and is no reason for a new pod.
		for seconds := 11; seconds <= 16; seconds++ {
			app.Edit("hub", "spec: {gatewayRoute: {timeout: %ds}}", seconds).Apply(ctx, "hub")
			Eventually(ctx, hub.RouteTimeout).Should(Equal(fmt.Sprint(seconds, "s")))
		}
		Consistently(ctx, hub.Deployment).Should(BeSameGenerationAs(settled))
	})
})
