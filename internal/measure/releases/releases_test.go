package releases

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func with(version string, specs ...report.Spec) Release {
	return Judge(version, report.Run{Specs: specs})
}

func TestAReleaseThatNoSpecCouldLookAtIsUnusable(t *testing.T) {
	g := NewWithT(t)
	g.Expect(with("1", report.Spec{Verdict: report.Passed}, report.Spec{Verdict: report.Filtered})).To(And(HaveField("Verdict", Green), HaveField("Specs", HaveLen(1))))
	g.Expect(with("1", report.Spec{Verdict: report.Passed}, report.Spec{Verdict: report.Blocked}).Verdict).To(Equal(Red))
	g.Expect(Judge("1", report.Run{Problem: "no pais", Specs: []report.Spec{{Verdict: report.Blocked}}})).To(And(HaveField("Verdict", Unusable), HaveField("Note", "no pais")))
}

func TestAnOutcomeIgnoresTheLists(t *testing.T) {
	for want, specs := range map[Outcome][]report.Spec{
		Fails:   {{Verdict: report.KnownFailure, Outcome: report.Broken}, {Verdict: report.Failed, Outcome: report.Broken}},
		Passes:  {{Verdict: report.Passed, Outcome: report.Held}, {Verdict: report.Failed, Outcome: report.Held}},
		Unknown: {{Verdict: report.Unsupported}, {Verdict: report.Blocked}, {Verdict: report.Failed, Outcome: report.Lacking}},
	} {
		for _, spec := range specs {
			NewWithT(t).Expect(with("1", spec).Outcome()).To(Equal(want), "%+v", spec)
		}
	}
}

func TestBisectFindsTheEdgeInFewRuns(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(2, 40).Draw(t, "count")
		edge, silent := rapid.IntRange(1, count-1).Draw(t, "edge"), rapid.IntRange(1, count).Draw(t, "silent")
		var versions []string
		for i := range count {
			versions = append(versions, fmt.Sprint(i))
		}
		runs := 0
		found, err := Bisect(context.Background(), versions, func(_ context.Context, version string) (Release, error) {
			runs++
			if i := slices.Index(versions, version); i == silent && i < count-1 {
				return with(version, report.Spec{Verdict: report.Unsupported}), nil
			} else if i < edge {
				return with(version, report.Spec{Verdict: report.Passed, Outcome: report.Held}), nil
			}
			return with(version, report.Spec{Verdict: report.Failed, Outcome: report.Broken}), nil
		})
		g := NewWithT(t)
		g.Expect(found, err).To(ContainElements(versions[edge-1], versions[edge]))
		g.Expect(found).To(Or(HaveLen(2), HaveExactElements(versions[max(0, silent-1):min(count, silent+2)])))
		g.Expect(runs).To(BeNumerically("<=", 4+bits.Len(uint(count))))
	})
}

func TestBisectRefusesEndsThatAreNotGoodAndBad(t *testing.T) {
	passes := func(_ context.Context, version string) (Release, error) {
		return with(version, report.Spec{Verdict: report.Passed, Outcome: report.Held}), nil
	}
	NewWithT(t).Expect(Bisect(t.Context(), []string{"1", "2"}, passes)).Error().To(MatchError(ContainSubstring("--bad must name a release on which the spec fails, and on 2 it passes")))
}

func TestTheTableJoinsNeighbouringReleases(t *testing.T) {
	fault, fine := report.Spec{Verdict: report.KnownFailure, Reason: "a|b <i>", Labels: []string{"needs-a2a"}}, report.Spec{Verdict: report.Passed}
	table := Table([]Release{with("1", fault, fine), with("2", fine), with("3", fault, fine), with("4", fault, fine), with("5", fault, fine), with("7", fault, fine)},
		[]string{"1", "2", "3", "4", "5", "6", "7"})
	NewWithT(t).Expect(table).To(And(ContainSubstring("| 2 | green | 1 | 0 | 0 | 0 |"), ContainSubstring("| a2a | 1, 3 to 5, 7 |"), ContainSubstring(`| a\|b &lt;i&gt; | 1, 3 to 5, 7 |`)))
}
