package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("For a ModelAPI, the operator", ofOperator, Label("core", "model-api"), func() {
	var app *suite.App

	BeforeEach(func() { app = suite.Load("trio.yaml").Park() })
	config := func(ctx context.Context) (json.RawMessage, error) { return configOf(ctx, app.Get("model")) }

	It("writes LiteLLM's configuration, and rewrites it after an edit", func(ctx SpecContext) {
		app.Apply(ctx, "model")
		Eventually(ctx, config).Should(HaveShape(`{litellm_settings: {drop_params: true},
			model_list: [{model_name: one, litellm_params: {model: openai/one, api_base: <absent>, api_key: <absent>}}]}`))

		app.Edit("model", `spec: {proxyConfig: {provider: null, models: [a/b, c], apiBase: "https://models.invalid",
			apiKey: {value: test-key-unused}}}`).Apply(ctx, "model")
		Eventually(ctx, config).Should(HaveShape(`{model_list: [
			{model_name: a/b, litellm_params: {model: a/b, api_base: os.environ/PROXY_API_BASE, api_key: os.environ/PROXY_API_KEY}},
			{model_name: c}]}`))
		Eventually(ctx, app.Get("model").Env).Should(HaveShape(`{PROXY_API_BASE: "https://models.invalid", PROXY_API_KEY: test-key-unused}`))
	})

	It("moves the Service, the route and the endpoint from Proxy to Hosted, and back", func(ctx SpecContext) {
		model := app.Get("model")
		for _, step := range []struct {
			spec, image string
			port        int
		}{
			{"mode: Proxy", "litellm", 8000},
			{"mode: Hosted, hostedConfig: {model: tiny}", "ollama", 11434},
			{"mode: Proxy, hostedConfig: null", "litellm", 8000},
		} {
			app.Edit("model", "spec: {%s}", step.spec).Apply(ctx, "model")
			Eventually(ctx, model.State).Should(HaveField("Status.Endpoint", HaveSuffix(fmt.Sprint(":", step.port))))
			Eventually(ctx, model.Container).Should(HaveField("Image", ContainSubstring(step.image)))
			Eventually(ctx, model.Service).Should(HaveShape(`{spec: {ports: [{port: %[1]s, targetPort: %[1]s}]}}`, step.port))
			Eventually(ctx, model.HTTPRoute).Should(HaveShape(`{spec: {rules: [{backendRefs: [{port: %s}]}]}}`, step.port))
		}
	})

	DescribeTable("lets an Agent name",
		func(ctx SpecContext, spec, name string) {
			app.Edit("model", "spec: {%s}", spec).Edit("agent", "spec: {model: %s}", name).Apply(ctx)
			Eventually(ctx, app.Get("agent").Env).Should(HaveKeyWithValue("MODEL_NAME", name))
		},
		Entry(`any model, with models: ["*"]`, `proxyConfig: {models: ["*"]}`, "anything/at-all"),
		Entry("the model that it hosts", "mode: Hosted, hostedConfig: {model: tiny}", "tiny"),
	)

	DescribeTable("takes a configYaml whose model is covered by",
		func(ctx SpecContext, pattern string) {
			app.Edit("model", `spec: {proxyConfig: {models: [%q], configYaml: {fromString: "model_list: [{model_name: openai/any}]"}}}`, pattern).
				Apply(ctx, "model")
			Eventually(ctx, config).Should(HaveShape(`{model_list: [{model_name: openai/any}], litellm_settings: <absent>}`))
		},
		Entry("a provider's wildcard", "openai/*"), Entry("the wildcard for all", "*"),
	)

	It("fails a configYaml that is no YAML", func(ctx SpecContext) {
		app.Edit("model", `spec: {proxyConfig: {configYaml: {fromString: "model_list: ["}}}`).Apply(ctx, "model")
		Eventually(ctx, app.Get("model").State).
			Should(And(HaveField("Status.Phase", "Failed"), HaveField("Status.Message", MatchRegexp("(?i)yaml"))))
	})

	It("waits for a key that comes late, serves any model with it, and rolls out when it comes from elsewhere",
		earliest, func(ctx SpecContext) {
			app = suite.Load("modelapi/keys.yaml").Apply(ctx, "keyed")
			Eventually(ctx, app.Get("keyed").PodStates).Should(HaveExactElements("not ready"))
			prompt := suite.Unique("Who")
			backend := suite.Script(ctx, prompt, script.Say("Served."))

			app.Apply(ctx, "late-key", "other-key").Await(ctx, "keyed")
			_, err := app.Model("keyed").Chat(ctx, "first", prompt)
			Expect(gateway.StatusOf(err)).To(Equal(http.StatusForbidden), "the status for tenant B's key")

			app.Update(ctx, "keyed", "spec: {proxyConfig: {apiKey: {valueFrom: {secretKeyRef: {name: other-key}}}}}")
			Expect(app.Model("keyed").Chat(ctx, "second", prompt)).To(HaveText("Served."))
			Expect(backend.Requests(ctx)).To(ContainElement(And(HaveField("Model", "second"), HaveField("Tenant", recorder.Tenant))))
		})
})

var _ = DescribeTable("A ModelAPI shows its caller a stream that broke off", oneSetup, Label("core", "model-api"),
	func(ctx SpecContext, how script.Break) {
		prompt := suite.Unique("Total")
		model := suite.Common(ctx, "common-model").Model("common-model")
		total := script.Say("The total is 12")
		backend := suite.Script(ctx, prompt, total, total.BrokenOff(how).Forever())
		Expect(model.Stream(ctx, "scripted", prompt)).To(HaveField("Finish", "stop"))

		stream, err := model.Stream(ctx, "scripted", prompt)
		Expect(backend.Count(ctx)).To(BeNumerically(">", 1), "the backend's requests, after the proxy's answer: %v", err)
		if err == nil {
			Expect(stream.Finish).NotTo(Equal("stop"), "how the broken stream ended, with no error")
		}
	},
	Entry("with an error", script.WithError), Entry("short of its length", script.ShortOfLength),
	Entry("with a closed connection", script.ByClosing),
)

var _ = Describe("A rollout under traffic", ofOperator, Label("core", "routes"), early, func() {
	It("keeps a ready pod throughout, and every answer comes from the old or the new one", func(ctx SpecContext) {
		app := load("agent/mocked.yaml").Mock("mocked", script.Say("Old.")).Deploy(ctx)
		agent, ref := app.Agent("mocked"), app.Get("mocked")
		app.Mock("mocked", script.Say("New.")).Apply(ctx)

		// KAOS's pods have no pause before they stop, so a gateway may fail a request as the old one goes. That is not judged.
		var texts []string
		Eventually(ctx, func(ctx context.Context) ([]string, error) {
			if reply, err := agent.Chat(ctx, "Hello"); err == nil {
				texts = append(texts, reply.Text)
			}
			if state := must(ref.State(ctx)); !state.Status.Ready {
				return nil, StopTrying(state.GomegaString())
			}
			return texts, nil
		}).WithTimeout(suite.Limits().Ready).Should(ContainElement("New."))
		Expect(texts).To(HaveEach(BeElementOf("Old.", "New.")))
	})
})
