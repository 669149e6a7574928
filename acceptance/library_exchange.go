package acceptance

import (
	"encoding/base64"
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

// tokenExchange has the specs about calling a third party as the user.
func tokenExchange(agent *gateway.Agent) {
	const toExchange, toPartner, toOther = "POST /exchange", "GET /partner/data", "GET /partnership"
	claims := func(issuer, subject, party, audience string) string {
		return unsigned(fmt.Sprintf(`{"iss": %q, "sub": %q, "azp": %q, "aud": %s}`, issuer, subject, party, audience))
	}
	ada, swapped := unsigned(`{"sub": "ada"}`), claims("https://issuer.invalid/", "ada", "workshop", `"partner"`)
	asAda := script.Args{"user_token": ada}

	DescribeTable("swaps the user's token for a declared third party, and for no other,", func(ctx SpecContext, awaited bool) {
		visitsOf := func(arguments script.Args) []recorder.Visit {
			GinkgoHelper()
			site := suite.Site(ctx, agent.Name, recorder.Answers{toExchange: tokens(60, swapped)})
			arguments["user_token"] = ada
			arguments["awaited"] = awaited
			Expect(runRoute(ctx, *agent, "/partner/call", arguments)).To(HaveShape(`<number>`), "the status of the call")
			return must(site.Visits(ctx))
		}
		basic := func(secret string) string {
			return "Basic " + base64.StdEncoding.EncodeToString([]byte("workshop:"+secret))
		}

		By("calling the third party")
		Expect(visitsOf(script.Args{})).To(HaveShape(`[
			{to: %s, headers: {authorization: %s}, body: {grant_type: "~.*token-exchange", subject_token: %s, audience: partner}},
			{to: %s, headers: {authorization: %s}}]`, toExchange, basic("from-env"), ada, toPartner, "Bearer "+swapped))

		By("calling it with a secret in a file")
		Expect(visitsOf(script.Args{"secret_in_file": true})).To(HaveShape(`[{headers: {authorization: %s}}, <any>]`, basic("from-file")))

		By("calling an address that only starts like it")
		Expect(visitsOf(script.Args{"path": "/partnership"})).To(HaveShape(`[{to: %s, headers: {authorization: %s}}]`, toOther, "Bearer "+ada))

		By("calling it for no user but the agent itself")
		Expect(visitsOf(script.Args{"user_is_the_agent": true})).To(HaveShape(`[{to: %s}]`, toPartner))
	}, bothWays())

	It("calls no third party with a token whose claims are not those asked for", func(ctx SpecContext) {
		for flaw, answer := range map[string]recorder.Answer{
			"no JWT":            tokens(60, "opaque")[0],
			"another issuer":    tokens(60, claims("https://other.invalid/", "ada", "workshop", `"partner"`))[0],
			"another user":      tokens(60, claims("https://issuer.invalid/", "bea", "workshop", `"partner"`))[0],
			"another client":    tokens(60, claims("https://issuer.invalid/", "ada", "yard", `"partner"`))[0],
			"another audience":  tokens(60, claims("https://issuer.invalid/", "ada", "workshop", `"other"`))[0],
			"a second audience": tokens(60, claims("https://issuer.invalid/", "ada", "workshop", `["partner", "other"]`))[0],
			"no token":          {JSON: `{}`},
			"a refusal":         {Status: http.StatusForbidden, JSON: tokens(60, swapped)[0].JSON},
		} {
			By("getting " + flaw)
			site := suite.Site(ctx, agent.Name, recorder.Answers{toExchange: {answer}})
			Expect(runRoute(ctx, *agent, "/partner/call", asAda)).To(HaveShape(`{raised: IdentityUnavailable}`))
			Expect(site.Visits(ctx, toPartner)).To(BeEmpty())
		}
	})

	It("takes only the declared scheme, host and port for the third party", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{toExchange: tokens(60, swapped)})
		runRoute(ctx, *agent, "/partner/declare-lookalikes", asAda)
		Expect(site.Visits(ctx)).To(HaveShape(`[{to: %[1]s}, {to: %[1]s}, {to: %[1]s}, {to: %[2]s}, {to: %[1]s}]`, toPartner, toExchange))
	})

	It("calls no third party without its settings", func(ctx SpecContext) {
		site := suite.Site(ctx, agent.Name, recorder.Answers{toExchange: tokens(60, swapped)})
		Expect(runRoute(ctx, *agent, "/partner/incomplete-settings", asAda)).To(HaveShape(`{
			no_secret: {raised: IdentityUnavailable}, no_id: {raised: IdentityUnavailable}, no_target: {raised: IdentityUnavailable}}`))
		Expect(site.Visits(ctx)).To(BeEmpty())
	})

	DescribeTable("takes a third party's request for a login for what it is,", func(ctx SpecContext, awaited bool) {
		const login = `{"error": {"code": -32042, "data": {"elicitations": [{"mode": "url", "url": "https://login.invalid"}]}}}`
		const form = `{"error": {"code": -32042, "data": {"elicitations": [{"mode": "form"}]}}}`
		suite.Site(ctx, agent.Name, recorder.Answers{
			toOther: answers(login), toPartner: answers(login, form, `{"error": {"code": -32601}}`, `{"result": {}}`, `[]`),
		})
		Expect(runRoute(ctx, *agent, "/partner/call-without-user", script.Args{"awaited": awaited})).To(HaveShape(`{
			undeclared: 200,
			declared: [{raised: ReauthenticationRequired, decision: {reauth_url: "https://login.invalid"}}, 200, 200, 200, 200]}`))
	}, bothWays())
}
