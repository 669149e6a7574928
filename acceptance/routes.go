package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent's route", ofOperator, Label("core", "routes"), func() {
	It("leads to its own agent, even when one name starts with another", func(ctx SpecContext) {
		app := suite.Load("agent/neighbours.yaml").Park("model")
		app.Rename("north-east", app.Name("north")+"-east")
		app.Apply(ctx)

		for _, name := range []string{"north", "north-east"} {
			agent := app.Get(name)
			suite.WhileStarting(ctx, agent, agent.State).Should(BeReady())
			Eventually(ctx, app.Agent(name).Health).WithTimeout(suite.Limits().Route).Should(HaveField("Name", app.Name(name)))
		}
	})

	It("does not exist with expose: false, nor do a Service and an endpoint", func(ctx SpecContext) {
		app := suite.Load("separate.yaml").Park().Edit("agent", "spec: {agentNetwork: {expose: false}}").Apply(ctx, "agent")
		agent := app.Get("agent")

		Eventually(ctx, agent.State).Should(beHeld("Pending"))
		Consistently(ctx, agent.Children).Should(ConsistOf("Deployment"))
		Expect(must(agent.State(ctx)).Status.Endpoint).To(BeEmpty())
		Expect(app.Route("agent").Get(ctx, "/health")).To(Answer(http.StatusNotFound))
	})

	It("goes, with the Service, after an edit to expose: false", unconfirmed, func(ctx SpecContext) {
		app := suite.Load("separate.yaml").Park().Apply(ctx, "agent")
		Eventually(ctx, app.Get("agent").Children).Should(ConsistOf("Deployment", "Service", "HTTPRoute"))

		app.Edit("agent", "spec: {agentNetwork: {expose: false}}").Apply(ctx, "agent")
		Eventually(ctx, app.Get("agent").Children).Should(ConsistOf("Deployment"))
	})
})

var _ = Describe("A route timeout", ofOperator, Label("core", "routes"), func() {
	DescribeTable("is set on an accepted route", func(ctx SpecContext, name string) {
		ref := suite.Load("separate.yaml").Park().Edit(name, "spec: {gatewayRoute: {timeout: 1m7s}}").Apply(ctx, name).Get(name)

		Eventually(ctx, ref.HTTPRoute).WithTimeout(suite.Limits().Route).Should(BeAccepted())
		Expect(ref.RouteTimeout(ctx)).To(Equal("1m7s"))
	}, forEachKind())

	It("has a default, and is left out for 0s", func(ctx SpecContext) {
		app := suite.Load("separate.yaml").Park().Edit("agent", "spec: {gatewayRoute: {timeout: 0s}}").Apply(ctx, "tools", "agent")

		Eventually(ctx, app.Get("agent").RouteTimeout).Should(BeEmpty())
		// The default itself is a value of the chart.
		Eventually(ctx, app.Get("tools").RouteTimeout).Should(MatchRegexp(`^[1-9]`))
	})

	It("ends a request that takes longer", suite.Needs(capability.RouteTimeouts), func(ctx SpecContext) {
		agent := load("agent/fresh.yaml").Edit("agent", "spec: {gatewayRoute: {timeout: 5s}}").Deploy(ctx).Agent("agent")
		prompt := suite.Unique("Wait")
		model := suite.Script(ctx, prompt, script.Say("Never sent.").Held())

		_, err := agent.Chat(ctx, prompt)
		Expect(gateway.StatusOf(err)).To(Equal(http.StatusGatewayTimeout))
		Expect(model.Count(ctx)).To(Equal(1))
	})
})
