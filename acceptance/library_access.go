package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("Towards an identity broker, an agent's code", sharing, Label("multi-agent", "identity"), early, needsIdentity, func() {
	const toCheck = "POST /broker/api/access/check"
	clients := []TableEntry{Entry("with Client", false), Entry("with AsyncClient", true)}
	var shop workshop.Shop

	BeforeAll(func(ctx SpecContext) { shop = workshop.Open(ctx) })

	DescribeTable("asks whether it has access,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			toCheck:       answers(`{"allowed": true, "reason": "granted", "actor": "me", "resource": "crm", "action": "read"}`, `{}`),
			"POST /token": tokens(3600, "managed"),
		})
		shop.Awaiting(awaited).Expect(ctx, `
			using("base")
			Client()
			require_access("crm", "read") => {allowed: true, reason: granted, actor: me, resource: crm, action: read, reauth_url: null}
			Context()
			update({"principal": "ada", "request_id": "r1", "actor_token": "in-context"})
			Client()
			check_access("crm", "") => {allowed: false}
			using("endpoint", "id", "secret")
			Identity()
			Client()
			check_access("crm")
			check_access("crm", actor_token="given", principal="bea", request_id="r2")`)
		Expect(site.Visits(ctx, toCheck)).To(HaveShape(`[
			{body: {resource: crm, action: read, actor_token: <absent>}},
			{body: {action: access, actor_token: in-context}, headers: {x-principal: ada, x-request-id: r1}},
			{body: {actor_token: managed}}, {body: {actor_token: given}, headers: {x-principal: bea, x-request-id: r2}}]`))
	}, clients)

	DescribeTable("tells a refusal from a new login and from an outage,", func(ctx SpecContext, awaited bool) {
		suite.Site(ctx, shop.Name, recorder.Answers{toCheck: append(
			answers(`{}`, `{"reason": "no_grant"}`, `{"reason": "Consent needed"}`, `{"error_uri": "https://login.invalid"}`,
				`{"reauth_url": "https://first.invalid", "error_uri": "x"}`),
			recorder.Answer{Status: http.StatusBadGateway, JSON: `{"allowed": true}`})})
		shop.Awaiting(awaited).Expect(ctx, `
			using("base")
			Client()
			require_access("crm") => {raised: AccessDenied}
			require_access("crm") => {raised: AccessDenied, decision: {reason: no_grant}}
			require_access("crm") => {raised: ReauthenticationRequired}
			require_access("crm") => {raised: ReauthenticationRequired}
			check_access("crm") => {reauth_url: "https://first.invalid"}
			check_access("crm") => {raised: IdentityUnavailable}`)
	}, clients)

	DescribeTable("exchanges its caller's token,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			"POST /broker/oauth2/token": answers(`{"access_token": "new", "token_type": "DPoP", "expires_in": 60, "scope": "read"}`,
				`{"access_token": "plain"}`, `{}`),
			"POST /token": {{Status: http.StatusBadRequest, JSON: `{"access_token": "wrong"}`}},
		})
		shop.Awaiting(awaited).Expect(ctx, `
			using("base")
			Context()
			pop("subject_token", None)
			Client()
			get_token("crm") => {raised: IdentityUnavailable}
			Context()
			update({"subject_token": "of-ada"})
			Client()
			get_token("crm", "read") => {access_token: new, token_type: DPoP, expires_in: 60, scope: read}
			exchange_token("given") => {access_token: plain, token_type: Bearer, expires_in: 0, scope: ""}
			exchange_token("given") => {raised: IdentityUnavailable}
			using("endpoint")
			Client()
			exchange_token("given") => {raised: IdentityUnavailable}`)
		Expect(must(site.Visits(ctx))[:2]).To(HaveShape(`[
			{body: {grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
			subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
				subject_token: of-ada, audience: crm, scope: read}},
			{body: {subject_token: given, audience: <absent>, scope: <absent>}}]`))
	}, clients)

	tokenExchange(&shop)
})
