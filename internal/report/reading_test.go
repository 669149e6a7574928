package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// whole is as large as a real run, in four processes.
func whole(t *testing.T) Run {
	run := sample(t)
	run.Processes = 4
	for i := range 500 {
		spec := Spec{Text: fmt.Sprint("Spec ", i), Labels: []string{Shards[i%3]}, Verdict: Passed, Real: new(i%5 > 0), Process: 1 + i%4, Start: float64(i / 60 * 60), Seconds: 0.01}
		if i < 3 {
			spec.Verdict, spec.Reason = KnownFailure, []string{"A retry doubles the effect.", "Usage is zero."}[i/2]
		}
		run.Specs = append(run.Specs, spec)
	}
	return run
}

func TestThePageAnswersAReadersQuestions(t *testing.T) {
	b := openBrowser(t)
	for _, check := range []func(tab, Run){checkBack, checkFaults, checkWhatWasNotReal, checkOpenFailure, checkSearch, checkKeyboard, checkSmallAndFullScreens} {
		b.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(1200, 700))
		check(b, whole(t))
	}
}

func checkBack(b tab, run Run) {
	b.show(run)
	b.press("notes", "First.")
	b.press("scrubber", kb.Home)
	other := b
	other.dir = filepath.Join(b.dir, "other")
	other.show(run)
	b.press("notes", kb.End+" Second.")
	b.do(chromedp.NavigateBack())
	b.Expect(b.eval("location.href")).NotTo(HaveSuffix("other/report.html"))
	b.Expect(b.eval(`byId("notes").value`)).To(Equal("First. Second."))
	b.press("notes", kb.End+" Third.")
	b.Expect(b.eval(`storage.load("notes").text`)).To(Equal("First. Second. Third."))
	b.Expect(b.eval(`parseFloat(byId("clock").textContent) - byId("scrubber").value`)).To(BeZero())
}

func checkFaults(b tab, run Run) {
	b.show(run)
	b.Expect(b.text("fault-list")).To(Equal("A retry doubles the effect. 2 specsUsage is zero. 1 spec"))
	b.click("#fault-list a")
	b.Eventually(b.eval).WithArguments(shownSpecs).Should(Equal(2.0))
	b.click(`#counts a[href*="known-failure"]`)
	b.Eventually(b.text).WithArguments("found").Should(HavePrefix("1 of 503"))
}

func checkWhatWasNotReal(b tab, run Run) {
	run.Parts = component.List{{Name: "model", Note: "scripted"}}
	b.show(run)
	b.Expect(b.text("components")).To(ContainSubstring("stand-in model scripted"))
	b.click("#target a")
	b.Eventually(b.eval).WithArguments(shownSpecs).Should(Equal(99.0))
}

func checkOpenFailure(b tab, run Run) {
	run.Specs[1].Comparisons, run.Specs[1].Files = nil, []string{"evidence/r/a/catalog-agent.yaml", "evidence/r/a/agent.log"}
	run.Specs[1].Failure = &failure.Failure{Message: "The count differs.\nExpected\n  41\nto equal\n  42", Expected: "42", Observed: "41", Rerun: "run it again"}
	b.show(run)
	shown := b.eval(`document.querySelector(".spec[open]").innerText`).(string)
	b.Expect(shown).To(MatchRegexp(`(?s)The count differs.*run it again.*agent.log.*other evidence \(1\)`))
	b.Expect([]int{strings.Count(shown, "41"), strings.Count(shown, "agent.yaml")}).To(Equal([]int{1, 0}))
}

func checkSearch(b tab, run Run) {
	b.show(run)
	b.press("search", "doubles")
	b.Expect(b.text("found")).To(HavePrefix("2 of 503 specs"))
	b.press("search", " nothing")
	b.Expect(b.text("found")).To(Equal("None of 503 specs matches."))
}

func checkKeyboard(b tab, run Run) {
	const focusedID = "document.activeElement.id"
	b.show(run)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	b.Expect(b.eval(focusedID)).To(Equal("notes"))
	b.press("search", "Spec"+strings.Repeat(kb.Tab, 4)+kb.ArrowDown)
	b.Expect(b.focused()).To(HavePrefix("known-failure Spec 1 "))
	b.do(chromedp.KeyEvent(kb.Tab))
	b.Expect(b.eval(focusedID)).To(Equal("notes"))

	b.eval(`document.querySelector("#failure-list a").focus(); true`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Eventually(b.focused).Should(HavePrefix("failed A contract holds"))
	b.eval("history.back(); true")
	b.Eventually(b.focused).Should(Equal("A contract holds"))
}

func checkSmallAndFullScreens(b tab, run Run) {
	run.Specs[1].Calls = []Call{{Agent: "a", Tool: "b"}, {Agent: "c", Tool: "d"}, {Agent: "e", HTTP: "f"}, {Agent: "g", Tool: strings.Repeat("long", 50)}}
	b.show(run)
	b.press("capture", kb.Enter)
	b.do(chromedp.EmulateViewport(375, 667))
	b.Expect(b.eval(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", 375))
	b.do(chromedp.EmulateViewport(1200, 700))
	b.press("expand", kb.Enter)
	b.Eventually(b.text).WithArguments("expand").Should(Equal("Exit full screen"))
	b.Expect(b.eval(`[...document.querySelectorAll(".bar")].every((bar) => {
		const box = bar.getBoundingClientRect();
		return box.height >= 2 && box.bottom <= innerHeight;
	})`)).To(BeTrue())
}
