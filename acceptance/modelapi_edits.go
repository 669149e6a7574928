package acceptance

import (
	"context"
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("As a ModelAPI is edited, the operator", ofOperator, oneSetup, Label("core", "model-api"), early, func() {
	const base, key = "os.environ/PROXY_API_BASE", "os.environ/PROXY_API_KEY"
	var app *suite.App
	var model cluster.Ref

	BeforeAll(func() {
		app = suite.Load("operator/defaults.yaml").Park()
		model = app.Get("model")
	})
	config := func(ctx context.Context) (json.RawMessage, error) { return configOf(ctx, model) }
	// These keep nothing of what an earlier spec has set.
	proxy := func(ctx SpecContext, fields string, args ...any) {
		GinkgoHelper()
		app.Edit("model", "spec: {proxyConfig: null, hostedConfig: null}")
		edit(ctx, app, "model", "mode: Proxy, proxyConfig: {"+fields+"}", args...)
	}
	host := func(ctx SpecContext, name string) {
		GinkgoHelper()
		edit(ctx, app, "model", "mode: Hosted, proxyConfig: null, hostedConfig: {model: %s}", name)
	}

	It("gives each model the provider, the address and the key", func(ctx SpecContext) {
		proxy(ctx, `provider: relay, models: [plain, maker/large, "*"], apiBase: "https://models.invalid", apiKey: {value: test-key-unused}`)
		Eventually(ctx, config).Should(HaveShape(`{model_list: [
			{model_name: plain, litellm_params: {model: relay/plain, api_base: %[1]s, api_key: %[2]s}},
			{model_name: maker/large, litellm_params: {model: relay/maker/large, api_base: %[1]s, api_key: %[2]s}},
			{model_name: "*", litellm_params: {model: relay/*, api_base: %[1]s, api_key: %[2]s}}]}`, base, key))
	})

	It("gives LiteLLM an address with no key", func(ctx SpecContext) {
		proxy(ctx, `models: [keyless], apiBase: "https://open.invalid"`)
		Eventually(ctx, config).
			Should(HaveShape(`{model_list: [{model_name: keyless, litellm_params: {api_base: %s, api_key: <absent>}}]}`, base))
		Eventually(ctx, model.Env).Should(HaveShape(`{PROXY_API_BASE: "https://open.invalid", PROXY_API_KEY: <absent>}`))
	})

	DescribeTable("gives LiteLLM a key, by reference and with no address, from",
		func(ctx SpecContext, source string) {
			proxy(ctx, `models: [%[1]s], apiKey: {valueFrom: {%[1]s: {name: keys, key: mine}}}`, source)
			Eventually(ctx, model.Container).
				Should(haveVariable(`{name: PROXY_API_KEY, value: <absent>, valueFrom: {%s: {name: "~keys-.+", key: mine}}}`, source))
			Eventually(ctx, config).
				Should(HaveShape(`{model_list: [{model_name: %s, litellm_params: {api_base: <absent>, api_key: %s}}]}`, source, key))
		},
		Entry("a Secret", "secretKeyRef"), Entry("a ConfigMap", "configMapKeyRef"),
	)

	It("takes configYaml whole, with the address and the key, follows its edits, and writes its own once it is gone", func(ctx SpecContext) {
		for _, retries := range []int{3, 4} {
			text := fmt.Sprintf("{model_list: [{model_name: own, litellm_params: {model: a/b}}], router_settings: {num_retries: %d}}", retries)
			proxy(ctx, `models: [own], apiBase: "https://own.invalid", apiKey: {value: test-key-own}, configYaml: {fromString: %q}`, text)
			Eventually(ctx, config).Should(MatchYAML(text))
		}
		Eventually(ctx, model.Env).Should(HaveShape(`{PROXY_API_BASE: "https://own.invalid", PROXY_API_KEY: test-key-own}`))

		proxy(ctx, "models: [own]")
		Eventually(ctx, config).Should(HaveShape(`{model_list: [{litellm_params: {model: own}}], router_settings: <absent>}`))
	})

	It("keeps the last good configuration while any model of configYaml is not listed, and goes on once it is", func(ctx SpecContext) {
		const text = "model_list: [{model_name: maker/one}, {model_name: maker-two/stray}]"
		proxy(ctx, "models: [good]")
		Eventually(ctx, config).Should(HaveShape(`{model_list: [{model_name: good}]}`))

		proxy(ctx, "models: [maker/*], configYaml: {fromString: %q}", text)
		Eventually(ctx, model.State).Should(beHeld("Failed", "maker-two/stray"))
		Expect(config(ctx)).To(HaveShape(`{model_list: [{model_name: good}]}`))

		proxy(ctx, "models: [maker/*, maker-two/stray], configYaml: {fromString: %q}", text)
		Eventually(ctx, model.State).Should(beHeld("Pending"))
		Eventually(ctx, config).Should(MatchYAML(text))
	})

	It("pulls the model that it now hosts", func(ctx SpecContext) {
		for _, name := range []string{"first", "second"} {
			host(ctx, name)
			Eventually(ctx, model.PodSpec).Should(HaveShape(`{initContainers: [{args: [%s]}]}`, "~.*pull .?"+name+".*"))
		}
	})

	// An Agent that has Failed so has no child, and no retry. Only the operator's watch on ModelAPIs can bring it back.
	It("fails, starts and redirects an Agent that nobody edits", func(ctx SpecContext) {
		proxy(ctx, "models: [maker/*]")
		Eventually(ctx, config).Should(HaveShape(`{model_list: [{model_name: maker/*}]}`))
		agent := edit(ctx, app, "agent", "model: maker-two/large")
		Eventually(ctx, agent.State).Should(beHeld("Failed", "maker-two/large"))
		Consistently(ctx, agent.Children).Should(BeEmpty())

		By("offering its model")
		proxy(ctx, "models: [maker/*, maker-two/large]")
		Eventually(ctx, agent.State).Should(beHeld("Pending"))
		Eventually(ctx, agent.Env).Should(HaveKeyWithValue("MODEL_API_URL", leadTo(ctx, model)))

		By("hosting its model, on another port")
		host(ctx, "maker-two/large")
		Eventually(ctx, model.State).Should(HaveField("Status.Endpoint", HaveSuffix(":11434")))
		Eventually(ctx, agent.Env).Should(HaveKeyWithValue("MODEL_API_URL", leadTo(ctx, model)))

		By("hosting another model")
		host(ctx, "tiny")
		Eventually(ctx, agent.State).Should(beHeld("Failed", "maker-two/large"))
	})
})
