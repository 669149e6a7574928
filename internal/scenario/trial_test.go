package scenario

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func TestAPassRateExcusesEveryFailureButAForbiddenStep(t *testing.T) {
	wrong := &failure.Failure{Cause: "wrong"}
	never := &failure.Failure{Cause: "never"}
	passed := try{}
	failed := try{failure: wrong, calls: []report.Call{{Tool: "wrong"}}}
	forbidden := try{failure: wrong, forbidden: never, calls: []report.Call{{Tool: "never"}}}
	for _, c := range []struct {
		tries   []try
		minPass float64
		cause   string
	}{
		{[]try{passed, passed}, 1, ""},
		{[]try{passed, failed}, 0.5, ""},
		{[]try{passed, failed}, 0.6, "wrong"},
		{[]try{failed, failed}, 0.001, "wrong"},
		{[]try{passed, forbidden}, 0.5, "never"},
		{[]try{failed, passed, forbidden, passed}, 0.5, "never"},
	} {
		g := NewWithT(t)
		sum := tally{Rate: report.Rate{Tries: len(c.tries)}}
		for _, result := range c.tries {
			sum.add(result)
		}
		found, calls := sum.verdict(c.minPass)
		if c.cause == "" {
			g.Expect(found).NotTo(HaveOccurred(), "%v", c)
			continue
		}
		g.Expect(found).To(HaveField("Cause", c.cause), "%v", c)
		g.Expect(calls).To(ConsistOf(HaveField("Tool", c.cause)), "%v", c)
	}
}

func TestACasesOwnPassRateWinsOverTheRuns(t *testing.T) {
	g := NewWithT(t)
	sum := tally{Rate: report.Rate{Tries: 2}}
	sum.add(try{})
	sum.add(try{failure: &failure.Failure{Cause: "wrong"}})
	for _, c := range []struct {
		keys   string
		ofRun  float64
		passes bool
	}{{"", 0.5, true}, {"", 1, false}, {"minPass: 1,", 0.5, false}, {"minPass: 0.5,", 1, true}} {
		s, err := format.Parse("a.scenario.yaml", []byte("{version: 1, name: A, cases: [{name: b, "+c.keys+" turns: [{to: x, user: Go.}]}]}"))
		g.Expect(err).NotTo(HaveOccurred())
		found, _ := sum.verdict(trial{Options: Options{MinPass: c.ofRun}, Case: s.Cases[0]}.minPass())
		g.Expect(found == nil).To(Equal(c.passes), "%v", c)
	}
}
