package worker

import (
	"encoding/json"
	"testing"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
)

func TestEachKindOfFailureIsAnnouncedAndNothingElse(t *testing.T) {
	entry := func(name string, value any) types.ReportEntries {
		text, _ := json.Marshal(value)
		return types.ReportEntries{{Name: name, Value: types.WrapEntryValue(string(text))}}
	}
	observed := failure.Failure{Observed: "41"}
	recorded := func(v report.Verdict, outcome report.Outcome) types.ReportEntries {
		return entry(resultEntry, verdict.Result{Spec: report.Spec{Verdict: v, Outcome: outcome, Failure: &observed}})
	}
	for name, c := range map[string]struct {
		state   types.SpecState
		node    types.NodeType
		entries types.ReportEntries
		want    string
	}{
		"a pass":          {types.SpecStatePassed, 0, recorded(report.Passed, report.Held), `^$`},
		"a known failure": {types.SpecStateSkipped, types.NodeTypeIt, recorded(report.KnownFailure, report.Broken), `^$`},
		"an interrupt":    {types.SpecStateInterrupted, types.NodeTypeIt, nil, `^$`},
		"an assertion":    {types.SpecStateFailed, types.NodeTypeIt, recorded(report.Failed, report.Broken), `^\nFAILED: this\n +observed: 41\n$`},
		"a set-up":        {types.SpecStateFailed, types.NodeTypeBeforeAll, recorded(report.Blocked, report.SetUpFailed), `^\nBLOCKED: this\n`},
		"a cleanup": {
			types.SpecStateFailed, types.NodeTypeCleanupAfterEach, recorded(report.Passed, report.Held), `(?s)^\nFAILED: this\n.*its cleanup failed.*it broke`,
		},
		"an earlier spec": {types.SpecStatePassed, 0, entry(lateEntry, lateFailure{"that", observed}), `^\nFAILED: that\n +observed: 41\n$`},
	} {
		spec := types.SpecReport{LeafNodeText: "this", State: c.state, ReportEntries: c.entries}
		spec.Failure = types.Failure{FailureNodeType: c.node, Message: "it broke"}
		var announced string
		for _, red := range failuresIn(spec, verdict.Rules{}) {
			announced += red.Console()
		}
		NewWithT(t).Expect(announced).To(MatchRegexp(c.want), name)
	}
}
