package report

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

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

func TestACostHasTheMedianAndThe99thPercentileOfItsTurns(t *testing.T) {
	g := NewWithT(t)
	var turns []time.Duration
	for i := 200; i > 0; i-- {
		turns = append(turns, time.Duration(i)*time.Millisecond/2)
	}
	cost := CostOf("a chat", turns)
	g.Expect(cost).To(Equal(Cost{Name: "a chat", Count: 200, Median: 50, P99: 99}))
	g.Expect(CostOf("one", turns[:1])).To(Equal(Cost{Name: "one", Count: 1, Median: 100, P99: 100}))

	run := Run{Specs: []Spec{{Verdict: Passed, Costs: []Cost{cost}}}}
	g.Expect([]string{run.Console(), run.Markdown()}).To(HaveEach(ContainSubstring("median 50.0 ms, 99th percentile 99.0 ms, of 200 turns: a chat")))
}

func TestAToolsRequestIsWordedAsTheToolsWithItsStatus(t *testing.T) {
	call := Call{Agent: "desk", Caller: "track", HTTP: "carrier", Request: "GET /9", Status: 503, Failed: true}
	NewWithT(t).Expect(call.String()).To(Equal("desk's track asks carrier for GET /9 -> 503"))
}
