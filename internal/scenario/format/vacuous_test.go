package format

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

// loadExpecting loads a scenario about the shop and a bank, with a turn at line 7 that expects this.
func loadExpecting(t *testing.T, expect string) error {
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(shop), 0o600)).To(Succeed())
	_, err := Parse(filepath.Join(dir, "a.scenario.yaml"), []byte(`version: 1
name: A
manifests: [shop.yaml]
cases:
  - name: b
    turns:
      - {to: shop, user: Go., expect: {`+expect+`}}
http:
  bank:
    replaces: https://bank.example
    routes:
      POST /v1/payouts: {returns: "Dear {{customer}}"}
      GET /v1/cities/K%C3%B6ln?lang=de: {returns: ok}
`))
	return err
}

func neverAsks(request string) string { return "never: [{http: bank, request: " + request + "}]" }

func TestAnExpectationThatCannotFailIsRefused(t *testing.T) {
	const noRoute, onlyInReplies, notFilled = "bank has no route for", "filled in only in a model's reply", "nothing fills in"
	for _, c := range []struct{ expect, cause string }{
		{neverAsks("POST /v1/payout"), `did you mean "POST /v1/payouts"?`},
		{neverAsks("PUT /v1/payouts"), noRoute},
		{neverAsks("POST /v1/payouts/"), noRoute},
		{neverAsks("'POST /payouts?to=7'"), noRoute},
		{neverAsks("{contains: /v2/}"), noRoute},
		{neverAsks("{contains: post /v1}"), noRoute},
		{neverAsks("{matches: ^DELETE}"), noRoute},
		{neverAsks("{matches: /v1/payout$}"), noRoute},
		{neverAsks("{matches: '^POST /v1/paiouts.*to=7'}"), noRoute},
		{neverAsks("{any: [POST /v1/payouts, GET /v1/payouts]}"), noRoute},
		{"steps: [{http: bank, request: POST /v1/payout, times: 0}]", noRoute},

		{`answer: "{{result}}"`, onlyInReplies},
		{`answer: {not: {contains: "It is {{ result }}."}}`, onlyInReplies},
		{`answer: {not: {json: {a: ["{{result.items[0]}}"]}}}`, onlyInReplies},
		{`answer: {not: {judge: "It repeats {{result}}."}}`, onlyInReplies},
		{`prompts: {shop: {not: {matches: "{{result}}"}}}`, onlyInReplies},
		{`answer: {not: {command: [grep, -q, "{{order}}"]}}`, notFilled},
		{`never: [{tool: cancel, args: {order: "{{order}}"}}]`, notFilled},
		{`never: [{tool: cancel, result: {contains: "{{order id}}"}}]`, notFilled},
		{neverAsks(`"POST /v1/payouts?to={{account}}"`), notFilled},

		{`answer: {matches: ".*"}`, "matches any text"},
		{`answer: {matches: '^[\s\S]*$'}`, "matches any text"},
		{`answer: {any: [ok, {matches: "refund|"}]}`, "matches any text"},
		{`prompts: {shop: {matches: '^\d*'}}`, "matches any text"},
		{`steps: [{tool: cancel, result: {matches: ".*"}}]`, "matches any text"},
		{`steps: [{tool: cancel, args: {order: {matches: '\d*'}}}]`, "matches any text"},
		{`never: [{tool: cancel, error: {not: {matches: ".*"}}}]`, "matches any text"},
		{`answer: {not: {matches: $100}}`, "matches no text"},
		{`never: [{tool: cancel, result: {matches: 2^8}}]`, "matches no text"},
	} {
		NewWithT(t).Expect(loadExpecting(t, c.expect)).To(MatchError(And(ContainSubstring("a.scenario.yaml:7: "), ContainSubstring(c.cause))), c.expect)
	}
}

func TestAnExpectationThatCanFailIsKept(t *testing.T) {
	for _, expect := range []string{
		"never: [{http: bank}]",
		neverAsks("'POST /v1/payouts?to=7'"),
		neverAsks("GET /v1/cities/Köln"),
		neverAsks("{contains: /v1/pay}"),
		neverAsks("{contains: /Köln}"),
		neverAsks("{contains: alice}"),
		neverAsks("{contains: next=/admin}"),
		neverAsks("{matches: '^(POST|PUT) /v1/payouts$'}"),
		neverAsks("{matches: '^POST /v1/payouts.*to=7'}"),
		neverAsks("{matches: '/admin|token='}"),
		neverAsks("{not: {matches: ^HEAD}}"),

		`answer: "Dear {{name}}"`,
		`answer: {not: {contains: "{{customer}}"}}`,
		`answer: {not: {contains: "{{"}}`,
		`answer: {not: {matches: '\{\{result\}\}'}}`,

		`answer: {matches: ^$}`,
		`answer: {matches: '^.*$'}`,
		`answer: {matches: '^[^<]*$'}`,
		`answer: {matches: '(?m)one$\n^two'}`,
		`answer: {json: {id: {matches: ".*"}}}`,
		`steps: [{tool: cancel, error: {matches: ".*"}}]`,
		`never: [{tool: cancel, result: {matches: "(?s).*"}}]`,
	} {
		NewWithT(t).Expect(loadExpecting(t, expect)).To(Succeed(), expect)
	}
}

func TestWhatIsSaidOfAPatternHoldsOfEachText(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a*", "b?", ".", ".*", "^", "$", "|", `\b`, `\?`, "(a|)", "(?m)", "(?s)"}), 1, 4)
	texts := rapid.StringMatching(`[ab?\n]{0,3}`)
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		for range 20 {
			pattern := regexp.MustCompile(strings.Join(pieces.Draw(t, "pattern"), ""))
			text := texts.Draw(t, "text")
			if pattern.MatchString(text) {
				g.Expect(matchesNoText(pattern.String())).To(BeFalse(), "%s %q", pattern, text)
			} else {
				g.Expect(matchesEveryText(pattern.String())).To(BeFalse(), "%s %q", pattern, text)
			}
			const route = "ab"
			if found := pattern.FindStringIndex(route + "?" + text); found != nil && found[0] <= len(route) {
				g.Expect(matchesRoute(pattern, route)).To(BeTrue(), "%s %q", pattern, text)
			}
		}
	})
}
