package acceptance

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent's identity", Label("multi-agent", "identity"), needsIdentity, func() {
	var app *suite.App
	var agent gateway.Agent
	deployed := func(name string) func(SpecContext) {
		return func(ctx SpecContext) {
			app = load("agent/variants.yaml").Deploy(ctx, name)
			agent = app.Agent(name)
		}
	}

	Context("by default", oneSetup, func() {
		BeforeAll(deployed("envoy"))

		It("passes the caller's principal, scopes and session to a peer, under its own name", func(ctx SpecContext) {
			caller := agent.As("x-principal", "ada", "x-user-claim-sub", "mallory", "x-aib-scopes", "read write",
				"x-aib-session-id", "outer", "x-session-id", "inner",
				"x-actor", "forged", "x-agent-authorization", "Bearer forged")
			Expect(peerHears(ctx, caller)).To(HaveShape(`{x-principal: ada, x-aib-scopes: read write, x-aib-session-id: outer, x-actor: %s,
				x-user-claim-sub: <absent>}`, identityOf(ctx, app.Get("envoy"))))
			Expect(peerHears(ctx, caller)).NotTo(ContainElement(ContainSubstring("forged")))
		})

		It("sends a peer the token of its own ServiceAccount", ofOperator, unconfirmed, needsToken, func(ctx SpecContext) {
			pod := must(app.Get("envoy").Pods(ctx))[0]
			Expect(pod.Spec.ServiceAccountName).To(ContainSubstring(agent.Name))
			Expect(claimsOf(peerHears(ctx, agent)["x-agent-authorization"])).To(HaveShape(
				`{sub: %s}`, "system:serviceaccount:"+pod.Namespace+":"+pod.Spec.ServiceAccountName))
		})

		It("passes the caller's token on", suite.Needs(capability.CallerToken), func(ctx SpecContext) {
			Expect(peerHears(ctx, agent.As("authorization", "bearer test-token-of-ada"))).
				To(HaveKeyWithValue("authorization", "Bearer test-token-of-ada"))
		})

		It("passes a chat's session on, and keeps nothing of the caller before", func(ctx SpecContext) {
			peerHears(ctx, agent.As("x-principal", "ada", "x-aib-scopes", "read"))
			Expect(peerHears(ctx, agent.As("x-session-id", "inner"))).
				To(HaveShape(`{x-aib-session-id: inner, x-principal: <absent>, x-aib-scopes: <absent>}`))
		})

		// A gateway may replace the id that a caller sends, so this follows the one that arrives.
		It("keeps a request's id over two hops, and gives the next request another", func(ctx SpecContext) {
			site, errand := withPeer(ctx, agent, nil), suite.Unique("Errand")
			suite.Script(ctx, errand, ask("peer", "Second hop"), script.Say("Back."))
			Expect(resultsOf(ctx, agent, ask("peer", "First hop"), ask("again", errand))).To(HaveExactElements("Sunny.", "Back."))

			visits := must(site.Visits(ctx, toPeer))
			id := visits[0].Headers["x-request-id"]
			Expect(id).NotTo(BeEmpty())
			Expect(visits[1].Headers).To(HaveKeyWithValue("x-request-id", id))
			Expect(peerHears(ctx, agent)).NotTo(HaveKeyWithValue("x-request-id", id))
		})
	})

	Context("with a token and a principal of its own", oneSetup, func() {
		BeforeAll(deployed("badged"))

		It("sends them, and a caller's principal wins", func(ctx SpecContext) {
			Expect(peerHears(ctx, agent)).To(HaveShape(`{x-principal: house, x-actor: %s, x-agent-authorization: Bearer test-token-of-the-badge}`,
				identityOf(ctx, app.Get("badged"))))
			Expect(peerHears(ctx, agent.As("x-principal", "ada"))).To(HaveKeyWithValue("x-principal", "ada"))
		})

		It("sends them to its store, where they own what is saved", needsMemory, func(ctx SpecContext) {
			site := withPeer(ctx, agent, recorder.Answers{toWrite: answers(`{}`)})
			resultsOf(ctx, agent, script.Call("save_memory", script.Args{"content": "Green."}))
			visit := `{headers: {x-principal: house, x-actor: %[1]s}, body: {attribution: {principal: house, agent_client_id: %[1]s}}}`
			Expect(site.Visits(ctx, toWrite)).To(HaveShape("["+visit+","+visit+"]", identityOf(ctx, app.Get("badged"))))
			Expect(must(site.Visits(ctx, toRecall))[0]).To(HaveShape(`{body: {scope: {level: session}, short_term_token_budget: <absent>}}`))
			Expect(agent.Get(ctx, "/tools")).To(HaveField("Body", Not(ContainSubstring("search_memory"))))
		})

		It("logs at DEBUG", Label("telemetry"), func(ctx SpecContext) {
			Expect(app.Get("badged").Log(ctx)).To(MatchRegexp(`(?i)\bdebug\b`))
		})

		It("keeps the token out of its log", Label("telemetry"), func(ctx SpecContext) {
			Expect(strings.Count(must(app.Get("badged").Log(ctx)), "test-token-of-the-badge")).To(BeZero(), "how often the log has the token")
		})
	})

	Context("where a principal is required", oneSetup, func() {
		BeforeAll(deployed("guarded"))

		It("prefers the gateway's claim to the caller's header", func(ctx SpecContext) {
			Expect(peerHears(ctx, agent.As("x-principal", "mallory", "x-user-claim-sub", "ada"))).To(HaveShape(
				`{x-principal: ada, x-actor: %s, x-agent-authorization: Bearer test-token-of-the-guard}`, identityOf(ctx, app.Get("guarded"))))
			Expect(peerHears(ctx, agent.As("x-principal", "bob"))).To(HaveKeyWithValue("x-principal", "bob"))
		})

		It("does not ask the model for a caller with neither", func(ctx SpecContext) {
			prompt := suite.Unique("Hello")
			model := suite.Script(ctx, prompt, script.Say("Not asked."))
			Expect(told(agent.Chat(ctx, prompt))).NotTo(BeEmpty())
			Expect(model.Count(ctx)).To(BeZero())
		})
	})

	Context("towards a native model", oneSetup, func() {
		const toModel = "POST /model/v1/chat/completions"
		var site recorder.Site

		BeforeAll(deployed("witnessed"))
		BeforeEach(func(ctx SpecContext) {
			site = suite.Site(ctx, agent.Name, recorder.Answers{toModel: completion("Hello.")})
		})

		It("is a placeholder key, at a URL that has /v1 once", suite.Needs(capability.CallerToken), func(ctx SpecContext) {
			Expect(agent.Chat(ctx, "Hello")).To(HaveText("Hello."))
			Expect(site.Visits(ctx, toModel)).To(HaveShape(`[{headers: {authorization: "~Bearer .+"}}]`))
		})

		It("includes the caller's principal", func(ctx SpecContext) {
			must(agent.As("x-principal", "ada").Chat(ctx, "Hello"))
			Expect(site.Visits(ctx, toModel)).To(HaveShape(`[{headers: {x-principal: ada}}]`))
		})
	})

	It("stands for the user too in a startup goal", func(ctx SpecContext) {
		goal := suite.Unique("Watch")
		app = suite.Load("agent/self-starter.yaml").Env("self-starter", "AUTONOMOUS_GOAL", goal)
		suite.Shared(ctx, "shared-direct-model")
		site := withPeer(ctx, app.Agent("self-starter"), nil)
		model := suite.Script(ctx, goal, ask("peer", "Weather?"), script.Say("Done."), script.Say("Never sent.").Held())
		app.Deploy(ctx)

		Eventually(ctx, model.Count).Should(Equal(3))
		Expect(site.Visits(ctx, toPeer)).To(HaveShape(`[{headers: {x-principal: %[1]s, x-actor: %[1]s,
			authorization: Bearer test-token-in-a-file, x-agent-authorization: Bearer test-token-in-a-file}}]`,
			identityOf(ctx, app.Get("self-starter"))))
	})
})
