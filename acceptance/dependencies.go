package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent and its dependencies", ofOperator, Label("core", "operator"), early, func() {
	It("converge when the Agent is created first", func(ctx SpecContext) {
		app := suite.Load("trio.yaml").Edit("agent", "spec: {waitForDependencies: null}").Hollow("model").
			Mock("agent", script.Call("version", nil), script.Say("Done."))
		agent := app.Apply(ctx, "agent").Get("agent")
		Eventually(ctx, agent.State).Should(HaveField("Status.Message", ContainSubstring(app.Name("model"))))

		app.Deploy(ctx, "tools", "model")
		suite.WhileStarting(ctx, agent, agent.State).Should(BeReady())
		app.Await(ctx)
		Expect(app.Agent("agent").Chat(ctx, "Which version?")).To(HaveText("Done."))
		Expect(app.Agent("agent").Events(ctx, "")).To(ContainElement(gateway.ToolResult("version", "first")))
	})

	It("need not be ready together when waitForDependencies is false", func(ctx SpecContext) {
		app := suite.Load("trio.yaml").Park("model", "tools").Apply(ctx)
		agent := app.Get("agent")

		suite.WhileStarting(ctx, agent, agent.State).Should(BeReady())
		Expect(app.Get("model").State(ctx)).To(beHeld("Pending"))
		Expect(app.Get("tools").State(ctx)).To(beHeld("Pending"))
	})

	DescribeTable("are no longer ready after the loss of the", unconfirmed,
		func(ctx SpecContext, lost string) {
			app := suite.Load("trio.yaml").Park("model", "tools").Hollow("agent").Deploy(ctx)

			app.Delete(ctx, lost)
			Eventually(ctx, app.Get("agent").State).Should(HaveField("Status.Message", ContainSubstring(app.Name(lost))))
			Expect(app.Get("agent").State(ctx)).To(HaveField("Status.Ready", BeFalse()), "status.ready without its dependency")
		},
		Entry("ModelAPI", "model"),
		Entry("MCPServer", "tools"),
	)
})
