package acceptance

import (
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An agent's own token", oneSetup, Label("multi-agent", "identity"), early, needsIdentity, func() {
	const toToken, toService = "POST /token", "GET /service"
	down := recorder.Answer{Status: http.StatusServiceUnavailable, JSON: `{"access_token": "wrong"}`}
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = customAgent(ctx, identityLibraryProgram) })

	DescribeTable("is absent until an endpoint, an id and a secret are all set,", func(ctx SpecContext, awaited bool) {
		Expect(runRoute(ctx, agent, "/token/incomplete-credentials", script.Args{"awaited": awaited})).To(HaveShape(`{
			no_endpoint: {managed: false, token: null},
			no_id: {managed: false, token: null},
			no_secret: {managed: false, token: null},
			missing_secret_file: {managed: false, token: null}}`))
	}, bothWays())

	DescribeTable("is fetched once, and again on demand,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name,
			recorder.Answers{"POST /issuer/oauth2/token": slices.Concat(tokens(0, "first"), tokens(3600, "second"))})
		Expect(runRoute(ctx, agent, "/token/refresh-on-demand", script.Args{"awaited": awaited})).
			To(HaveShape(`{fetched: first, kept: first, refreshed: second, kept_again: second}`))
		grant := `{headers: {x-actor: <absent>},
			body: {grant_type: client_credentials, client_id: workshop, client_secret: from-env, scope: read}}`
		Expect(site.Visits(ctx)).To(HaveShape("[" + grant + ", " + grant + "]"))
	}, bothWays())

	DescribeTable("is renewed when it is due, and the old one serves while it lasts,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name,
			recorder.Answers{toToken: slices.Concat(tokens(0.000001, "brief"), tokens(3600, "first", "second"), []recorder.Answer{down})})
		Expect(runRoute(ctx, agent, "/token/read-twice", script.Args{"awaited": awaited})).To(HaveShape(`[brief, first]`))
		Expect(runRoute(ctx, agent, "/token/read-twice", script.Args{"awaited": awaited, "always_due": true})).
			To(HaveShape(`[second, second]`))
		Expect(site.Visits(ctx)).To(HaveEach(HaveShape(`{body: {scope: <absent>}}`)))
		Expect(len(must(site.Visits(ctx)))).To(BeNumerically(">", 3), "the requests, of which the fourth is refused")
	}, bothWays())

	DescribeTable("is asked for again after an outage, and is unavailable once the old one has run out,",
		func(ctx SpecContext, awaited bool) {
			suite.Site(ctx, agent.Name, recorder.Answers{toToken: {down, tokens(0.000001, "brief")[0], down}})
			Expect(runRoute(ctx, agent, "/token/read-twice", script.Args{"awaited": awaited})).
				To(HaveShape(`[brief, {raised: IdentityUnavailable}]`))
		}, bothWays())

	DescribeTable("is asked for three times, with growing pauses, and then given up,", pinned, func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{toToken: {tokens(0.000001, "brief")[0], {JSON: `{}`}, down}})
		Expect(runRoute(ctx, agent, "/token/read-twice", script.Args{"awaited": awaited})).
			To(HaveShape(`[brief, {raised: IdentityUnavailable}]`))
		visits := must(site.Visits(ctx))
		Expect(visits).To(HaveLen(4))
		Expect([]float64{visits[2].At - visits[1].At, visits[3].At - visits[2].At}).
			To(HaveExactElements(BeNumerically(">=", 0.2), BeNumerically(">=", 0.4)))
	}, bothWays())

	DescribeTable("is asked for with the secret that its file holds now,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name,
			recorder.Answers{toToken: append([]recorder.Answer{{Status: http.StatusUnauthorized}}, tokens(3600, "any")...)})
		Expect(runRoute(ctx, agent, "/token/rotate-secret", script.Args{"awaited": awaited})).To(HaveShape(`any`))
		Expect(site.Visits(ctx)).To(HaveShape(
			`[{body: {client_secret: from-env}}, {body: {client_secret: from-env}}, {body: {client_secret: old}}, {body: {client_secret: new}}]`))
	}, bothWays())

	DescribeTable("comes from a token file, if there is one,", func(ctx SpecContext, awaited bool) {
		Expect(runRoute(ctx, agent, "/token/from-file", script.Args{"awaited": awaited})).To(HaveShape(`{
			configured: true, missing: {raised: IdentityUnavailable}, empty: {raised: IdentityUnavailable},
			written: projected, rotated: rotated}`))
	}, bothWays())

	DescribeTable("goes with each request, and is renewed once after a 401,", func(ctx SpecContext, awaited bool) {
		status := func(code int) recorder.Answer { return recorder.Answer{Status: code} }
		site := suite.Site(ctx, agent.Name, recorder.Answers{
			toToken:   tokens(3600, "first", "second", "third"),
			toService: {status(401), status(401), status(403), status(500), status(200), status(401), status(200), status(401)},
		})
		Expect(runRoute(ctx, agent, "/token/send", script.Args{"awaited": awaited})).
			To(HaveShape(`{unmanaged: [401, 401], managed: [403, 500, 200, 200, 401]}`))
		var sent []string
		for _, visit := range must(site.Visits(ctx, toService)) {
			sent = append(sent, strings.TrimPrefix(visit.Headers["x-agent-authorization"], "Bearer "))
		}
		Expect(sent).To(HaveExactElements("", "mine", "first", "first", "mine", "first", "second", "second", "third"))
	}, bothWays())

	DescribeTable("leaves a request's own headers alone, other than a placeholder key,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name, nil)
		runRoute(ctx, agent, "/context/send-own-headers", script.Args{"awaited": awaited})
		Expect(site.Visits(ctx)).To(HaveShape(`[{headers: {x-principal: mine, x-aib-scopes: read, authorization: Bearer of-ada}},
			{headers: {x-principal: ada, authorization: Basic mine}}]`))
	}, bothWays())

	It("is part of a context that code can read and change", func(ctx SpecContext) {
		Expect(runRoute(ctx, agent, "/context/read-and-change", nil)).To(HaveShape(`{
			principal: ada, default: fallback,
			current: {principal: ada, actor_token: own, actor: <absent>},
			security_context: {principal: ada, actor_token: <absent>, scopes: <absent>},
			headers: {x-principal: ada, x-agent-authorization: Bearer own, x-aib-scopes: <absent>, authorization: <absent>},
			popped: ada, after_pop: null}`))
	})
})
