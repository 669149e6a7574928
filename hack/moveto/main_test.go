package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var (
	newest = component.Newest(component.Agent)
	next   = semver.MustParse(newest).IncMinor().String()
)

// inACopy makes the working folder one with the checkout's files that a move edits. It gives a function that reads them.
func inACopy(t *testing.T) (contents func() map[string]string) {
	g, folder := NewWithT(t), t.TempDir()
	t.Chdir("../..")
	files, _ := filepath.Glob(pinsFolder + "/*.pypi.txt")
	files = slices.Concat(files, slices.Collect(maps.Keys(defaults)), []string{listFile})
	contents = func() map[string]string {
		all := map[string]string{}
		for _, file := range files {
			text, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			all[file] = string(text)
		}
		return all
	}
	for file, text := range contents() {
		g.Expect(textfile.Write(filepath.Join(folder, file), []byte(text))).To(Succeed())
	}
	t.Chdir(folder)
	return contents
}

// runOn gives a run with that runtime, in which each known failure is as it was.
func runOn(g Gomega, version string) report.Run {
	list, _, err := known.Load("")
	g.Expect(err).NotTo(HaveOccurred())
	run := report.Run{Version: report.FormatVersion, Specs: []report.Spec{{Text: "any", Verdict: report.Passed}}}
	run.Components = component.List{{Name: component.Agent, Version: version, Real: true}, {Name: component.Operator, Version: "stand-in"}}
	for _, entry := range list {
		run.Specs = append(run.Specs, report.Spec{Text: entry.Spec, Verdict: report.KnownFailure, Reason: entry.Reason})
	}
	return run
}

// moveWith gives a move whose make leaves that run, and whose resolver ends so.
func moveWith(run report.Run, resolved error) (move, *strings.Builder) {
	out := &strings.Builder{}
	return move{from: newest, to: next, out: out, command: func(program string, _ ...string) error {
		if program == "make" {
			return textfile.WriteJSON("artifacts/run.json", run)
		}
		return resolved
	}}, out
}

func TestAMoveLeavesTheOldReleaseInNoDefaultAndNoRange(t *testing.T) {
	g, contents := NewWithT(t), inACopy(t)
	before := contents()
	m, out := moveWith(runOn(g, next), nil)
	g.Expect(m.do("artifacts")).To(Succeed())

	after := contents()
	for file := range defaults {
		g.Expect(after[file]).To(Equal(strings.ReplaceAll(before[file], newest, next)), file)
	}
	for file, text := range after {
		head, _, _ := strings.Cut(text, "\n") // the resolver writes the rest of a list
		g.Expect(head).NotTo(ContainSubstring(newest), file)
	}
	g.Expect(after[listFile]).To(And(ContainSubstring("<="+next), Not(ContainSubstring("<="+newest))))
	g.Expect(strings.Count(after[listFile], "\n")).To(Equal(strings.Count(before[listFile], "\n")))
	g.Expect(contents()[pinsFolder+"/agent.pypi.txt"]).To(HavePrefix("# pydantic-ai-server==" + next))
	g.Expect(out.String()).To(And(ContainSubstring("0 are fixed"), ContainSubstring("\n    operator\n"), Not(ContainSubstring("red spec"))))
}

func TestAMoveThatCannotBeMadeKeepsTheRangesAndTheDefaults(t *testing.T) {
	g, contents := NewWithT(t), inACopy(t)
	before := contents()
	for _, version := range []string{"", "latest", "v" + next, next + "-dev", newest, "0.1.0"} {
		m, _ := moveWith(runOn(g, next), nil)
		m.to = version
		g.Expect(m.do("artifacts")).To(MatchError(ContainSubstring("must be a release after " + newest)))
	}
	m, _ := moveWith(runOn(g, next), errors.New("no solution"))
	g.Expect(m.do("artifacts")).To(MatchError(ContainSubstring("cannot be resolved: no solution")))
	g.Expect(contents()).To(Equal(before))

	for cause, run := range map[string]report.Run{"no sandbox": report.Refused("no sandbox"), "has the runtime " + newest: runOn(g, newest)} {
		m, _ := moveWith(run, nil)
		g.Expect(m.do("artifacts")).To(MatchError(ContainSubstring(cause)))
		for file, text := range contents() {
			g.Expect(text == before[file] || strings.HasPrefix(file, pinsFolder)).To(BeTrue(), file)
		}
	}
}

