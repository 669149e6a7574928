package checker

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// twoClaims has two claims opened, and the second one paid.
var twoClaims = Trace{
	Answer: `{"paid": "c2"}`,
	Tools:  []Tool{{Name: "open"}, {Name: "pay"}},
	Steps: []Step{
		{Call: report.Call{Tool: "open", Result: "Opened."}, Parts: []string{`{"id": "c1"}`}},
		{Call: report.Call{Tool: "open", Result: `{"id": "c2"}`}},
		{Call: report.Call{Tool: "pay", Args: []byte(`{"id": "c2"}`), Result: "1234567890123456789"}},
	},
}

func verdictOn(t *testing.T, keys string, trace Trace) Verdict {
	s, err := format.Parse("a.scenario.yaml", []byte("{version: 1, name: A, cases: [{name: b, turns: [{to: x, user: Go., "+keys+"}]}]}"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Checker{}.Turn(t.Context(), s.Cases[0].Turns[0], trace)
}

func TestEachStepSavesFromACallOfItsOwn(t *testing.T) {
	verdict := verdictOn(t, `save: {paid: $.paid}, expect: {
		steps: [{tool: open, save: {a: $.id}}, {tool: open, save: {b: $.id}}, {tool: pay, args: {id: "{{b}}"}, save: {n: $}}],
		never: [{tool: pay, args: {id: "{{a}}"}}], answer: {contains: "{{b}}"}}`, twoClaims)
	NewWithT(t).Expect(verdict).To(Equal(Verdict{Saved: format.Saved{"a": "c1", "b": "c2", "n": json.Number("1234567890123456789"), "paid": "c2"}}))
}

func TestATurnIsRedIfAValueCannotBeSavedOrIsWrong(t *testing.T) {
	const opens = "{tool: open, save: {a: $.id}}"
	for keys, cause := range map[string]string{
		"save: {id: $.id}": "id could not be saved: $.id selects nothing",
		`expect: {steps: [{tool: open, save: {a: $.no}}, {tool: pay, args: {id: "{{a}}"}}]}`:        "a could not be saved",
		"expect: {steps: [{tool: pay, args: {id: c1}, save: {a: $}}]}":                              "step 1 did not happen",
		"expect: {steps: [{tool: pay}, {tool: pay, save: {a: $}}]}":                                 "step 2 has no call of its own",
		`expect: {steps: [` + opens + `, {tool: pay, args: {id: "{{a}}"}}]}`:                        `step 2 did not happen`,
		`expect: {steps: [{tool: open}, ` + opens + `], never: [{tool: pay, args: {id: "{{a}}"}}]}`: "must never happen",
	} {
		NewWithT(t).Expect(causeOf(verdictOn(t, keys, twoClaims))).To(ContainSubstring(cause), keys)
	}
	hidden := Trace{Gaps: []Gap{{Why: "hidden"}}}
	NewWithT(t).Expect(causeOf(verdictOn(t, "expect: {steps: ["+opens+"]}", hidden))).To(ContainSubstring("step 1 could not be seen: hidden"))
}
