package acceptance

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("After an edit, the operator", ofOperator, oneSetup, Label("core", "operator"), early, func() {
	var app *suite.App

	BeforeAll(func(ctx SpecContext) {
		app = suite.Load("operator/edited.yaml").Park().Apply(ctx)
		for _, name := range []string{"model", "tools", "more-tools", "peer", "agent"} {
			Eventually(ctx, app.Get(name).State).Should(HaveField("Status.Endpoint", Not(BeEmpty())))
		}
	})

	DescribeTable("sets, lifts and restores the route's timeout, and replaces no pod,", Label("routes"), func(ctx SpecContext, name string) {
		ref := app.Get(name)
		Eventually(ctx, ref.RouteTimeout).ShouldNot(BeEmpty())
		usual, before := must(ref.RouteTimeout(ctx)), must(ref.Deployment(ctx))

		edit(ctx, app, name, "gatewayRoute: {timeout: 41s}")
		Eventually(ctx, ref.RouteTimeout).Should(Equal("41s"))
		edit(ctx, app, name, "gatewayRoute: {timeout: 0s}")
		Eventually(ctx, ref.RouteTimeout).Should(BeEmpty())
		edit(ctx, app, name, "gatewayRoute: null")
		Eventually(ctx, ref.RouteTimeout).Should(Equal(usual))
		Expect(ref.Deployment(ctx)).To(BeSameGenerationAs(before))
	}, forEachKind())

	DescribeTable("takes from the pod a variable that container.env no longer has,", func(ctx SpecContext, name string) {
		ref := edit(ctx, app, name, "container: {env: [{name: PASSING, value: here}]}")
		Eventually(ctx, ref.Env).Should(HaveKeyWithValue("PASSING", "here"))
		edit(ctx, app, name, "container: null")
		Eventually(ctx, ref.Env).ShouldNot(HaveKey("PASSING"))
	}, forEachKind())

	DescribeTable("keeps telemetry off where only its endpoint is given,",
		func(ctx SpecContext, name, fields string) {
			const marker = ", container: {env: [{name: ARRIVED, value: here}]}"
			ref := edit(ctx, app, name, fields+marker, `{endpoint: "http://collector.invalid:4317"}`)
			Eventually(ctx, ref.Env).Should(HaveKey("ARRIVED"))
			Expect(ref.Env(ctx)).To(HaveShape(`{OTEL_EXPORTER_OTLP_ENDPOINT: <absent>, OTEL_EXPORTER: <absent>}`))
			if ref.Kind == cluster.ModelAPI {
				Expect(configOf(ctx, ref)).To(HaveShape(`{litellm_settings: {success_callback: <absent>, failure_callback: <absent>}}`))
			}
		},
		Entry("for a ModelAPI", "model", "telemetry: %s"), Entry("for an MCPServer", "tools", "telemetry: %s"),
		Entry("for an Agent", "agent", "config: {telemetry: %s}"),
	)

	It("lets an Agent's container.env win over its config", func(ctx SpecContext) {
		agent := edit(ctx, app, "agent", "config: {instructions: Lose.}, container: {env: [{name: AGENT_INSTRUCTIONS, value: Win.}]}")
		Eventually(ctx, agent.Env).Should(HaveKeyWithValue("AGENT_INSTRUCTIONS", "Win."))
	})

	It("gives an Agent the address of each MCPServer that it names, and of no other", func(ctx SpecContext) {
		tools, more := app.Get("tools"), app.Get("more-tools")
		agent := edit(ctx, app, "agent", "mcpServers: [tools, more-tools]")
		Eventually(ctx, agent.Env).Should(And(
			HaveKeyWithValue("MCP_SERVERS", listing(tools.Name, more.Name)),
			HaveKeyWithValue("MCP_SERVER_"+tools.Name+"_URL", leadTo(ctx, tools)),
			HaveKeyWithValue("MCP_SERVER_"+more.Name+"_URL", leadTo(ctx, more)),
		))

		edit(ctx, app, "agent", "mcpServers: [more-tools]")
		Eventually(ctx, agent.Env).Should(And(HaveKeyWithValue("MCP_SERVERS", more.Name), Not(HaveKey("MCP_SERVER_"+tools.Name+"_URL"))))
	})

	It("gives an Agent the peers in its access list, less a hidden and a missing one, and takes them back", func(ctx SpecContext) {
		peer := app.Get("peer")
		card := "PEER_AGENT_" + strings.ToUpper(strings.ReplaceAll(peer.Name, "-", "_")) + "_CARD_URL"
		agent := edit(ctx, app, "agent", "agentNetwork: {access: [missing, hidden, peer]}")
		Eventually(ctx, agent.Env).Should(And(HaveKeyWithValue("PEER_AGENTS", peer.Name), HaveKeyWithValue(card, leadTo(ctx, peer))))
		Expect(peer.Env(ctx)).NotTo(HaveKey("PEER_AGENTS"), "the variables of the peer, which has no access list")

		edit(ctx, app, "agent", "agentNetwork: {access: []}")
		Eventually(ctx, agent.Env).Should(HaveShape(`{PEER_AGENTS: <absent>, %s: <absent>}`, card))
	})

	It("moves an Agent to another ModelAPI, and says so in its status", func(ctx SpecContext) {
		agent := edit(ctx, app, "agent", "modelAPI: model, model: one")
		Eventually(ctx, agent.Env).
			Should(And(HaveKeyWithValue("MODEL_API_URL", leadTo(ctx, app.Get("model"))), HaveKeyWithValue("MODEL_NAME", "one")))
		Eventually(ctx, agent.State).Should(HaveField("Status.LinkedResources", HaveKeyWithValue("modelapi", app.Name("model"))))
	})

	DescribeTable("moves an MCPServer to a runtime that listens on its port:",
		func(ctx SpecContext, runtime string, flags []string) {
			server := edit(ctx, app, "more-tools", "runtime: %s", runtime)
			Eventually(ctx, server.Container).Should(HaveField("Image", ContainSubstring(runtime)))
			container := must(server.Container(ctx))
			Expect(strings.Join(slices.Concat(container.Command, container.Args), " ")).To(naming(flags...))
		},
		Entry("kubernetes", "kubernetes", []string{"--port 8000"}),
		Entry("slack", "slack", []string{"--transport http", "--port 8000"}),
	)
})

