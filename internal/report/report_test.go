package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/onsi/ginkgo/v2/reporters"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func sample(t *testing.T) Run {
	run, err := Read("testdata/format-1.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return run
}

func TestAStoredRunOpensWhole(t *testing.T) {
	stored, _ := os.ReadFile("testdata/format-1.json")
	NewWithT(t).Expect(json.Marshal(sample(t))).To(MatchJSON(stored))
}

func TestWhatIsNoRunIsRefused(t *testing.T) {
	for content, want := range map[string]string{"": "is no run.json", `{"defects": []}`: "is no run.json", `{"version": 99, "specs": 1}`: "use a newer release"} {
		path := filepath.Join(t.TempDir(), "run.json")
		NewWithT(t).Expect(textfile.Write(path, []byte(content))).To(Succeed())
		NewWithT(t).Expect(Read(path)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestOnlyAPassIsAPassInJUnit(t *testing.T) {
	g := NewWithT(t)
	text, err := sample(t).junit()
	var parsed reporters.JUnitTestSuites
	g.Expect(errors.Join(err, xml.Unmarshal(text, &parsed))).To(Succeed())
	g.Expect(parsed.TestSuites[0].TestCases).To(HaveExactElements(
		And(HaveField("Failure", BeNil()), HaveField("Skipped", BeNil())),
		HaveField("Failure.Description", ContainSubstring("layer:    tool")),
		HaveField("Skipped.Message", "unsupported: needs route-timeouts"),
	))
}

func TestJUnitAndTheSummaryNameAScenario(t *testing.T) {
	g := NewWithT(t)
	run := Run{Seconds: 1.23456789, Specs: []Spec{{Text: "A|B greets", Group: "A|B", Labels: []string{"scenario", "mcp"}, Location: "a.scenario.yaml:7", Verdict: Passed}}}
	g.Expect(run.junit()).To(And(
		MatchRegexp(`<testsuite name="kaos-acceptance" tests="1" failures="0" errors="0" time="1.235" skipped="0" timestamp="[^"]+">`),
		MatchRegexp(`<testcase name="A\|B greets" classname="A\|B" time="0.000">\s*<system-out>a.scenario.yaml:7<`),
	))
	g.Expect(run.Markdown()).To(HaveSuffix("|\n| A&#124;B | 1 | 0 | 0 | 0 | 0 | 0 |\n"))
}

func TestTextFromTheSystemUnderTestStaysText(t *testing.T) {
	g := NewWithT(t)
	g.Expect(sample(t).Markdown()).To(And(ContainSubstring("&lt;/script&gt;"), Not(ContainSubstring("<img")), ContainSubstring("| mcp | 0 | 1 |")))
	g.Expect(sample(t).Console()).To(And(ContainSubstring("RED: 1 passed, 1 failed, 1 unsupported"), Not(ContainSubstring("\x1b"))))
}

func TestOnlyASpecsOwnAssertionAboutTheBehaviourCatchesADefect(t *testing.T) {
	about := regexp.MustCompile("storage")
	for _, c := range []struct {
		spec     Spec
		triggers int
		want     string
	}{
		{Spec{Text: "storage", Verdict: Failed}, 1, Caught},
		{Spec{Text: "storage", Verdict: Failed}, 0, NotTriggered},
		{Spec{Text: "storage", Verdict: Passed}, 1, Escaped},
		{Spec{Text: "storage", Verdict: Blocked}, 1, Escaped},
		{Spec{Text: "storage", Verdict: Failed, Reason: "its cleanup failed"}, 1, Escaped},
		{Spec{Text: "routing", Verdict: Failed}, 1, Escaped},
	} {
		NewWithT(t).Expect(Run{Specs: []Spec{c.spec}}.Judge("defect", about, c.triggers).Verdict).To(Equal(c.want), "%v", c)
	}
}

func TestCompareMarksRegressionsAndLargeChangesOfDuration(t *testing.T) {
	g := NewWithT(t)
	change := func(before, after Spec) []Change {
		return Compare(Run{Specs: []Spec{before}}, Run{Specs: []Spec{after}})
	}
	for pair, regression := range map[[2]Verdict]bool{
		{Passed, Failed}: true, {Passed, Blocked}: true, {Passed, Unsupported}: true, {Passed, KnownFailure}: true, {KnownFailure, Failed}: true,
		{Failed, Passed}: false, {Passed, Filtered}: false, {Blocked, Failed}: false,
	} {
		g.Expect(change(Spec{Verdict: pair[0]}, Spec{Verdict: pair[1]})).To(HaveExactElements(HaveField("Regression()", regression)), "%v", pair)
	}
	for seconds, changes := range map[[2]float64]int{{0.1, 0.9}: 0, {10, 12}: 0, {2, 3}: 1, {3, 2}: 1} {
		g.Expect(change(Spec{Seconds: seconds[0]}, Spec{Seconds: seconds[1]})).To(HaveLen(changes), "%v", seconds)
	}
	g.Expect(change(Spec{Text: "old"}, Spec{Text: "new"})).To(HaveExactElements(HaveField("Before", Absent), HaveField("After", Absent)))
}

func TestAnUnknownVerdictOrARepeatedSpecIsRefused(t *testing.T) {
	for specs, cause := range map[string]string{
		`{"text": "a", "verdict": "green"}`: `the verdict "green"`, `{"text": "a"}`: `the verdict ""`,
		`{"text": "a", "verdict": "failed"}, {"text": "a", "verdict": "passed"}`: "twice",
	} {
		path := filepath.Join(t.TempDir(), "run.json")
		NewWithT(t).Expect(textfile.Write(path, []byte(`{"version": 1, "specs": [`+specs+`]}`))).To(Succeed())
		NewWithT(t).Expect(Read(path)).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestTheConsoleNamesWhatNoCaseUsedOnlyIfThereIsAny(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Run{Untouched: []string{"agent shop"}}.Console()).To(ContainSubstring("No case used: agent shop"))
	g.Expect(Run{Untouched: []string{}}.Console()).NotTo(ContainSubstring("No case used"))
}
