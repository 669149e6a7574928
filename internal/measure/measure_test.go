package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

const (
	theSpec = "A sum is right"
	program = "def add(a, b):\n    total = a + b\n    total = total * 1\n    return total\n\n\ndef idle(a):\n    return a - 2\n"
)

var _ = ginkgo.Describe("A sum", func() { ginkgo.It("is right", func() { ginkgo.Fail("only a fake Do runs it") }) })

// A fake is a lab with no sandbox. Its one spec holds or breaks as a function says.
type fake struct {
	Lab
	*WithT
	out    bytes.Buffer
	source string
	mu     sync.Mutex
	asked  []run.Request
}

func newFake(t *testing.T, holds func(*fake, run.Request) bool) *fake {
	f, installed := &fake{WithT: NewWithT(t)}, filepath.Join(t.TempDir(), "sums")
	f.Expect(textfile.Write(filepath.Join(installed, "add.py"), []byte(program))).To(Succeed())
	artifacts := t.TempDir()
	s, err := settings.From(func(name string) string { return map[string]string{"E2E_ARTIFACTS": artifacts}[name] })
	f.Expect(err).NotTo(HaveOccurred())
	f.Lab = Lab{Settings: s, Out: &f.out}
	f.Published = func(context.Context) ([]string, error) { return []string{"0.1.0", "0.2.0", "0.3.0", "0.4.0"}, nil }
	f.Start = func(_ context.Context, _ settings.Settings, change func(*sandbox.Options)) (Sandbox, error) {
		running, options := &sandbox.Sandbox{Description: sandbox.Description{Dir: t.TempDir()}}, sandbox.Options{TraceDir: t.TempDir()}
		if f.source = running.Source(); change != nil {
			change(&options)
		}
		trace := os.WriteFile(filepath.Join(options.TraceDir, "run-1-pod"), []byte("1 sums/add.py 2\n1 sums/add.py 3\n1 sums/add.py 4\n"), 0o600)
		return Sandbox{running, func() {}}, errors.Join(trace, os.Mkdir(f.source, 0o700), os.Symlink(installed, filepath.Join(f.source, "sums")))
	}
	f.Do = func(_ context.Context, r run.Request, _ io.Writer) (report.Run, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.asked = append(f.asked, r)
		spec := report.Spec{Text: theSpec, Verdict: report.Passed, Outcome: report.Held, Process: 1, Seconds: 2}
		if !holds(f, r) {
			spec.Verdict, spec.Outcome = report.Failed, report.Broken
		}
		record := report.Run{Version: 1, ID: "run", Started: time.Unix(0, 0), Specs: []report.Spec{spec}}
		if r.Settings.Defect != "" {
			record.Defect = record.Judge(r.Settings.Defect, regexp.MustCompile(""), 1)
		}
		return record, record.Write(r.Settings.Artifacts)
	}
	return f
}

func (f *fake) request() run.Request {
	return f.on(Sandbox{}, report.Selection{Focus: []string{"sum"}})
}

func stillAdds(f *fake, _ run.Request) bool {
	text, _ := os.ReadFile(filepath.Join(f.source, "sums", "add.py"))
	return strings.Contains(string(text), "a + b\n")
}

func before(version string) func(*fake, run.Request) bool {
	return func(_ *fake, r run.Request) bool { return r.Settings.AgentPackage < tools.Runtime+"=="+version }
}

func TestMutantsAreCaughtOnlyWhereASpecNoticesAndASurveyResumes(t *testing.T) {
	f := newFake(t, stillAdds)
	f.Expect(f.Mutants(t.Context(), Draws{Count: 1, Seed: new(int64(5))})).To(Succeed())
	f.Expect(f.Mutants(t.Context(), Draws{Count: 3})).To(Succeed())
	f.Expect(f.out.String()).To(And(
		ContainSubstring("Seed 5; 1 of 3 mutants are done"), MatchRegexp(`caught .* sums/add.py:2 `),
		ContainSubstring("Escaped sums/add.py:3, with 1 specs"), ContainSubstring("Escaped sums/add.py:8, with 0 specs"), ContainSubstring("1 of 3 mutants caught"),
	))
	f.Expect(f.asked).To(HaveLen(4), "one control, two runs for the catch and one for the escape")
	f.Expect(f.asked[0].Settings.OwnFixtures).To(BeTrue(), "the control's pods each serve one process")
}

func TestNoMutantIsTriedAfterARedControl(t *testing.T) {
	f := newFake(t, func(*fake, run.Request) bool { return false })
	f.Expect(f.Mutants(t.Context(), Draws{Count: 1})).To(MatchError(ContainSubstring("red with no mutant")))
	f.Expect(f.asked).To(HaveLen(1))
}

func TestCoverageCountsTheTracedStatementsInFunctions(t *testing.T) {
	f := newFake(t, stillAdds)
	f.Expect(f.Coverage(t.Context(), report.Selection{Labels: "mcp"})).To(Succeed())
	f.Expect(f.out.String()).To(ContainSubstring(" 75.0%  of the statements"))
	f.Expect(f.asked).To(HaveExactElements(And(HaveField("Select.Labels", "mcp"), HaveField("Target", Not(BeNil())))))
}

func TestADefectIsCaughtOnlyIfItsSpecFailsTwice(t *testing.T) {
	steady, flaky := sandbox.Defects()[0].Name, sandbox.Defects()[1].Name
	f := newFake(t, func(_ *fake, r run.Request) bool {
		return r.Settings.Defect == "" || r.Settings.Defect == flaky && r.Select.Only != nil
	})
	f.Settings.Defect, f.Out = steady+","+flaky, io.Discard
	f.Expect(f.Defects(t.Context(), report.Selection{})).To(MatchError(ContainSubstring("1 not caught")))
	f.Expect(os.ReadFile(f.path("defects.json"))).To(MatchJSON(fmt.Sprintf(
		`{"defects": [{"name": %q, "verdict": "caught", "caught_by": [%q]}, {"name": %q, "verdict": "escaped", "caught_by": []}]}`, steady, theSpec, flaky)))
}

func TestReleasesRepeatsOnlyWhatWasNotGreenWithTheSameRequest(t *testing.T) {
	f := newFake(t, before("0.4.0"))
	for _, want := range []int{3, 1} {
		f.asked = nil
		f.Expect(f.Releases(t.Context(), f.request(), ">=0.2.0")).To(MatchError(run.ErrRed))
		f.Expect(f.asked).To(HaveLen(want))
	}
	f.Expect(f.out.String()).To(ContainSubstring("2 green, 1 red, 0 unusable"))
	f.asked = nil
	f.Expect(f.Releases(t.Context(), f.on(Sandbox{}, report.Selection{}), "0.2.0")).To(Succeed())
	f.Expect(f.asked).To(HaveLen(1))
}

func TestBisectNamesTheFirstReleaseThatFails(t *testing.T) {
	f := newFake(t, before("0.3.0"))
	f.Expect(f.Bisect(t.Context(), f.request(), "v0.1.0", "0.4.0")).To(Succeed())
	f.Expect(f.out.String()).To(HaveSuffix("The first release on which it fails is 0.3.0\n"))
	f.Expect(f.Bisect(t.Context(), f.request(), "0.3.0", "0.4.0")).To(Satisfy(run.IsBadInput))
}
