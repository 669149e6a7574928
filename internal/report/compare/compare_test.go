package compare

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

func runOf(specs ...report.Spec) report.Run { return report.Run{Specs: specs} }

func caseOf(text string, verdict report.Verdict) report.Spec {
	return report.Spec{Text: text, Labels: []string{report.CaseLabel}, Verdict: verdict}
}

func review(before, after report.Spec) Review { return Runs(runOf(before), runOf(after), Options{}) }

func TestASpecThatGotWorseIsARegression(t *testing.T) {
	for pair, regressions := range map[[2]report.Verdict]int{
		{report.Passed, report.Failed}: 1, {report.Passed, report.Blocked}: 1, {report.Passed, report.Unsupported}: 1,
		{report.Passed, report.KnownFailure}: 1, {report.KnownFailure, report.Failed}: 1,
		{report.Failed, report.Passed}: 0, {report.Passed, report.Filtered}: 0, {report.Blocked, report.Failed}: 0,
	} {
		NewWithT(t).Expect(review(report.Spec{Verdict: pair[0]}, report.Spec{Verdict: pair[1]}).Regressions).To(HaveLen(regressions), "%v", pair)
	}
}

func TestOnlyALargeChangeOfDurationIsShownAndNoneIsARegression(t *testing.T) {
	for seconds, changes := range map[[2]float64]int{{0.1, 0.9}: 0, {10, 12}: 0, {2, 3}: 1, {3, 2}: 1} {
		r := review(report.Spec{Verdict: report.Passed, Seconds: seconds[0]}, report.Spec{Verdict: report.Passed, Seconds: seconds[1]})
		NewWithT(t).Expect(r.Durations).To(HaveLen(changes), "%v", seconds)
		NewWithT(t).Expect(r.Err()).To(Succeed())
	}
}

func TestACaseThatIsGoneIsARegression(t *testing.T) {
	stays := caseOf("stays", report.Passed)
	leftOut := caseOf("guards", report.Filtered)
	all, some := &report.Selection{}, &report.Selection{Labels: "billing"}
	scripted := component.List{{Name: report.ScriptedModel}}
	before := report.Run{Selection: all, Parts: scripted, Specs: []report.Spec{stays, caseOf("guards", report.Passed)}}
	for name, c := range map[string]struct {
		after report.Run
		gone  bool
	}{
		"deleted":                    {report.Run{Selection: all, Specs: []report.Spec{stays}}, true},
		"deleted, in a filtered run": {report.Run{Selection: some, Specs: []report.Spec{stays}}, true},
		"deleted, in a shard":        {report.Run{Selection: all, Shard: "1/2", Specs: []report.Spec{stays}}, true},
		"renamed":                    {report.Run{Selection: all, Specs: []report.Spec{stays, caseOf("protects", report.Passed)}}, true},
		"no longer chosen":           {report.Run{Selection: all, Parts: scripted, Specs: []report.Spec{stays, leftOut}}, true},
		"left out by another filter": {report.Run{Selection: some, Parts: scripted, Specs: []report.Spec{stays, leftOut}}, false},
		"in another shard":           {report.Run{Selection: all, Parts: scripted, Shard: "1/2", Specs: []report.Spec{stays, leftOut}}, false},
		"left out of a live run":     {report.Run{Selection: all, Specs: []report.Spec{stays, leftOut}}, false},
	} {
		g := NewWithT(t)
		r := Runs(before, c.after, Options{})
		if !c.gone {
			g.Expect(r).To(And(HaveField("Err()", Succeed()), HaveField("Filtered", 1)), name)
			continue
		}
		g.Expect(r.Console()).To(MatchRegexp(`(?m)^REGRESSION  passed -> (absent|filtered)  guards$`), name)
		g.Expect(r.Err()).To(MatchError(ContainSubstring("--allow-gone")), name)
		allowed := Runs(before, c.after, Options{AllowGone: true})
		g.Expect(allowed).To(And(HaveField("Err()", Succeed()), HaveField("Changed", ContainElement(HaveField("Text", "guards")))), name)
	}
}

