package worker

import (
	"testing"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
)

func TestAFailureThatOnlyGinkgoSawIsTakenOver(t *testing.T) {
	for name, c := range map[string]struct {
		ours  report.Verdict
		state types.SpecState
		node  types.NodeType
		want  report.Outcome
	}{
		"a pass":                           {report.Passed, types.SpecStatePassed, 0, ""},
		"a known failure":                  {report.KnownFailure, types.SpecStateSkipped, types.NodeTypeIt, ""},
		"our own failure":                  {report.Failed, types.SpecStateFailed, types.NodeTypeIt, ""},
		"an interrupt":                     {"", types.SpecStateInterrupted, types.NodeTypeIt, ""},
		"Ginkgo's Fail":                    {"", types.SpecStateFailed, types.NodeTypeIt, report.Broken},
		"a goroutine, beside a pass":       {report.Passed, types.SpecStatePanicked, types.NodeTypeIt, report.Broken},
		"a time limit in the set-up":       {"", types.SpecStateTimedout, types.NodeTypeBeforeAll, report.SetUpFailed},
		"a cleanup, after a known failure": {report.KnownFailure, types.SpecStateFailed, types.NodeTypeCleanupAfterEach, report.CleanupFailed},
	} {
		spec := types.SpecReport{State: c.state, Failure: types.Failure{FailureNodeType: c.node, Message: "it broke"}}
		outcome, f := failureOnlyGinkgoSaw(verdict.Result{Spec: report.Spec{Verdict: c.ours}}, spec)
		NewWithT(t).Expect(outcome).To(Equal(c.want), name)
		NewWithT(t).Expect(f != nil).To(Equal(c.want != ""), name)
	}
}

func TestARerunLineStartsWithTheProgramAsItWasTyped(t *testing.T) {
	l := &leader{}
	l.plan.Command = []string{"bin/kaos-acceptance", "test", "my agents"}
	NewWithT(t).Expect(l.command("--focus=x")).To(Equal("bin/kaos-acceptance test 'my agents' --focus=x"))
	l.plan.Whole = true
	NewWithT(t).Expect(l.command("--focus=x")).To(Equal("bin/kaos-acceptance test 'my agents'"))
}
