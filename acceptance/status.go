package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The operator", ofOperator, Label("core", "operator"), func() {
	var app *suite.App

	BeforeEach(func() { app = suite.Load("trio.yaml").Park() })

	DescribeTable("reports Pending, and never Ready, without a ready replica", func(ctx SpecContext, name string) {
		ref := suite.Load("separate.yaml").Park().Apply(ctx, name).Get(name)
		Eventually(ctx, ref.State).Should(HaveField("Status.Message", HavePrefix("Deployment ready replicas")))
		Consistently(ctx, ref.State).Should(BePending())
	}, forEachKind())

	DescribeTable("makes no Deployment for an Agent that is Waiting for a missing",
		func(ctx SpecContext, kind, missing, present string) {
			app.Apply(ctx, present, "agent")
			Eventually(ctx, app.Get("agent").State).Should(HaveField("Status.Message", ContainSubstring(app.Name(missing))))
			Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
			Expect(app.Get("agent").State(ctx)).To(BeUnready("Waiting", "%s %s not found", kind, app.Name(missing)))
		},
		Entry("ModelAPI", "ModelAPI", "model", "tools"),
		Entry("MCPServer", "MCPServer", "tools", "model"),
	)

	It("makes no Deployment for an Agent that is Waiting while its ModelAPI is not ready", func(ctx SpecContext) {
		app.Edit("agent", "spec: {waitForDependencies: null}").Apply(ctx)
		Eventually(ctx, app.Get("agent").State).Should(BeUnready("Waiting", "ModelAPI is not ready"))
		Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
	})

	It("makes no Deployment for an Agent that is Waiting while its MCPServer is not ready", func(ctx SpecContext) {
		suite.Shared(ctx, "shared-model")
		app.Edit("agent", "spec: {waitForDependencies: null, modelAPI: shared-model, model: scripted}").Apply(ctx, "tools", "agent")
		Eventually(ctx, app.Get("agent").State).Should(BeUnready("Waiting", "MCPServer %s is not ready", app.Name("tools")))
		Consistently(ctx, app.Get("agent").Children).Should(BeEmpty())
	})

	Describe("checks an Agent's model", func() {
		offer := func(ctx SpecContext, models, model string) cluster.Ref {
			app.Edit("model", "spec: {proxyConfig: {models: %s}}", models).Edit("agent", "spec: {model: %s, mcpServers: null}", model)
			return app.Apply(ctx, "model", "agent").Get("agent")
		}

		DescribeTable("and fails one that its ModelAPI does not offer:",
			func(ctx SpecContext, pattern, model string) {
				agent := offer(ctx, "["+pattern+"]", model)
				Eventually(ctx, agent.State).Should(HaveField("Status.Message", MatchRegexp("^(model|Deployment) ")))
				Expect(agent.State(ctx)).To(BeUnready("Failed", "model %q not supported by ModelAPI %q (supported: [%s])", model, app.Name("model"), pattern))
				Consistently(ctx, agent.Children).Should(BeEmpty())
			},
			Entry("a longer name", "gpt-4", "gpt-4o"),
			Entry("another provider's", "openai/*", "mistral/large"),
		)

		It("and accepts one that a provider wildcard covers", func(ctx SpecContext) {
			Eventually(ctx, offer(ctx, "[openai/*]", "openai/gpt-4o").State).Should(BePending())
		})
	})

	DescribeTable("reports Failed, and makes no Deployment, for",
		func(ctx SpecContext, name, patch, message string) {
			ref := app.Edit(name, patch).Apply(ctx, name).Get(name)
			Eventually(ctx, ref.State).Should(BeUnready("Failed", "%s", message))
			Consistently(ctx, ref.Children).Should(BeEmpty())
		},
		Entry("an unknown MCP runtime", "tools", "spec: {runtime: cobol}",
			"Failed to construct Deployment: unknown runtime: cobol (not found in registry)"),
		Entry("a custom MCP runtime without an image", "tools", "spec: {runtime: custom}",
			"Failed to construct Deployment: custom runtime requires container.image to be set"),
		Entry("a configYaml with a model that is not in models", "model", `spec: {proxyConfig: {configYaml: {fromString: "model_list: [{model_name: stray}]"}}}`,
			`model_name "stray" in configYaml not found in models list [one]`),
	)
})
