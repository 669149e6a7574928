package scenario

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func TestAWatchRunsAllThatHasNotPassedAsItNowIs(t *testing.T) {
	g := NewWithT(t)
	var scenarios []*format.Scenario
	for _, name := range []string{"green", "saved", "red", "filtered"} {
		scenarios = append(scenarios, &format.Scenario{Name: name, Source: yamlfile.Source{Name: name}})
	}
	specs := []selection.Spec{{Container: "green"}, {Container: "saved"}, {Container: "red"}}
	w := watcher{
		saved:  map[string]string{"green": "1", "saved": "2", "red": "1", "filtered": "1"},
		passed: map[string]string{"green": "1", "saved": "1"},
	}
	g.Expect(w.pending(scenarios, specs)).To(Equal(scenarios[1:3]))
	g.Expect(w.pending(scenarios[:1], specs)).To(Equal(scenarios[:1]), "the others were deleted")
}

func TestAScenarioMayPassInARedRun(t *testing.T) {
	g := NewWithT(t)
	record := report.Run{Specs: []report.Spec{
		{Group: "a", Verdict: report.Passed}, {Group: "b", Verdict: report.Passed}, {Group: "b", Verdict: report.Blocked},
	}}
	g.Expect([]bool{hasPassed(record, "a"), hasPassed(record, "b"), hasPassed(record, "absent")}).To(Equal([]bool{true, false, false}))
	record.Problem = "the target was lost"
	g.Expect(hasPassed(record, "a")).To(BeFalse())
}
