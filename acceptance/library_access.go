package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("Towards an identity broker, an agent's code", oneSetup, Label("multi-agent", "identity"), early, needsIdentity, func() {
	const toCheck = "POST /broker/api/access/check"
	clients := []TableEntry{Entry("with Client", false), Entry("with AsyncClient", true)}
	var agent gateway.Agent

	BeforeAll(func(ctx SpecContext) { agent = customAgent(ctx, identityLibraryProgram) })

	DescribeTable("asks whether it has access,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{
			toCheck:       answers(`{"allowed": true, "reason": "granted", "actor": "me", "resource": "crm", "action": "read"}`, `{}`),
			"POST /token": tokens(3600, "managed"),
		})
		Expect(runRoute(ctx, agent, "/broker/check-access", script.Args{"awaited": awaited})).To(HaveShape(`{
			anonymous: {allowed: true, reason: granted, actor: me, resource: crm, action: read, reauth_url: null},
			from_context: {allowed: false}}`))
		Expect(site.Visits(ctx, toCheck)).To(HaveShape(`[
			{body: {resource: crm, action: read, actor_token: <absent>}},
			{body: {action: access, actor_token: in-context}, headers: {x-principal: ada, x-request-id: r1}},
			{body: {actor_token: managed}}, {body: {actor_token: given}, headers: {x-principal: bea, x-request-id: r2}}]`))
	}, clients)

	DescribeTable("tells a refusal from a new login and from an outage,", func(ctx SpecContext, awaited bool) {
		suite.Site(ctx, agent.Name, recorder.Answers{toCheck: append(
			answers(`{}`, `{"reason": "no_grant"}`, `{"reason": "Consent needed"}`, `{"error_uri": "https://login.invalid"}`,
				`{"reauth_url": "https://first.invalid", "error_uri": "x"}`),
			recorder.Answer{Status: http.StatusBadGateway, JSON: `{"allowed": true}`})})
		Expect(runRoute(ctx, agent, "/broker/get-refused", script.Args{"awaited": awaited})).To(HaveShape(`{
			required: [
				{raised: AccessDenied}, {raised: AccessDenied, decision: {reason: no_grant}},
				{raised: ReauthenticationRequired}, {raised: ReauthenticationRequired}],
			checked: [{reauth_url: "https://first.invalid"}, {raised: IdentityUnavailable}]}`))
	}, clients)

	DescribeTable("exchanges its caller's token,", func(ctx SpecContext, awaited bool) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{
			"POST /broker/oauth2/token": answers(`{"access_token": "new", "token_type": "DPoP", "expires_in": 60, "scope": "read"}`,
				`{"access_token": "plain"}`, `{}`),
			"POST /token": {{Status: http.StatusBadRequest, JSON: `{"access_token": "wrong"}`}},
		})
		Expect(runRoute(ctx, agent, "/broker/exchange-token", script.Args{"awaited": awaited})).To(HaveShape(`{
			no_caller: {raised: IdentityUnavailable},
			callers_token: {access_token: new, token_type: DPoP, expires_in: 60, scope: read},
			given_token: {access_token: plain, token_type: Bearer, expires_in: 0, scope: ""},
			empty_answer: {raised: IdentityUnavailable},
			refused: {raised: IdentityUnavailable}}`))
		Expect(must(site.Visits(ctx))[:2]).To(HaveShape(`[
			{body: {grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
			subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
				subject_token: of-ada, audience: crm, scope: read}},
			{body: {subject_token: given, audience: <absent>, scope: <absent>}}]`))
	}, clients)

	tokenExchange(&agent)
})
