package format

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const savesID = "{call: {server: tools, tool: cancel}, save: {id: $.id}}"

// withTurns loads a scenario about the shop. The turns are on the lines from 7 on.
func withTurns(t *testing.T, turns ...string) (*Scenario, error) {
	return withTurn(t, strings.Join(turns, "\n      - "))
}

func TestAPathSelectsOneValueOrAList(t *testing.T) {
	const text = `{"id": 1234567890123456789, "a-b": null, "claims": [{"n": 1, "by": "ann"}, {"n": 2, "by": "bob"}]}`
	for written, want := range map[string]string{
		"$.id":                     "1234567890123456789",
		"$['a-b']":                 "null",
		"$.claims[-1].by":          `"bob"`,
		"$.claims[?@.by=='ann'].n": "1",
		"$.claims[*].n":            "[1,2]",
		"$.claims[:1].n":           "[1]",
		"$.claims[?@.n>0].n":       "selects 2 values, and not one",
		"$.claims[2]":              "selects nothing",
		"$.claims[?@.by=='cy'].n":  "selects nothing",
	} {
		g := NewWithT(t)
		selection, err := parsePath(written)
		g.Expect(err).NotTo(HaveOccurred())
		if value, err := selection.In(text); err != nil {
			g.Expect(err).To(MatchError(written + " " + want))
		} else {
			g.Expect(JSON(value)).To(Equal(want), written)
		}
	}
}

func TestASavedValueKeepsItsTypeInArgumentsAndIsTextElsewhere(t *testing.T) {
	g := NewWithT(t)
	s, err := withTurns(t, savesID, `{to: shop, user: "{{id}}", model: {shop: [{call: {tool: cancel, args: {order: "{{id}}", n: "no. {{ id.n }}"}}}]},
          expect: {answer: {matches: "^{{id.text}}$"}, steps: [{tool: cancel, args: {order: {gt: "{{id.n}}"}}}], prompts: {shop: "{{id.text}}"}}}`)
	g.Expect(err).NotTo(HaveOccurred())
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		number := rapid.StringMatching(`-?[1-9][0-9]{0,30}`).Draw(t, "number")
		text := rapid.OneOf(rapid.StringMatching(`[ -~\n]{0,20}`), rapid.SampledFrom([]string{"true", "007", "null", "{{id}}"})).Draw(t, "text")
		id := map[string]any{"n": json.Number(number), "text": text}
		turn, err := s.Cases[0].Turns[1].With(Saved{"id": id})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(turn.User).To(Equal(JSON(id)))
		g.Expect(turn.Model["shop"][0].Call[0].Args).To(Equal(Args{"order": id, "n": "no. " + number}))
		g.Expect(turn.Expect.Answer.Pattern.MatchString(text)).To(BeTrue())
		g.Expect(turn.Expect.Answer.Pattern.MatchString(text + "x")).To(BeFalse())
		g.Expect(turn.Expect.Steps[0].Args["order"]).To(HaveField("Text", number))
		g.Expect(turn.Expect.Prompts["shop"]).To(Equal(&Matcher{Text: text}))
		g.Expect(turn.At("user")).To(HaveSuffix(":8"))
	})
}

func TestASavedValueIsNeverAMatcher(t *testing.T) {
	g := NewWithT(t)
	s, err := withTurns(t, savesID, `{to: shop, user: Go., expect: {steps: [
          {tool: cancel, args: {a: "{{id}}", b: {not: "{{id[0]}}"}, c: {all: "{{id}}"}}}, {tool: cancel, args: {matches: "{{id}}"}}]}}`)
	g.Expect(err).NotTo(HaveOccurred())
	id := []any{map[string]any{"command": []any{"true"}}}
	turn, err := s.Cases[0].Turns[1].With(Saved{"id": id})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(turn.Expect.Steps[0].Args).To(Equal(Wanted{"a": id, "b": map[string]any{"not": id[0]}, "c": map[string]any{"all": id}}))
	g.Expect(turn.Expect.Steps[1].Args).To(Equal(Wanted{"matches": id}))
}

func TestASavedValueThatDoesNotFitIsAnError(t *testing.T) {
	for turn, cause := range map[string]string{
		`{to: shop, user: "{{id}}"}`:                                                              "a saved value is empty",
		`{to: shop, user: "{{id.n}}"}`:                                                            "{{id.n}} has no value",
		`{to: shop, user: Go., expect: {answer: {contains: "{{id}}"}}}`:                           "it is empty",
		`{to: shop, user: Go., expect: {never: [{tool: cancel, args: {order: {gt: "{{id}}"}}}]}}`: `gt takes a number, and {{id}} is ""`,
	} {
		s, err := withTurns(t, savesID, turn)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		_, err = s.Cases[0].Turns[1].With(Saved{"id": ""})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), turn)
	}
}

