package matchers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

func TestAShapeHoldsOnlyForWhatItDescribes(t *testing.T) {
	g := NewWithT(t)
	for template, texts := range map[string][2]string{
		`{a: 1}`:         {`{"a": 1, "b": 2}`, `{"a": "1"}`},
		`{a: null}`:      {`{"a": null}`, `{}`},
		`{}`:             {`{}`, `{"a": 1}`},
		`[1, 2]`:         {`[1, 2]`, `[1, 2, 3]`},
		`{a: <any>}`:     {`{"a": [null]}`, `{}`},
		`{a: <absent>}`:  {`{}`, `{"a": null}`},
		`[<number>]`:     {`[0.5]`, `["1"]`},
		`<now>`:          {fmt.Sprint(time.Now().Unix()), `0`},
		`<time>`:         {`"` + time.Now().Format(time.RFC3339) + `"`, `"2001-01-01T00:00:00Z"`},
		`"~id_[0-9]{2}"`: {`"id_12"`, `"id_123"`},
	} {
		g.Expect(json.RawMessage(texts[0])).To(HaveShape(template))
		g.Expect(json.RawMessage(texts[1])).NotTo(HaveShape(template))
	}
	g.Expect(HaveShape(`{a: [{b: 1}]}`).FailureMessage(json.RawMessage(`{"a": [{"b": 2}]}`))).To(Equal("the JSON at $.a[0].b\nExpected\n    2\nto be 1"))
	g.Expect(HaveShape(`{`).Match(1)).Error().To(HaveOccurred())
}

func TestAnArgumentOfAShapeStaysText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-z][ -~\n\täö]*`).Draw(t, "text")
		NewWithT(t).Expect([]string{text}).To(And(HaveShape(`[%s]`, text), Not(HaveShape(`[%s]`, text+"x"))))
	})
}

func TestAFailureNamesTheOnePlaceWhereLongValuesDiffer(t *testing.T) {
	long := strings.Repeat("word ", 100)
	items := slices.Repeat([]any{map[string]any{"role": "user"}}, 20)
	other := append([]any{map[string]any{"role": "tool"}}, items...)
	for _, c := range []struct {
		actual           any
		matcher          OmegaMatcher
		object, observed string
	}{
		{other, HaveShape(`%s`, items), "the JSON at $[0].role", `"tool", in a list of 21`},
		{items[1:], HaveShape(`%s`, items), "the JSON at $[19]", "<absent>, in a list of 19"},
		{items, HaveShape(`%s`, items[1:]), "the JSON at $[19]", `{"role":"user"}, in a list of 20`},
		{[]string{"sword " + long}, HaveShape(`[%s]`, long), "the JSON at $[0]", "506 characters, with \"sword word"},
		{gateway.Reply{Text: long[:400]}, HaveText(long), "the reply's text", "400 characters"},
		{map[string]any{"a": long, "b": map[string]any{}}, ContainFields(map[string]any{"a": long, "b": map[string]any{"c": 1}}), "the JSON at $.b.c", "<absent>"},
		{map[string]any{"a": other[:20]}, ContainFields(map[string]any{"a": items}), "the JSON at $.a[0].role", "tool"},
	} {
		NewWithT(t).Expect(failure.Of(c.actual, c.matcher, false)).To(And(HaveField("Object", c.object), HaveField("Observed", HavePrefix(c.observed))))
	}
}