func TestARedSpecIsListedAndTheMoveEndsRed(t *testing.T) {
	g, contents := NewWithT(t), inACopy(t)
	run := runOn(g, next)
	run.Specs = append(run.Specs, report.Spec{Text: "A new fault", Verdict: report.Failed})
	m, out := moveWith(run, nil)
	g.Expect(m.do("artifacts")).To(MatchError(ContainSubstring("the move is made")))
	g.Expect(out.String()).To(ContainSubstring(":\n    A new fault\n"))
	g.Expect(contents()["hack/kind/lib.sh"]).To(ContainSubstring("KAOS_VERSION:=" + next))
}

func TestOnlyAFaultThatWasSeenFixedKeepsItsRange(t *testing.T) {
	const list = `failures:
  - &first # a remark
    spec: fixed
    component: agent
    versions: ">=0.4.0 <=1.2.3"
    reason: Odd.
  - <<: *first
    spec: still there
  - {<<: *first, spec: fixed too}
  - &second
    spec: red
    component: agent
    versions: "1.2.3"
    reason: Odd.
  - <<: *second
    spec: fixed as well
  - <<: *second
    spec: passes by chance
    mayPass: true
  - spec: passes on a stand-in
    component: operator
    versions: <=1.2.3
  - {spec: fixed long ago, component: agent, versions: "<=1.2.30 <0.5.0"}
  - {spec: another maker's, component: litellm, versions: "<=1.2.3"}
`
	run := report.Run{Components: component.List{{Name: component.Agent, Version: "1.3.0", Real: true}, {Name: component.Operator, Version: "1.3.0"}}}
	for _, text := range []string{"fixed", "fixed too", "fixed as well", "passes by chance", "passes on a stand-in"} {
		run.Specs = append(run.Specs, report.Spec{Text: text, Verdict: report.Passed})
	}
	run.Specs = append(run.Specs, report.Spec{Text: "still there", Verdict: report.KnownFailure, Reason: "Odd."})
	run.Specs = append(run.Specs, report.Spec{Text: "red", Verdict: report.Failed})

	g := NewWithT(t)
	moved, found, err := move{from: "1.2.3", to: "1.3.0"}.moveRanges([]byte(list), run)
	g.Expect(string(moved), err).To(Equal(strings.NewReplacer(
		"    spec: still there", "    versions: \">=0.4.0 <=1.3.0\"\n    spec: still there",
		`"1.2.3"`, `">=1.2.3 <=1.3.0"`,
		"    spec: fixed as well", "    versions: \"1.2.3\"\n    spec: fixed as well",
		": <=1.2.3", ": <=1.3.0",
	).Replace(list)))
	g.Expect([]int{len(found.seen), len(found.fixed), len(found.unseen)}).To(Equal([]int{1, 3, 3}))
}

func TestAnyEntryOfTheListCanHaveARangeOfItsOwn(t *testing.T) {
	text, err := os.ReadFile("../../" + listFile)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		want, _, _ := parseList(text)
		want[rapid.IntRange(0, len(want)-1).Draw(t, "entry")].Versions = "<=9.9.9"
		var ranges []string
		for _, entry := range want {
			ranges = append(ranges, entry.Versions)
		}
		moved, err := setRanges(text, ranges)
		g.Expect(err).NotTo(HaveOccurred())
		got, _, err := parseList(moved)
		g.Expect(got, err).To(Equal(want))
	})
}
