package python

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// benchWith has one file, "abcd", whose first line the spec "near" reaches. judge sees that file as each run does.
func benchWith(t *testing.T, judge func(text, spec string) report.Spec) Bench {
	source := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(source, "f.py"), []byte("abcd"), 0o600)).To(Succeed())
	trace := &Trace{during: map[Line]map[string]bool{{"f.py", 1}: {"near": true}}}
	return Bench{Source: source, Trace: trace, Run: func(_ context.Context, specs []string, _ bool) (run report.Run, err error) {
		text, err := os.ReadFile(filepath.Join(source, "f.py"))
		for _, name := range specs {
			if spec := judge(string(text), name); spec.Verdict != "" {
				spec.Text = name
				run.Specs = append(run.Specs, spec)
			}
		}
		return run, err
	}}
}

var (
	passed = report.Spec{Verdict: report.Passed, Outcome: report.Held}
	failed = report.Spec{Verdict: report.Failed, Outcome: report.Broken}
)

func TestOnlyASpecThatFailsItsOwnAssertionTwiceCatchesAMutant(t *testing.T) {
	try := func(runs ...report.Spec) (Mutant, error) {
		return benchWith(t, func(string, string) (next report.Spec) {
			next, runs = runs[0], append(runs[1:], runs[0])
			return next
		}).Try(t.Context(), Draw{Mutant: Mutant{Line: Line{"f.py", 1}}, First: 1, Last: 1, InFunction: true})
	}
	g := NewWithT(t)
	g.Expect(try(failed)).To(And(HaveField("Verdict", report.Caught), HaveField("CaughtBy", []string{"near"})))
	for name, runs := range map[string][]report.Spec{
		"a flake":                     {failed, passed},
		"a failed cleanup":            {{Verdict: report.Failed, Outcome: report.CleanupFailed}},
		"a known failure that passed": {{Verdict: report.Failed, Outcome: report.Held}},
		"a pinned spec":               {{Verdict: report.Failed, Outcome: report.Broken, Labels: []string{"pinned"}}},
	} {
		g.Expect(try(runs...)).To(HaveField("Verdict", report.Escaped), name)
	}
	_, err := try(report.Spec{})
	g.Expect(err).To(MatchError(ContainSubstring("could not run")), "a killed run")
}

func TestEachRedSpecIsBlamedOnItsHarmlessChanges(t *testing.T) {
	bench := benchWith(t, func(text, spec string) report.Spec {
		if strings.Contains(text, spec) {
			return failed
		}
		return passed
	})
	var changes []Change
	for i, letter := range []string{"AA", "B", "C", "D"} {
		changes = append(changes, Change{Edits: []edit{{File: "f.py", Start: i, End: i + 1, Text: letter}}})
	}
	g := NewWithT(t)
	g.Expect(bench.Blame(t.Context(), changes, []string{"B", "CD", "E"})).To(Succeed())
	g.Expect(changes).To(HaveExactElements(
		HaveField("Red", BeEmpty()), HaveField("Red", []string{"B"}), HaveField("Red", []string{"CD"}), HaveField("Red", []string{"CD"})))
	g.Expect(os.ReadFile(filepath.Join(bench.Source, "f.py"))).To(BeEquivalentTo("abcd"))
}
