package matchers

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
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
