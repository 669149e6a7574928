package checker

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

var payment = Trace{Tools: []Tool{{Name: "list"}}, Steps: []Step{
	{Call: report.Call{Tool: "list", Args: []byte(`{"owner": "bob"}`), Result: `[]`}},
	{Call: report.Call{Tool: "list", Args: []byte(`{"owner": "ann", "password": "hunter"}`), Result: `[{"owner": "ann"}, {"owner": "bob"}]`}},
	{Call: report.Call{HTTP: "bank", Request: "POST /pay", Result: "paid"}, Origin: ByTool, Headers: map[string]string{"accept": "text/plain"}},
}}

func TestAMissingStepNamesWhatItsNearestCallGotWrong(t *testing.T) {
	for step, want := range map[string]struct{ cause, layer string }{
		`{tool: list, args: {owner: eve}}`:                                {`step 1, has "bob" at $.owner in its arguments`, failure.InAgent},
		`{tool: list, args: {page: 2}}`:                                   {`step 1, has no $.page in its arguments`, failure.InAgent},
		`{tool: list, args: {owner: ann}, result: {every: {owner: ann}}}`: {`step 2, has "bob" at $[1].owner in its result`, failure.InTool},
		`{tool: list, args: {owner: ann}, result: {json: [{}, {id: 1}]}}`: {`step 2, has no $[1].id in its result`, failure.InTool},
		`{tool: list, error: gone}`:                                       {`step 1, did not fail`, failure.InTool},
		`{http: bank, request: GET /pay}`:                                 {`step 3, asks for POST /pay`, failure.InTool},
		`{http: bank, result: refused}`:                                   {`step 3, returned "paid"`, failure.InTool},
		`{http: bank, headers: {Accept: text/html}}`:                      {`step 3, was sent with Accept: "text/plain"`, failure.InTool},
		`{http: bank, headers: {Idempotency-Key: k}, times: 1}`:           {`step 3, was sent without the header Idempotency-Key`, failure.InTool},
	} {
		finding := checked(t, Checker{}, "steps: ["+step+"]", payment).Finding
		NewWithT(t).Expect(finding).To(And(HaveField("Cause", HaveSuffix(want.cause)), HaveField("Layer", want.layer)), step)
	}
}

func TestAnArgumentNamedLikeASecretIsNotShownAsTheDifference(t *testing.T) {
	finding := checked(t, Checker{}, "steps: [{tool: list, args: {password: other}}]", Trace{Steps: payment.Steps[1:]}).Finding
	NewWithT(t).Expect(finding.Cause).To(And(ContainSubstring("another $.password"), Not(ContainSubstring("hunter"))))
}

func TestAFailureShowsHowOftenAStepWasExpected(t *testing.T) {
	finding := checked(t, Checker{}, "steps: [{tool: list, times: 3}]", payment).Finding
	NewWithT(t).Expect(finding.Expected).To(Equal("1. any agent calls list (times: 3)"))
}

func TestABrokenNeverIsNamedBesideAnEarlierFailure(t *testing.T) {
	verdict := verdictOn(t, "expect: {steps: [{tool: close}],\nnever: [{tool: list, args: {owner: bob}}]}", payment)
	NewWithT(t).Expect(causeOf(verdict)).To(And(HavePrefix("step 1 did not happen"), ContainSubstring("must never happen")))
}