func TestWhatElseIsGone(t *testing.T) {
	g := NewWithT(t)
	stays := caseOf("stays", report.Passed)
	g.Expect(Runs(runOf(stays, caseOf("is only live", report.Filtered)), runOf(stays), Options{}).Regressions).To(HaveLen(1))

	ofTheSuite := Runs(runOf(stays, report.Spec{Text: "renamed by a release", Verdict: report.Passed}), runOf(stays), Options{})
	g.Expect(ofTheSuite.Err()).To(Succeed())
	g.Expect(ofTheSuite.Console()).To(HavePrefix("changed     passed -> absent  renamed by a release\n"))

	killed := Runs(runOf(stays), report.Refused("it was killed"), Options{AllowGone: true})
	g.Expect(killed).To(And(HaveField("Changed", BeEmpty()), HaveField("Err()", MatchError("the new run is red: it was killed"))))
}

func TestAChangeOfCostIsShownAndIsNoRegression(t *testing.T) {
	measured := func(median, p99 float64) report.Spec {
		return report.Spec{Verdict: report.Passed, Costs: []report.Cost{{Name: "a chat", Count: 100, Median: median, P99: p99}}}
	}
	g, r := NewWithT(t), review(measured(10, 40), measured(100, 30))
	g.Expect(r.Err()).To(Succeed())
	g.Expect([]string{r.Console(), r.Markdown()}).To(HaveEach(ContainSubstring("median 10.0 -> 100.0 ms (+900%), 99th percentile 40.0 -> 30.0 ms (-25%)")))
}

func TestARepeatedCaseIsComparedByItsShareOfPassesAndByOneTrysTime(t *testing.T) {
	repeated := func(passed, tries int) report.Spec {
		return report.Spec{Text: "routes", Verdict: report.Passed, Seconds: float64(2 * tries), Rate: &report.Rate{Passed: passed, Tries: tries}}
	}
	g := NewWithT(t)
	g.Expect(review(repeated(4, 5), repeated(8, 10)).Console()).To(HavePrefix("before:"))
	fewer := review(repeated(5, 5), repeated(4, 5))
	g.Expect([]string{fewer.Console(), fewer.Markdown()}).To(HaveEach(ContainSubstring("5 of 5 -> 4 of 5")))
}

const deskLock = `agents:
  desk:
    model: tiny
    tools:
      - a
      - b
      - c
      - d
`

func locked(text string) report.Spec {
	spec := caseOf("Shop keeps to its lock", report.Passed)
	spec.Lock = &report.Lock{Path: "agents.lock.yaml", Text: text}
	return spec
}

func TestTheLocksDiffIsBetweenWhatTheRunsSaw(t *testing.T) {
	g := NewWithT(t)
	wider := locked(deskLock + "      - pay\n")
	diff := Diff{Name: "agents.lock.yaml", Text: "@@ -6,3 +6,4 @@ agents > desk > tools\n       - b\n       - c\n       - d\n+      - pay\n"}
	g.Expect(review(locked(deskLock), wider)).To(And(HaveField("Locks", ConsistOf(diff)), HaveField("Err()", Succeed())))
	g.Expect(review(wider, wider).Locks).To(BeEmpty())
	g.Expect(review(caseOf(wider.Text, report.Filtered), wider).Locks).To(BeEmpty())
	g.Expect(review(caseOf("other", report.Passed), wider).Locks).To(ConsistOf(HaveField("Text", ContainSubstring("+agents:\n"))))

	renamed := locked(deskLock)
	renamed.Text = "Store keeps to its lock"
	g.Expect(review(renamed, wider).Locks).To(ConsistOf(diff))

	wider.Verdict, wider.Lock.Diff = report.Failed, "+      - pay\n"
	stale := review(locked(deskLock), wider)
	g.Expect([]string{stale.Console(), stale.Markdown()}).To(HaveEach(And(ContainSubstring("+      - pay"), ContainSubstring("test --update"))))
}