var _ = Describe("An edit that mends a resource", ofOperator, Label("core", "operator"), func() {
	It("gives a hidden Agent a Service, a route and an endpoint", Label("routes"), func(ctx SpecContext) {
		app := suite.Load("operator/edited.yaml").Park().Apply(ctx, "hidden")
		Eventually(ctx, app.Get("hidden").Children).Should(ConsistOf("Deployment"))

		agent := edit(ctx, app, "hidden", "agentNetwork: {expose: true}")
		Eventually(ctx, withChildren(ctx, agent).State).Should(HaveField("Status.Endpoint", ContainSubstring(agent.ChildName())))
	})

	It("starts an MCPServer that had Failed for its runtime", func(ctx SpecContext) {
		app := suite.Load("separate.yaml").Park()
		server := edit(ctx, app, "tools", "runtime: cobol")
		Eventually(ctx, server.State).Should(beHeld("Failed", "cobol"))

		edit(ctx, app, "tools", "runtime: python-string")
		Eventually(ctx, server.State).Should(And(beHeld("Pending"), HaveField("Status.Message", Not(ContainSubstring("cobol")))))
		Expect(server.Children(ctx)).To(ContainElement("Deployment"))
	})
})

// listing matches these names, in any order, with commas between them.
func listing(names ...string) OmegaMatcher {
	return WithTransform(func(text string) []string { return strings.Split(text, ",") }, ConsistOf(names))
}
