package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The operator", ofOperator, Label("core", "operator"), func() {
	var app *suite.App

	BeforeEach(func() { app = suite.Load("trio.yaml").Park() })

	DescribeTable("reports Pending, and never Ready, without a ready replica", func(ctx SpecContext, name string) {
		ref := suite.Load("separate.yaml").Park().Apply(ctx, name).Get(name)
		Eventually(ctx, ref.State).Should(beHeld("Pending"))
		Consistently(ctx, ref.State).Should(beHeld("Pending"))
	}, forEachKind())

	DescribeTable("makes no Deployment for an Agent that is Waiting for a missing", unconfirmed,
		func(ctx SpecContext, missing, present string) {
			app.Apply(ctx, present, "agent")
			Eventually(ctx, app.Get("agent").State).Should(HaveField("Status.Message", ContainSubstring(app.Name(missing))))
			Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
			Expect(app.Get("agent").State(ctx)).To(beHeld("Waiting", app.Name(missing)))
		},
		Entry("ModelAPI", "model", "tools"),
		Entry("MCPServer", "tools", "model"),
	)

	It("makes no Deployment for an Agent that is Waiting while its ModelAPI is not ready", func(ctx SpecContext) {
		app.Edit("agent", "spec: {waitForDependencies: null}").Apply(ctx)
		Eventually(ctx, app.Get("agent").State).Should(beHeld("Waiting", "ModelAPI"))
		Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
	})

	It("makes no Deployment for an Agent that is Waiting while its MCPServer is not ready", func(ctx SpecContext) {
		suite.Shared(ctx, "shared-hollow-model")
		app.Edit("agent", "spec: {waitForDependencies: null, modelAPI: shared-hollow-model, model: scripted}").Apply(ctx, "tools", "agent")
		Eventually(ctx, app.Get("agent").State).Should(beHeld("Waiting", app.Name("tools")))
		Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
	})

	Describe("checks an Agent's model", func() {
		offer := func(ctx SpecContext, models, model string) cluster.Ref {
			GinkgoHelper()
			app.Edit("model", "spec: {proxyConfig: {models: %s}}", models).Edit("agent", "spec: {model: %s, mcpServers: null}", model)
			return app.Apply(ctx, "model", "agent").Get("agent")
		}

		DescribeTable("and fails one that its ModelAPI does not offer:",
			func(ctx SpecContext, pattern, model string) {
				agent := offer(ctx, "["+pattern+"]", model)
				Eventually(ctx, agent.State).Should(beHeld("Failed", model))
				Consistently(ctx, agent.Children).Should(BeEmpty())
			},
			Entry("a longer name", "gpt-4", "gpt-4o"),
			Entry("another provider's", "openai/*", "mistral/large"),
		)

		It("and accepts one that a provider wildcard covers", func(ctx SpecContext) {
			Eventually(ctx, offer(ctx, "[openai/*]", "openai/gpt-4o").State).Should(beHeld("Pending"))
		})
	})

	DescribeTable("reports Failed, and makes no Deployment, for",
		func(ctx SpecContext, name, patch, cause string) {
			ref := app.Edit(name, patch).Apply(ctx, name).Get(name)
			Eventually(ctx, ref.State).Should(beHeld("Failed", cause))
			Consistently(ctx, ref.Children).Should(BeEmpty())
		},
		Entry("an unknown MCP runtime", "tools", "spec: {runtime: cobol}", "cobol"),
		Entry("a custom MCP runtime without an image", "tools", "spec: {runtime: custom}", "image"),
		Entry("a configYaml with a model that is not in models",
			"model", `spec: {proxyConfig: {configYaml: {fromString: "model_list: [{model_name: stray}]"}}}`, "stray"),
	)
})
