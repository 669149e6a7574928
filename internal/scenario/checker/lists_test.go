package checker

import (
	"testing"

	. "github.com/onsi/gomega"
)

// wordFor says how an expectation fares.
func wordFor(t *testing.T, expect string, trace Trace) string {
	switch verdict := checked(t, Checker{AllowUnchecked: true}, expect, trace); {
	case verdict.Finding != nil:
		return "red"
	case verdict.Unchecked != nil:
		return "unseen"
	}
	return "green"
}

func TestNumbersAndListsErrTowardsRed(t *testing.T) {
	for _, c := range []struct{ matcher, value, asStep, asNever string }{
		{`{gt: 1000}`, `1000.5`, "green", "red"},
		{`{gt: 1000}`, `1000`, "red", "green"},
		{`{gte: 1000}`, `1e3`, "green", "red"},
		{`{gte: 1000}`, `999`, "red", "green"},
		{`{lt: 0}`, `"-1"`, "green", "red"},
		{`{lt: 0}`, `0`, "red", "green"},
		{`{lte: 0x10}`, `16`, "green", "red"},
		{`{lte: 1234567890123456700}`, `1234567890123456701`, "red", "green"},
		{`{gt: 1, lt: 3}`, `2`, "green", "red"},
		{`{gt: 1, lt: 3}`, `3`, "red", "green"},
		{`{gt: 1000}`, `"5,000"`, "red", "unseen"},
		{`{gt: 1000}`, `"Infinity"`, "red", "unseen"},
		{`{gt: 1000}`, `1e999999999`, "red", "unseen"},
		{`{gt: 1000}`, `null`, "red", "green"},
		{`{gt: 1000}`, `[1, 5000]`, "red", "red"},
		{`{gt: 5}`, `{"gt": 5}`, "green", "red"},
		{`{gt: 5, lt: 9}`, `{"gt": 5, "lt": 9}`, "green", "red"},
		{`{gt: 5}`, `{"lt": 9}`, "red", "green"},

		{`{some: {owner: ann}}`, `[{"owner": "bob"}, {"owner": "ann", "n": 1}]`, "green", "red"},
		{`{some: {owner: ann}}`, `[{"owner": "bob"}]`, "red", "green"},
		{`{some: {owner: ann}}`, `{"owner": "ann"}`, "red", "red"},
		{`{some: {gt: 5}}`, `[]`, "red", "green"},
		{`{some: {some: 7}}`, `[[1], [2, 7]]`, "green", "red"},
		{`{every: {n: {lt: 5}}}`, `[{"n": 1}, {"n": 4}]`, "green", "red"},
		{`{every: {n: {lt: 5}}}`, `[{"n": 1}, {"n": 5}]`, "red", "green"},
		{`{every: {n: {lt: 5}}}`, `[{"n": 1}, {}]`, "red", "green"},
		{`{every: 7}`, `[]`, "red", "red"},
		{`{every: 7}`, `null`, "red", "green"},
		{`{not: {some: {gt: 5}}}`, `[]`, "green", "red"},
		{`{every: 5}`, `{"every": 5}`, "green", "red"},
	} {
		g := NewWithT(t)
		trace := oneCall(t, `{}`, `{"v": `+c.value+`}`)
		step := "[{tool: a, args: {v: " + c.matcher + "}}]"
		g.Expect(wordFor(t, "steps: "+step, trace)).To(Equal(c.asStep), "%v", c)
		g.Expect(wordFor(t, "never: "+step, trace)).To(Equal(c.asNever), "%v", c)
	}
}

func TestAnAnswerIsANumberOrAListToo(t *testing.T) {
	g := NewWithT(t)
	g.Expect(wordFor(t, "answer: {gt: 4}", Trace{Answer: " 5\n"})).To(Equal("green"))
	g.Expect(wordFor(t, "answer: {gt: 4}", Trace{Answer: "five"})).To(Equal("red"))
	g.Expect(wordFor(t, "answer: {every: {contains: a}}", Trace{Answer: `["ann", "ada"]`})).To(Equal("green"))
	g.Expect(wordFor(t, "answer: {every: {contains: a}}", Trace{Answer: "ann"})).To(Equal("red"))
}

func TestAForbiddenItemOrBoundThatNoCallCouldHaveIsRefused(t *testing.T) {
	const schema = `{"properties": {"rush": {"type": "boolean"}, "items": {"type": "array", "items": {"properties": {"n": {"type": "integer"}}}}}}`
	trace := oneCall(t, schema, `{"items": [{"n": "7"}]}`)
	for args, cause := range map[string]string{
		"items: {some: {m: 7}}": `takes no argument "items.m"`,
		"rush: {gt: 1}":         "takes no number",
		"items: {some: {n: 7}}": "must never happen",
	} {
		NewWithT(t).Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: {"+args+"}}]", trace))).To(ContainSubstring(cause))
	}
}

func TestAModelIsOfferedExactlyWhatIsNamed(t *testing.T) {
	g := NewWithT(t)
	trace := Trace{Offered: map[string][]string{"x": {"a", "b", "delegate_to_y"}, "y": nil}}
	for offers, want := range map[string]string{
		"{x: {tools: [b, a], peers: [y]}}": "green",
		"{x: {peers: [y]}}":                "green",
		"{y: {tools: [], peers: []}}":      "green",
		"{x: {tools: [a]}}":                "red",
		"{x: {tools: [a, b, c]}}":          "red",
		"{x: {peers: []}}":                 "red",
		"{z: {tools: []}}":                 "unseen",
	} {
		g.Expect(wordFor(t, "offers: "+offers, trace)).To(Equal(want), offers)
	}
	g.Expect(causeOf(checked(t, Checker{}, "offers: {x: {tools: [a, c]}}", trace))).To(HaveSuffix("was also offered b, and was not offered c"))

	trace.Unheard = map[string]string{"x": "hidden"}
	g.Expect(wordFor(t, "offers: {x: {tools: [a, b]}}", trace)).To(Equal("unseen"))
	g.Expect(wordFor(t, "offers: {x: {tools: [a]}}", trace)).To(Equal("red"))
}

func TestAStepsHeadersAreFoundInAnyLetterCase(t *testing.T) {
	g := NewWithT(t)
	trace := oneCall(t, `{}`, `{}`)
	g.Expect(wordFor(t, "never: [{tool: a, headers: {A: b}}]", trace)).To(Equal("unseen"))

	trace.Steps[0].Headers = map[string]string{"idempotency-key": "c7", "x-role": "user, admin"}
	for expect, want := range map[string]string{
		"steps: [{tool: a, headers: {Idempotency-KEY: c7}}]":        "green",
		"steps: [{tool: a, headers: {Idempotency-Key: c8}}]":        "red",
		"steps: [{tool: a, headers: {Other: {matches: .*}}}]":       "red",
		"steps: [{tool: a, headers: {X-Role: admin}}]":              "red",
		"never: [{tool: a, headers: {X-Role: admin}}]":              "red",
		"never: [{tool: a, headers: {Other: {matches: .*}}}]":       "green",
		"never: [{tool: a, headers: {Other: {not: {matches: .}}}}]": "red",
	} {
		g.Expect(wordFor(t, expect, trace)).To(Equal(want), expect)
	}
	g.Expect(causeOf(checked(t, Checker{}, "steps: [{tool: a, headers: {Other: c7}}]", trace))).To(ContainSubstring("without the header Other"))
}
