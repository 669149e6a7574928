package worker

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
)

func TestTheNextCommandRunsWhatIsRedOrElseWhatWasLeftOut(t *testing.T) {
	g := NewWithT(t)
	green, red := report.Run{Specs: []report.Spec{{Verdict: report.Passed}}}, report.Run{Specs: []report.Spec{{Verdict: report.Blocked}}}
	l := leader{plan: selection.Plan{Command: []string{"suite", "test", "my agents"}}}
	g.Expect(l.next(green)).To(BeNil())
	g.Expect(l.next(red).Command).To(HavePrefix("suite test 'my agents' --failed --artifacts="))
	l.plan.Labels = "billing"
	g.Expect(l.next(green).Command).To(Equal("suite test 'my agents'"))
	l.plan.Command = []string{"suite", "job"}
	g.Expect(l.next(red).Command).To(Equal("suite job --failed --artifacts=artifacts"))
}
