package mutate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// A fakeBench gives each trial the run that it chooses.
type fakeBench func(trial) report.Run

func (f fakeBench) run(_ context.Context, t trial) (report.Run, error) { return f(t), nil }

func (fakeBench) offered(context.Context, *format.Scenario) map[string][]string { return nil }

func ended(verdict report.Verdict, outcome report.Outcome, cause string) report.Run {
	spec := report.Spec{Text: "Shop pays", Verdict: verdict, Outcome: outcome, Failure: &failure.Failure{Cause: cause}}
	return report.Run{Version: report.FormatVersion, Specs: []report.Spec{spec}}
}

var (
	green = ended(report.Passed, report.Held, "")
	red   = ended(report.Failed, report.Broken, "a step did not happen")
)

func (t trial) has(words string) bool {
	return t.mutant != nil && strings.Contains(t.mutant.String(), words)
}

func surveyed(t *testing.T, count int, runs fakeBench) (*survey, error) {
	s := &survey{bench: runs, scenarios: []*format.Scenario{load(t, scenarioText)}, out: &strings.Builder{}}
	if err := s.begin(t.Context()); err != nil {
		return s, err
	}
	return s, s.tryAll(t.Context(), mutants(false, s.scenarios...), count)
}

func TestARedBaselineIsRefused(t *testing.T) {
	s, err := surveyed(t, 3, func(trial) report.Run { return red })
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("red with no mutant")))
	NewWithT(t).Expect(s.results).To(BeEmpty())
}

func TestAMutantThatCouldNotBeRunIsNotCaughtAndAnotherIsDrawn(t *testing.T) {
	g := NewWithT(t)
	s, err := surveyed(t, 3, func(t trial) report.Run {
		switch {
		case t.has("changes in pay"):
			return ended(report.Blocked, report.SetUpFailed, "its pod crashes")
		case t.has("loses the server"):
			return ended(report.Failed, report.Broken, scenario.Unplayable)
		case t.has("loses the peer"):
			return red
		}
		return green
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.with("")).To(ConsistOf(HaveField("Reason", HavePrefix("its pod crashes")), HaveField("Reason", HavePrefix(scenario.Unplayable))))
	g.Expect(s.with(report.Caught)).To(ConsistOf(HaveField("CaughtBy", ConsistOf("Shop pays"))))
	g.Expect(s.with(report.Escaped)).To(HaveLen(2))
}

func TestLeftoversCatchNothing(t *testing.T) {
	for name, leavesState := range map[string]func(trial) bool{
		"of any run":  func(trial) bool { return true },
		"of a mutant": func(t trial) bool { return t.has("gains the server") },
	} {
		isDirty := false
		s, err := surveyed(t, 20, func(t trial) report.Run {
			fails := isDirty && !t.anew || t.has("loses the peer")
			isDirty = isDirty && !t.anew || leavesState(t)
			return map[bool]report.Run{true: red, false: green}[fails]
		})
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(s.with(report.Caught)).To(ConsistOf(HaveField("Change", "Agent/desk loses the peer clerk")), name)
	}
}

func TestTooFewCaughtIsRedInTheReportsToo(t *testing.T) {
	s, _ := surveyed(t, 2, func(t trial) report.Run { return map[bool]report.Run{true: red, false: green}[t.has("changes in pay")] })
	for share, isGreen := range map[float64]bool{0: true, 0.5: true, 0.51: false} {
		g, folder := NewWithT(t), t.TempDir()
		t.Setenv("GITHUB_STEP_SUMMARY", "")
		err := Command{Seed: 5, MinCaught: share}.publish(s, folder, nil)
		g.Expect(err == nil).To(Equal(isGreen), "%v: %v", share, err)

		record, readErr := report.Read(filepath.Join(folder, "run.json"))
		text, fileErr := os.ReadFile(filepath.Join(folder, resultsFile))
		g.Expect(cmp.Or(readErr, fileErr)).To(Succeed())
		g.Expect(record).To(And(HaveField("Green()", isGreen), HaveField("Mutants.Mutants", HaveLen(2))))
		for _, part := range []string{
			`"seed": 5`, `"file": "testdata/app.yaml"`, `"line": 32`, `"verdict": "escaped"`, `"caught_by": []`, `"tried": 1`, `"redrawn": []`,
		} {
			g.Expect(string(text)).To(ContainSubstring(part))
		}
	}
}