func TestAPlaceholderIsFilledByItsTableItsCaseOrItsResult(t *testing.T) {
	g := NewWithT(t)
	s, err := withTurns(t, savesID, `{to: shop, user: "{{who}} {{id}}", expect: {never: [{tool: cancel, args: {order: "{{id}}"}}]},
          model: {shop: [{call: {tool: cancel}}, {say: "{{result.a[-1]['b c']}} {{result.d}} {{result}}"}]}}`+"\n    each: [{who: ann}]")
	g.Expect(err).NotTo(HaveOccurred())
	turn, err := s.Cases[0].Turns[1].With(Saved{"id": "c7"})
	g.Expect(turn.User, err).To(Equal("ann c7"))
	g.Expect(turn.ResultPaths()).To(Equal(map[string][]any{"{{result.a[-1]['b c']}}": {"a", -1, "b c"}, "{{result.d}}": {"d"}}))
}

func TestAValueThatNothingWouldFillInIsRefused(t *testing.T) {
	expecting := func(what string) string { return "{to: shop, user: Go., expect: " + what + "}" }
	quoting := func(what string) string {
		return `{to: shop, user: Go., model: {shop: [{call: {tool: cancel}}, {say: "` + what + `"}]}}`
	}
	for turn, cause := range map[string]string{
		`{to: shop, user: "{{idd}}"}`:                                                `the case saves no "idd"; did you mean "id"?`,
		`{to: shop, user: "{{id.[}}"}`:                                               "is no JSONPath",
		`{to: shop, user: "{{n}}", save: {n: $}}`:                                    "{{n}} has no value yet",
		`{to: shop, user: Go., save: {id: $}}`:                                       "has saved id already",
		`{to: shop, user: Go., save: {result: $}}`:                                   "save under another name",
		`{to: shop, user: Go., save: {n: id}}`:                                       "want a JSONPath",
		`{to: shop, user: Go., save: {n: $.order-id}}`:                               "is no JSONPath",
		"{to: shop, user: Go.}\n    each: [{id: 7}]":                                 "none is named id or result",
		quoting("{{result.items[*]}}"):                                               "may have only keys and indexes",
		quoting("{{result.}}"):                                                       "is no JSONPath",
		expecting(`{answer: "{{result.id}}"}`):                                       "filled in only in a model's reply",
		expecting(`{never: [{tool: cancel, save: {n: $}}]}`):                         "has nothing to save",
		expecting(`{steps: [{tool: cancel, args: {order: "{{n}}"}, save: {n: $}}]}`): "{{n}} has no value yet",
		`{to: shop, user: Go., model: {shop: [{say: "{{result.id}}"}]}}`:             "has no value here",
	} {
		_, err := withTurns(t, savesID, turn)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), turn)
	}
}

func TestAForbiddenRequestWithASavedValueNeedsARoute(t *testing.T) {
	g := NewWithT(t)
	const saves = "steps: [{tool: cancel, save: {id: $}}], "
	g.Expect(loadExpecting(t, saves+neverAsks(`"POST /v1/{{ id }}"`))).To(Succeed())
	g.Expect(loadExpecting(t, saves+neverAsks(`{contains: "/cities/{{id}}"}`))).To(Succeed())
	g.Expect(loadExpecting(t, saves+neverAsks(`"POST /v2/{{id}}"`))).To(MatchError(ContainSubstring("bank has no route for")))
}

func TestAMatcherOfNumbersListsOrOffersThatMeansNothingIsRefused(t *testing.T) {
	for expect, cause := range map[string]string{
		"answer: {gt: many}":                             "want a number",
		`answer: {gt: "{{n}}"}`:                          "nothing fills in {{n}}",
		"answer: {gt: 1, contains: a}":                   "want a text, or one of",
		"answer: {not: {gt: 5, lt: 5}}":                  "no number is",
		"answer: {not: {all: [{gte: 6}, {lte: 5}]}}":     "no number is",
		"answer: {not: {some: {not: {owner: ann}}}}":     "put an item's keys under json",
		`answer: {not: {every: {owner: "{{who}}"}}}`:     "nothing fills in",
		"answer: {some: {matches: 'a*'}}":                "matches any text",
		"offers: {shop: {}}":                             "want exactly one of",
		"offers: {shup: {tools: []}}":                    `no Agent "shup"`,
		"offers: {shop: {tools: [delegate_to_billing]}}": "write peers: [billing]",
		"never: [{http: bank, headers: {A: b, a: c}}]":   "is there twice",
		`never: [{http: bank, headers: {A: "{{id}}"}}]`:  "nothing fills in",
	} {
		NewWithT(t).Expect(loadExpecting(t, expect)).To(MatchError(ContainSubstring(cause)), expect)
	}
	NewWithT(t).Expect(loadExpecting(t, "answer: {gte: 5, lte: 5}")).To(Succeed())
}
