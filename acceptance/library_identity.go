package acceptance

import (
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An agent's own token", sharing, Label("multi-agent", "identity"), early, needsIdentity, func() {
	const toToken, toService = "POST /token", "GET /service"
	const configured = "using('endpoint', 'id', 'secret')\n"
	down := recorder.Answer{Status: http.StatusServiceUnavailable, JSON: `{"access_token": "wrong"}`}
	var shop workshop.Shop

	BeforeAll(func(ctx SpecContext) { shop = workshop.Open(ctx) })
	DescribeTable("is absent until an endpoint, an id and a secret are all set,", func(ctx SpecContext, awaited bool) {
		for _, given := range []string{"'id', 'secret'", "'endpoint', 'secret'", "'endpoint', 'id'", "'endpoint', 'id', 'secret file'"} {
			shop.Awaiting(awaited).Expect(ctx, `
				using(%s)
				Identity() => false
				actor_token() => null`, given)
		}
	}, bothWays())

	DescribeTable("is fetched once, and again on demand,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name,
			recorder.Answers{"POST /issuer/oauth2/token": slices.Concat(tokens(0, "first"), tokens(3600, "second"))})
		shop.Awaiting(awaited).Expect(ctx, `
			using("issuer", "id", "secret")
			Identity(scope="read") => true
			actor_token() => first
			token() => first
			force_refresh() => second
			token() => second`)
		grant := `{headers: {x-actor: <absent>},
			body: {grant_type: client_credentials, client_id: workshop, client_secret: from-env, scope: read}}`
		Expect(site.Visits(ctx)).To(HaveShape("[" + grant + ", " + grant + "]"))
	}, bothWays())

	DescribeTable("is renewed when it is due, and the old one serves while it lasts,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name,
			recorder.Answers{toToken: slices.Concat(tokens(0.000001, "brief"), tokens(3600, "first", "second"), []recorder.Answer{down})})
		shop.Awaiting(awaited).Expect(ctx, configured+`Identity()
			token() => brief
			token() => first
			Identity(refresh_fraction=1.0)
			token() => second
			token() => second`)
		Expect(site.Visits(ctx)).To(HaveEach(HaveShape(`{body: {scope: <absent>}}`)))
		Expect(len(must(site.Visits(ctx)))).To(BeNumerically(">", 3), "the requests, of which the fourth is refused")
	}, bothWays())

	DescribeTable("is asked for again after an outage, and is unavailable once the old one has run out,",
		func(ctx SpecContext, awaited bool) {
			suite.Site(ctx, shop.Name, recorder.Answers{toToken: {down, tokens(0.000001, "brief")[0], down}})
			shop.Awaiting(awaited).Expect(ctx, configured+`Identity()
			token() => brief
			token() => {raised: IdentityUnavailable}`)
		}, bothWays())

	DescribeTable("is asked for three times, with growing pauses, and then given up,", pinned, func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toToken: {tokens(0.000001, "brief")[0], {JSON: `{}`}, down}})
		shop.Awaiting(awaited).Expect(ctx, configured+`Identity()
			token() => brief
			token() => {raised: IdentityUnavailable}`)
		visits := must(site.Visits(ctx))
		Expect(visits).To(HaveLen(4))
		Expect([]float64{visits[2].At - visits[1].At, visits[3].At - visits[2].At}).
			To(HaveExactElements(BeNumerically(">=", 0.2), BeNumerically(">=", 0.4)))
	}, bothWays())

	DescribeTable("is asked for with the secret that its file holds now,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name,
			recorder.Answers{toToken: append([]recorder.Answer{{Status: http.StatusUnauthorized}}, tokens(3600, "any")...)})
		shop.Awaiting(awaited).Expect(ctx, configured+`using("secret file")
			Identity()
			token() => any
			write_file(" old\n")
			force_refresh()
			write_file("new")
			force_refresh()`)
		Expect(site.Visits(ctx)).To(HaveShape(
			`[{body: {client_secret: from-env}}, {body: {client_secret: from-env}}, {body: {client_secret: old}}, {body: {client_secret: new}}]`))
	}, bothWays())

	DescribeTable("comes from a token file, if there is one,", func(ctx SpecContext, awaited bool) {
		shop.Awaiting(awaited).Expect(ctx, configured+`using("token file")
			Identity()
			configured() => true
			token() => {raised: IdentityUnavailable}
			write_file("\n")
			token() => {raised: IdentityUnavailable}
			write_file("projected\n")
			force_refresh() => projected`)
	}, bothWays())

	DescribeTable("goes with each request, and is renewed once after a 401,", func(ctx SpecContext, awaited bool) {
		status := func(code int) recorder.Answer { return recorder.Answer{Status: code} }
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			toToken:   tokens(3600, "first", "second", "third"),
			toService: {status(401), status(401), status(403), status(500), status(200), status(401), status(200), status(401)},
		})
		shop.Awaiting(awaited).Expect(ctx, `
			fetch("/service") => 401
			fetch("/service", {"x-agent-authorization": "mine"}) => 401
			`+configured+`Identity()
			fetch("/service") => 403
			fetch("/service") => 500
			fetch("/service", {"x-agent-authorization": "mine"}) => 200
			fetch("/service") => 200
			fetch("/service") => 401`)
		var sent []string
		for _, visit := range must(site.Visits(ctx, toService)) {
			sent = append(sent, strings.TrimPrefix(visit.Headers["x-agent-authorization"], "Bearer "))
		}
		Expect(sent).To(HaveExactElements("", "mine", "first", "first", "mine", "first", "second", "second", "third"))
	}, bothWays())

	DescribeTable("leaves a request's own headers alone, other than a placeholder key,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name, nil)
		shop.Awaiting(awaited).Expect(ctx, `
			Context()
			update({"principal": "ada", "scopes": "read", "subject_token": "of-ada"})
			fetch("/service", {"x-principal": "mine", "authorization": "Bearer not-needed"})
			fetch("/service", {"authorization": "Basic mine"})`)
		Expect(site.Visits(ctx)).To(HaveShape(`[{headers: {x-principal: mine, x-aib-scopes: read, authorization: Bearer of-ada}},
			{headers: {x-principal: ada, authorization: Basic mine}}]`))
	}, bothWays())

	It("is part of a context that code can read and change", func(ctx SpecContext) {
		shop.Expect(ctx, `
			Context()
			clear()
			update({"principal": "ada", "actor_token": "own", "scopes": ""})
			get("principal") => ada
			get("absent", "fallback") => fallback
			current() => {principal: ada, actor_token: own, actor: <absent>}
			security_context() => {principal: ada, actor_token: <absent>, scopes: <absent>}
			to_headers() => {x-principal: ada, x-agent-authorization: Bearer own, x-aib-scopes: <absent>, authorization: <absent>}
			pop("principal") => ada
			get("principal") => null`)
	})
})
