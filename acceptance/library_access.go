package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// unsigned is a JWT with no signature. The agent reads its claims, and leaves checking it to the gateway.
func unsigned(claims string) string {
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".none"
}

var _ = Describe("Towards an identity broker, an agent's code", Ordered, ContinueOnFailure, Label("multi-agent", "identity"), early, suite.Needs(capability.Identity), func() {
	const toCheck, toExchange, toPartner = "POST /broker/api/access/check", "POST /exchange", "GET /partner/data"
	clients := []TableEntry{Entry("with Client", "Client()"), Entry("with AsyncClient", "AsyncClient()")}
	var shop workshop

	BeforeAll(func(ctx SpecContext) { shop = openWorkshop(ctx) })

	DescribeTable("asks whether it has access,", func(ctx SpecContext, client string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			toCheck: answers(`{"allowed": true, "reason": "granted", "actor": "me", "resource": "crm", "action": "read"}`, `{}`), "POST /token": tokens(3600, "managed"),
		})
		shop.expect(ctx, `
			using("base")
			`+client+`
			require_access("crm", "read") => {allowed: true, reason: granted, actor: me, resource: crm, action: read, reauth_url: null}
			Context()
			update({"principal": "ada", "request_id": "r1", "actor_token": "in-context"})
			`+client+`
			check_access("crm", "") => {allowed: false, reason: "", actor: "", resource: "", action: ""}
			using("endpoint", "id", "secret")
			Identity()
			`+client+`
			check_access("crm")
			check_access("crm", actor_token="given", principal="bea", request_id="r2")`)
		Expect(site.Visits(ctx, toCheck)).To(HaveShape(`[
			{body: {resource: crm, action: read, actor_token: <absent>}},
			{body: {action: access, actor_token: in-context}, headers: {x-principal: ada, x-request-id: r1}},
			{body: {actor_token: managed}}, {body: {actor_token: given}, headers: {x-principal: bea, x-request-id: r2}}]`))
	}, clients)

	DescribeTable("tells a refusal from a new login and from an outage,", func(ctx SpecContext, client string) {
		suite.Site(ctx, shop.Name, recorder.Answers{toCheck: append(
			answers(`{}`, `{"reason": "no_grant"}`, `{"reason": "Consent needed"}`, `{"error_uri": "https://login.invalid"}`, `{"reauth_url": "https://first.invalid", "error_uri": "x"}`),
			recorder.Answer{Status: http.StatusBadGateway, JSON: `{"allowed": true}`})})
		shop.expect(ctx, `
			using("base")
			`+client+`
			require_access("crm") => {raised: AccessDenied, message: "access denied: not allowed"}
			require_access("crm") => {raised: AccessDenied, message: "access denied: no_grant"}
			require_access("crm") => {raised: ReauthenticationRequired}
			require_access("crm") => {raised: ReauthenticationRequired}
			check_access("crm") => {reauth_url: "https://first.invalid"}
			check_access("crm") => {raised: IdentityUnavailable}`)
	}, clients)

	DescribeTable("exchanges its caller's token,", func(ctx SpecContext, client string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			"POST /broker/oauth2/token": answers(`{"access_token": "new", "token_type": "DPoP", "expires_in": 60, "scope": "read"}`, `{"access_token": "plain"}`, `{}`),
			"POST /token":               {{Status: http.StatusBadRequest, JSON: `{"access_token": "wrong"}`}},
		})
		shop.expect(ctx, `
			using("base")
			Context()
			pop("subject_token", None)
			`+client+`
			get_token("crm") => {raised: IdentityUnavailable, message: "~no subject token.*"}
			Context()
			update({"subject_token": "of-ada"})
			`+client+`
			get_token("crm", "read") => {access_token: new, token_type: DPoP, expires_in: 60, scope: read}
			exchange_token("given") => {access_token: plain, token_type: Bearer, expires_in: 0, scope: ""}
			exchange_token("given") => {raised: IdentityUnavailable, message: "~.*missing access_token"}
			using("endpoint")
			`+client+`
			exchange_token("given") => {raised: IdentityUnavailable, message: "~token exchange failed.*400.*"}`)
		Expect(must(site.Visits(ctx))[:2]).To(HaveShape(`[
			{body: {grant_type: "urn:ietf:params:oauth:grant-type:token-exchange", subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
				subject_token: of-ada, audience: crm, scope: read}},
			{body: {subject_token: given, audience: <absent>, scope: <absent>}}]`))
	}, clients)

	ada := unsigned(`{"sub": "ada"}`)
	asAda := "using('exchange', 'id', 'secret')\nContext()\nupdate({'principal': 'ada', 'subject_token': '" + ada + "'})\n"
	claims := func(issuer, subject, party, audience string) string {
		return unsigned(fmt.Sprintf(`{"iss": "https://%s.invalid/", "sub": %q, "azp": %q, "aud": %s}`, issuer, subject, party, audience))
	}
	good := claims("issuer", "ada", "workshop", `"partner"`)

	DescribeTable("swaps the user's token for a declared third party, and for no other,", func(ctx SpecContext, way string) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, good, claims("issuer", "ada", "workshop", `["partner"]`))})
		shop.expect(ctx, asAda+strings.ReplaceAll(`fetch~("/partner/data")
			using("secret file")
			fetch~("/partner")
			write_file("from-file\n")
			fetch~("/partner/")
			fetch~("/partnership")
			fetch~("/other")
			update({"actor": "ada"})
			fetch~("/partner/data")
			pop("subject_token")
			update({"actor": "other"})
			fetch~("/partner/data")`, "~", way))
		basic := func(secret string) string {
			return "Basic " + base64.StdEncoding.EncodeToString([]byte("workshop:"+secret))
		}
		Expect(site.Visits(ctx)).To(HaveShape(`[
			{to: POST /exchange, headers: {authorization: %[3]s}, body: {grant_type: "~.*token-exchange", subject_token: %[1]s, audience: partner, requested_token_type: "~.*access_token"}},
			{headers: {authorization: %[2]s}}, {to: POST /exchange, headers: {authorization: %[3]s}}, <any>, {headers: {authorization: %[4]s}}, <any>,
			{headers: {authorization: %[5]s}}, {headers: {authorization: %[5]s}}, {headers: {authorization: %[5]s}}, {headers: {authorization: <absent>}}]`,
			ada, "Bearer "+good, basic("from-env"), basic("from-file"), "Bearer "+ada))
	}, bothWays())

	It("calls no third party with a token whose claims are not those asked for", func(ctx SpecContext) {
		wrong := append(tokens(60, "no-jwt", "a.b.c",
			claims("another", "ada", "workshop", `"partner"`), claims("other", "ada", "workshop", `"partner"`),
			claims("issuer", "abe", "workshop", `"partner"`), claims("issuer", "bea", "workshop", `"partner"`),
			claims("issuer", "ada", "another", `"partner"`), claims("issuer", "ada", "yard", `"partner"`),
			claims("issuer", "ada", "workshop", `"other"`), claims("issuer", "ada", "workshop", `["partner", "other"]`),
		), recorder.Answer{JSON: `{}`}, recorder.Answer{JSON: `{`}, recorder.Answer{Status: http.StatusForbidden, JSON: tokens(60, good)[0].JSON})
		site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: wrong})
		shop.expect(ctx, asAda+strings.Repeat("fetch('/partner/data') => {raised: IdentityUnavailable}\n", len(wrong)))
		Expect(site.Visits(ctx, toPartner)).To(BeEmpty())
	})

	DescribeTable("is told whether a token was swapped,", func(ctx SpecContext, way string) {
		suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, good)})
		shop.expect(ctx, asAda+fmt.Sprintf("remint('partner/data', %[1]q) => true\nremint('other', %[1]q) => false", way))
	}, Entry("when called", "sync"), Entry("when awaited", "async"))

	It("takes only the declared scheme, host and port for the third party", func(ctx SpecContext) {
		host := must(url.Parse(must(suite.Shared(ctx, "shared-recorder").Get("shared-recorder").State(ctx)).Status.Endpoint)).Hostname()
		host, _, _ = strings.Cut(host, ".")
		steps := "using('exchange')"
		for _, address := range []string{"http://HOST:8000", "ftp://HOST:8000", "https://HOST:8000", "http://a:8000", "http://z:8000", "http://HOST:7999", "http://HOST:8001"} {
			steps += fmt.Sprintf("\nis_declared_target('%s/site/%s/partner/') => %t", strings.Replace(address, "HOST", host, 1), shop.Name, address == "http://HOST:8000")
		}
		shop.expect(ctx, steps)
	})

	It("calls no third party without its settings", func(ctx SpecContext) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{toExchange: tokens(60, good)})
		for given, complaint := range map[string]string{"'exchange', 'id'": "requires", "'exchange', 'secret'": "requires", "'broken exchange'": "invalid"} {
			shop.expect(ctx, fmt.Sprintf("using(%s)\nContext()\nupdate({'subject_token': %q})\nfetch('/partner/data') => {raised: IdentityUnavailable, message: '~.*%s .*'}", given, ada, complaint))
		}
		Expect(site.Visits(ctx)).To(BeEmpty())
	})

	DescribeTable("takes a third party's request for a login for what it is,", func(ctx SpecContext, way string) {
		asks := func(code int, mode, url string) string {
			return fmt.Sprintf(`{"error": {"code": %d, "data": {"elicitations": [{"mode": %q, "url": %q}, {}]}}}`, code, mode, url)
		}
		login, others := asks(-32042, "url", "https://login.invalid"), []string{
			asks(-32041, "url", "x"), asks(-32043, "url", "x"), asks(-32042, "form", "x"), asks(-32042, "web", "x"), asks(-32042, "url", ""), `{}`, `[]`, `{`, `{"error": {"data": {"elicitations": 7}}}`,
		}
		suite.Site(ctx, shop.Name, recorder.Answers{toPartner: answers(append([]string{login}, others...)...), "GET /other": answers(login)})
		shop.expect(ctx, strings.ReplaceAll(`using("exchange")
			Context()
			pop("subject_token", None)
			fetch~("/other") => 200
			fetch~("/partner/data") => {raised: ReauthenticationRequired, message: "access denied: third_party_reauth_required", decision: {action: get, resource: <any>, reauth_url: "https://login.invalid"}}
			`+strings.Repeat("fetch~('/partner/data') => 200\n", len(others)), "~", way))
	}, bothWays())
})
