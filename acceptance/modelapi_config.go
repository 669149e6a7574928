package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A Proxy ModelAPI's configuration", oneSetup, Label("core", "model-api"), earliest, func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) { app = suite.Deploy(ctx, "modelapi/variants.yaml") })

	It("needs no apiBase to serve LiteLLM's mock_response", func(ctx SpecContext) {
		text := suite.Unique("mocked")
		Expect(app.Model("minimal").Chat(ctx, "gpt-4o-mini", "Hello", gateway.WithField("mock_response", text))).To(HaveText(text))
	})

	DescribeTable("decides which model the backend is asked for",
		func(ctx SpecContext, name, asked, received string) {
			prompt := suite.Unique("Hello")
			backend := suite.Script(ctx, prompt, script.Say("Hello."))

			Expect(app.Model(name).Chat(ctx, asked, prompt)).To(HaveText("Hello."))
			Expect(backend.Requests(ctx)).To(HaveExactElements(HaveField("Model", received)))
		},
		Entry("by a provider wildcard", "wildcard", "openai/any-model", "any-model"),
		Entry("by an alias in configYaml", "custom", "alias", "behind-the-alias"),
		Entry("by a variable in container.env", "custom", "from-env", "chosen-by-env"),
	)
})

var _ = DescribeTable("An edit to a running ModelAPI reaches its model list", ofOperator, unconfirmed, Label("core", "model-api"), earliest,
	func(ctx SpecContext, before, after string) {
		app := suite.Load("trio.yaml").Edit("model", "spec: {proxyConfig: %s}", before).Deploy(ctx, "model")
		Expect(app.Model("model").Models(ctx)).To(ConsistOf("one"))

		app.Update(ctx, "model", "spec: {proxyConfig: %s}", after)
		Expect(app.Model("model").Models(ctx)).To(ConsistOf("one", "two"))
	},
	Entry("through models", "{models: [one]}", "{models: [one, two]}"),
	Entry("through configYaml",
		`{models: [one, two], configYaml: {fromString: "model_list: [{model_name: one, litellm_params: {model: openai/one}}]"}}`,
		`{configYaml: {fromString: "model_list: [{model_name: one, litellm_params: {model: openai/one}},
				{model_name: two, litellm_params: {model: openai/two}}]"}}`),
)
