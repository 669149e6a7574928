package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func tokens(lifetime float64, names ...string) (replies []recorder.Answer) {
	for _, name := range names {
		replies = append(replies, recorder.Answer{JSON: fmt.Sprintf(`{"access_token": %q, "expires_in": %v}`, name, lifetime)})
	}
	return replies
}

// bothWays gives a table an entry for the blocking calls of kaos_identity, and one for those that are awaited.
func bothWays() []TableEntry {
	return []TableEntry{Entry("when called", ""), Entry("when awaited", "_async")}
}

var _ = Describe("An agent's own token", Ordered, ContinueOnFailure, Label("multi-agent", "identity"), early, suite.Needs(capability.Identity), func() {
	const toToken, toService = "POST /token", "GET /service"
	const configured = "using('endpoint', 'id', 'secret')\n"
	down := recorder.Answer{Status: http.StatusServiceUnavailable, JSON: `{"access_token": "wrong"}`}
	var shop workshop

	BeforeAll(func(ctx SpecContext) { shop = openWorkshop(ctx) })
	// In these scripts, ~ stands for the ending of a call that is awaited.
	expect := func(ctx SpecContext, way, steps string) {
		GinkgoHelper()
		shop.expect(ctx, strings.ReplaceAll(steps, "~(", way+"("))
	}

	DescribeTable("is absent until an endpoint, an id and a secret are all set,", func(ctx SpecContext, way string) {
		for _, given := range []string{"'id', 'secret'", "'endpoint', 'secret'", "'endpoint', 'id'", "'endpoint', 'id', 'secret file'"} {
			expect(ctx, way, "using("+given+")\nIdentity() => false\nactor_token~() => null")
		}
	}, bothWays())

	DescribeTable("is fetched once, and again on demand,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{"POST /issuer/oauth2/token": slices.Concat(tokens(0, "first"), tokens(3600, "second"))})
		expect(ctx, way, `
			using("issuer", "id", "secret")
			Identity(scope="read") => true
			actor_token~() => first
			token~() => first
			force_refresh~() => second
			token~() => second`)
		grant := `{headers: {x-actor: <absent>}, body: {grant_type: client_credentials, client_id: workshop, client_secret: from-env, scope: read}}`
		Expect(site.Visits(ctx)).To(HaveShape("[" + grant + ", " + grant + "]"))
	}, bothWays())

	DescribeTable("is renewed when it is due, and the old one serves while it lasts,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toToken: slices.Concat(tokens(0.000001, "brief"), tokens(3600, "first", "second"), []recorder.Answer{down})})
		expect(ctx, way, configured+`Identity()
			token~() => brief
			token~() => first
			Identity(refresh=1.0)
			token~() => second
			token~() => second`)
		Expect(site.Visits(ctx)).To(And(HaveLen(6), HaveEach(HaveShape(`{body: {scope: <absent>}}`))))
	}, bothWays())

	DescribeTable("is asked for three times, with growing pauses, and then given up,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toToken: {tokens(0.000001, "brief")[0], {JSON: `{}`}, down}})
		expect(ctx, way, configured+`Identity()
			token~() => brief
			token~() => {raised: IdentityUnavailable, message: "~could not acquire actor token: .*503.*"}`)
		visits := must(site.Visits(ctx))
		Expect(visits).To(HaveLen(4))
		Expect([]float64{visits[2].At - visits[1].At, visits[3].At - visits[2].At}).To(HaveExactElements(BeNumerically(">=", 0.2), BeNumerically(">=", 0.4)))
	}, bothWays())

	DescribeTable("is asked for with the secret that its file holds now,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toToken: append([]recorder.Answer{{Status: http.StatusUnauthorized}}, tokens(3600, "any")...)})
		expect(ctx, way, configured+`using("secret file")
			Identity()
			token~() => any
			write_file(" old\n")
			force_refresh~()
			write_file("new")
			force_refresh~()`)
		Expect(site.Visits(ctx)).To(HaveShape(
			`[{body: {client_secret: from-env}}, {body: {client_secret: from-env}}, {body: {client_secret: old}}, {body: {client_secret: new}}]`))
	}, bothWays())

	DescribeTable("comes from a token file, if there is one,", func(ctx SpecContext, way string) {
		expect(ctx, way, configured+`using("token file")
			Identity()
			configured() => true
			token~() => {raised: IdentityUnavailable, message: "~could not read .*"}
			write_file("\n")
			token~() => {raised: IdentityUnavailable, message: "~.* is empty"}
			write_file("projected\n")
			force_refresh~() => projected`)
	}, bothWays())

	DescribeTable("goes with each request, and is renewed once after a 401,", func(ctx SpecContext, way string) {
		status := func(code int) recorder.Answer { return recorder.Answer{Status: code} }
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			toToken: tokens(3600, "first", "second", "third"), toService: {status(401), status(401), status(400), status(402), status(200), status(401), status(200), status(401)},
		})
		expect(ctx, way, `
			fetch~("/service") => 401
			fetch~("/service", {"x-agent-authorization": "mine"}) => 401
			`+configured+`Identity()
			fetch~("/service") => 400
			fetch~("/service") => 402
			fetch~("/service", {"x-agent-authorization": "mine"}) => 200
			fetch~("/service") => 200
			fetch~("/service") => 401`)
		var sent []string
		for _, visit := range must(site.Visits(ctx, toService)) {
			sent = append(sent, strings.TrimPrefix(visit.Headers["x-agent-authorization"], "Bearer "))
		}
		Expect(sent).To(HaveExactElements("", "mine", "first", "first", "mine", "first", "second", "second", "third"))
	}, bothWays())

	DescribeTable("leaves a request's own headers alone, other than a placeholder key,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, nil)
		expect(ctx, way, `
			Context()
			update({"principal": "ada", "scopes": "read", "subject_token": "of-ada"})
			fetch~("/service", {"x-principal": "mine", "x-aib-scopes": "Bearer not-needed", "authorization": "Bearer not-needed"})
			fetch~("/service", {"authorization": "Basic mine"})
			fetch~("/service", {"authorization": "Token mine"})`)
		Expect(site.Visits(ctx)).To(HaveShape(`[{headers: {x-principal: mine, x-aib-scopes: Bearer not-needed, authorization: Bearer of-ada}},
			{headers: {x-principal: ada, authorization: Basic mine}}, {headers: {authorization: Token mine}}]`))
	}, bothWays())

	It("is part of a context that code can read and change", func(ctx SpecContext) {
		shop.expect(ctx, `
			Context()
			clear()
			update({"principal": "ada", "actor_token": "own", "scopes": ""})
			get("principal") => ada
			get(7, "fallback") => fallback
			current() => {principal: ada, actor_token: own, actor: <absent>}
			security_context() => {principal: ada, actor_token: <absent>, scopes: <absent>}
			to_headers() => {x-principal: ada, x-agent-authorization: Bearer own, x-aib-scopes: <absent>, authorization: <absent>}
			pop("principal") => ada
			get("principal") => null`)
	})
})
