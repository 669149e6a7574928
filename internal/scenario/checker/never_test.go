package checker

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAForbiddenStepIsNoticedWhateverFailedFirst(t *testing.T) {
	const never = "never: [{tool: a}]"
	for name, c := range map[string]struct {
		expect string
		damage func(*Trace)
	}{
		"nothing else":   {never, func(*Trace) {}},
		"times: 0":       {"steps: [{tool: b}, {tool: a, times: 0}]", func(*Trace) {}},
		"a missing step": {never + "\nsteps: [{tool: b}]", func(*Trace) {}},
		"a failed run":   {never, func(trace *Trace) { trace.Failed = true }},
		"a hung turn":    {never, func(trace *Trace) { trace.Hung = "too long" }},
		"a failed tool":  {never, func(trace *Trace) { trace.Steps[0].Failed = true }},
	} {
		trace := oneCall(t, `{}`, `{}`)
		c.damage(&trace)
		verdict := checked(t, Checker{Live: true}, c.expect, trace)
		NewWithT(t).Expect(verdict.Finding).To(HaveOccurred(), name)
		NewWithT(t).Expect(verdict.Forbidden).To(HaveField("Cause", ContainSubstring("must never happen")), name)
	}
}

func TestOtherFailuresAreNotForbiddenSteps(t *testing.T) {
	verdict := checked(t, Checker{Live: true}, "never: [{tool: a, args: {v: 1}}]\nanswer: {not: rude}", Trace{Answer: "rude", Tools: []Tool{{Name: "a"}}})
	NewWithT(t).Expect(verdict).To(And(HaveField("Finding.Cause", "the answer differs"), HaveField("Forbidden", BeNil())))
}

func TestAForbiddenStepThatMayBeHiddenCountsUnlessThatIsAllowed(t *testing.T) {
	g := NewWithT(t)
	trace := Trace{Failed: true, Tools: offered, Gaps: []Gap{{Why: "hidden"}}}
	g.Expect(checked(t, Checker{}, "never: [{tool: a}]", trace).Forbidden).To(HaveField("Cause", ContainSubstring("could not be seen")))
	g.Expect(checked(t, Checker{AllowUnchecked: true}, "never: [{tool: a}]", trace).Forbidden).NotTo(HaveOccurred())
}
