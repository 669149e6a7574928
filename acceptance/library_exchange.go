package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// tokenExchange has the specs about calling a third party as the user.
func tokenExchange(shop *workshop.Shop) {
	const toExchange, toPartner, toOther = "POST /exchange", "GET /partner/data", "GET /partnership"
	claims := func(issuer, subject, party, audience string) string {
		return unsigned(fmt.Sprintf(`{"iss": %q, "sub": %q, "azp": %q, "aud": %s}`, issuer, subject, party, audience))
	}
	ada, swapped := unsigned(`{"sub": "ada"}`), claims("https://issuer.invalid/", "ada", "workshop", `"partner"`)
	asAda := fmt.Sprintf(`
		using("exchange", "id", "secret")
		Context()
		update({"principal": "ada", "subject_token": %q})
	`, ada)

	DescribeTable("swaps the user's token for a declared third party, and for no other,", func(ctx SpecContext, awaited bool) {
		visitsOf := func(steps string) []recorder.Visit {
			site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, swapped)})
			shop.Awaiting(awaited).Expect(ctx, asAda+steps)
			return must(site.Visits(ctx))
		}
		basic := func(secret string) string {
			return "Basic " + base64.StdEncoding.EncodeToString([]byte("workshop:"+secret))
		}

		By("calling the third party")
		Expect(visitsOf(`fetch("/partner/data")`)).To(HaveShape(`[
			{to: %s, headers: {authorization: %s}, body: {grant_type: "~.*token-exchange", subject_token: %s, audience: partner}},
			{to: %s, headers: {authorization: %s}}]`, toExchange, basic("from-env"), ada, toPartner, "Bearer "+swapped))

		By("calling it with a secret in a file")
		Expect(visitsOf(`
			using("secret file")
			write_file("from-file\n")
			fetch("/partner/data")`)).To(HaveShape(`[{headers: {authorization: %s}}, <any>]`, basic("from-file")))

		By("calling an address that only starts like it")
		Expect(visitsOf(`fetch("/partnership")`)).To(HaveShape(`[{to: %s, headers: {authorization: %s}}]`, toOther, "Bearer "+ada))

		By("calling it for no user but the agent itself")
		Expect(visitsOf(`
			update({"actor": "ada"})
			fetch("/partner/data")`)).To(HaveShape(`[{to: %s}]`, toPartner))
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
			site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: {answer}})
			shop.Expect(ctx, asAda+`fetch("/partner/data") => {raised: IdentityUnavailable}`)
			Expect(site.Visits(ctx, toPartner)).To(BeEmpty())
		}
	})

	DescribeTable("is told whether a token was swapped,", pinned, func(ctx SpecContext, way string) {
		suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, swapped)})
		shop.Expect(ctx, asAda+`
			remint("partner/data", %[1]q) => true
			remint("other", %[1]q) => false`, way)
	}, Entry("when called", "sync"), Entry("when awaited", "async"))

	It("takes only the declared scheme, host and port for the third party", func(ctx SpecContext) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, swapped)})
		shop.Expect(ctx, asAda+`
			using("exchange for another scheme")
			fetch("/partner/data")
			using("exchange for another host")
			fetch("/partner/data")
			using("exchange for another port")
			fetch("/partner/data")
			using("exchange")
			fetch("/partner/data")`)
		Expect(site.Visits(ctx)).To(HaveShape(`[{to: %[1]s}, {to: %[1]s}, {to: %[1]s}, {to: %[2]s}, {to: %[1]s}]`, toPartner, toExchange))
	})

	It("calls no third party without its settings", func(ctx SpecContext) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, swapped)})
		for _, given := range []string{`"exchange", "id"`, `"exchange", "secret"`, `"broken exchange", "id", "secret"`} {
			shop.Expect(ctx, `
				using(%s)
				Context()
				update({"subject_token": %q})
				fetch("/partner/data") => {raised: IdentityUnavailable}`, given, ada)
		}
		Expect(site.Visits(ctx)).To(BeEmpty())
	})

	DescribeTable("takes a third party's request for a login for what it is,", func(ctx SpecContext, awaited bool) {
		const login = `{"error": {"code": -32042, "data": {"elicitations": [{"mode": "url", "url": "https://login.invalid"}]}}}`
		const form = `{"error": {"code": -32042, "data": {"elicitations": [{"mode": "form"}]}}}`
		suite.Site(ctx, shop.Name, recorder.Answers{
			toOther: answers(login), toPartner: answers(login, form, `{"error": {"code": -32601}}`, `{"result": {}}`, `[]`),
		})
		shop.Awaiting(awaited).Expect(ctx, `
			using("exchange")
			Context()
			pop("subject_token", None)
			fetch("/partnership") => 200
			fetch("/partner/data") => {raised: ReauthenticationRequired, decision: {reauth_url: "https://login.invalid"}}
			fetch("/partner/data") => 200
			fetch("/partner/data") => 200
			fetch("/partner/data") => 200
			fetch("/partner/data") => 200`)
	}, bothWays())
}
