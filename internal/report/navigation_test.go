package report

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
)

const shownSpecs = `[...document.querySelectorAll(".spec:not([hidden])")].length`

func TestThePageLeadsToTheCause(t *testing.T) {
	b := openBrowser(t)
	for _, check := range []func(tab, Run){
		checkFirstScreen, checkEvidence, checkAddress, checkBars, checkFilteredRun, checkTwoBaselines, checkEarlierNotes, checkRepeats, checkCalls, checkBrokenRuns,
	} {
		b.do(chromedp.Navigate("about:blank"))
		check(b, sample(t))
	}
}

func (b tab) click(selector string) {
	b.eval(fmt.Sprintf("document.querySelector(%q).click(); true", selector))
}

func (b tab) focused() any { return b.eval("document.activeElement.textContent") }

func checkFirstScreen(b tab, run Run) {
	run.Specs = append(run.Specs,
		Spec{Text: "Blocked", Labels: []string{"multi-agent"}, Verdict: Blocked}, Spec{Text: "Left out", Labels: []string{"core"}, Verdict: Filtered},
		Spec{Text: "Known", Labels: []string{"mcp"}, Verdict: KnownFailure, Reason: "It runs twice.", Comparisons: run.Specs[1].Comparisons})
	b.do(chromedp.EmulateViewport(390, 640))
	b.show(run)
	b.Expect(b.text("failure-list")).To(HavePrefix("A contract holds"))
	b.Expect(b.eval(`byId("failure-list").getBoundingClientRect().bottom`)).To(BeNumerically("<", 640))
	b.Expect(b.eval(`byId("counts").getBoundingClientRect().right`)).To(BeNumerically("<=", 390))
	b.Expect(b.text("legend")).To(Equal("failedblockedknown-failurepassedunsupportedfilteredrunninglater"))
	b.Expect(b.text("specs")).To(ContainSubstring("Why it is knownIt runs twice."))
	b.do(chromedp.EmulateViewport(1200, 800))
}

func checkEvidence(b tab, run Run) {
	run.Specs[1].Files = []string{"evidence/abcdefg/a/ns 2/pod#1.txt"}
	b.Expect(textfile.Write(filepath.Join(b.dir, run.Specs[1].Files[0]), []byte("the pod's log"))).To(Succeed())
	b.show(run)
	b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }; true`)
	b.click(".copy")
	b.Expect(b.eval("window.copied")).To(Equal(run.Specs[1].Failure.Rerun))
	b.do(chromedp.Navigate(b.eval(`document.querySelector(".trace a").href`).(string)))
	b.Expect(b.eval("document.body.textContent")).To(Equal("the pod's log"))
}

func checkAddress(b tab, run Run) {
	run.Specs[0].Text = "A chat works: 1+1 & 100% #2"
	b.show(run)
	b.press("search", "works  CHAT")
	b.eval(`byId("show").value = "passed"; byId("show").dispatchEvent(new Event("change"))`)
	b.Expect(b.eval(shownSpecs)).To(Equal(1.0))
	address := b.eval(`document.querySelector(".spec:not([hidden]) a").href`).(string)
	b.click("#failure-list a")
	b.Eventually(b.focused).Should(HavePrefix("failed A contract holds"))
	b.Expect(b.eval(shownSpecs)).To(Equal(3.0))
	b.eval("history.back(); true")
	b.Eventually(b.eval).WithArguments(`[byId("search").value, byId("show").value, ` + shownSpecs + `]`).Should(HaveExactElements("works  CHAT", "passed", 1.0))

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	b.Eventually(b.focused).Should(ContainSubstring(run.Specs[0].Text))
	b.Expect(b.eval("document.activeElement.parentElement.open")).To(BeTrue())
}

func checkBars(b tab, run Run) {
	for i := range 5 {
		run.Specs = append(run.Specs, Spec{Text: fmt.Sprint("Quick ", i), Labels: []string{}, Process: 1, Verdict: Passed, Start: 300 + float64(i)/100, Seconds: 0.01})
	}
	b.show(run)
	b.Expect(b.eval(`[...document.querySelectorAll(".bar")].every((bar) => {
		bar.scrollIntoView();
		const box = bar.getBoundingClientRect();
		return box.width >= 8 && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === bar;
	})`)).To(BeTrue())
	b.press("expand", kb.Enter)
	b.Eventually(b.text).WithArguments("expand").Should(Equal("Exit full screen"))
	b.press("scrubber", kb.Tab+kb.ArrowRight+kb.ArrowRight+kb.Enter)
	b.Eventually(b.focused).Should(HavePrefix("passed Quick 1"))
	b.Eventually(b.text).WithArguments("expand").Should(Equal("Full screen"))
}

func checkFilteredRun(b tab, run Run) {
	b.show(run)
	b.press("capture", kb.Enter)
	run.Specs = slices.Clone(run.Specs[:2])
	run.Specs[0].Verdict, run.Specs[1].Verdict = Filtered, Passed
	b.show(run)
	b.Expect(b.text("baseline")).To(HaveSuffix("1 changed, 0 regressed, 1 gone. Not compared, since only one run had them: 1."))
	b.Expect(b.eval(`[byId("gone-fold").open, byId("gone-fold").firstChild.textContent]`)).To(HaveExactElements(false, "Gone: 1"))
	b.Expect(b.text("gone")).To(Equal("Gone, and was unsupported: A route times out"))
}

func checkTwoBaselines(b tab, run Run) {
	b.show(run)
	b.eval(`localStorage.clear(); localStorage.setItem("kaos-acceptance/baseline", '{"version": 1, "id": "stored", "specs": []}'); true`)
	b.show(run)
	other := b
	var closeTab func()
	other.ctx, closeTab = chromedp.NewContext(b.ctx)
	defer closeTab()
	run.ID = "other"
	other.show(run)
	other.click("#capture")
	b.Eventually(b.text).WithArguments("baseline").Should(HavePrefix("Against run other"))
	b.click("#capture")
	b.Expect(b.text("baselines")).To(MatchRegexp(`^nonerun abcdefg of .*\d{4}.*run other of .*run stored$`))
	b.eval(`byId("baselines").value = "stored"; byId("baselines").dispatchEvent(new Event("change"))`)
	b.Expect(b.text("baseline")).To(HavePrefix("Against run stored: 3 changed"))
}

func checkEarlierNotes(b tab, run Run) {
	b.show(run)
	b.press("notes", "Seen.")
	run.ID = "later"
	b.show(run)
	downloads := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.dir}
	b.Expect(chromedp.Call(b.ctx, browser.SetDownloadBehavior, downloads)).Error().NotTo(HaveOccurred())
	b.press("export", kb.Enter)
	b.Eventually(os.ReadFile).WithArguments(filepath.Join(b.dir, "kaos-acceptance-notes-abcdefg.md")).Should(BeEquivalentTo("# Notes on run abcdefg\n\nSeen.\n"))
}

func checkRepeats(b tab, run Run) {
	poll := func(answer string, repeats int) trace.Exchange {
		return trace.Exchange{At: run.Started, Method: http.MethodGet, Path: "/task", Status: http.StatusOK, Response: answer, Repeats: repeats}
	}
	run.Specs = []Spec{{Text: "A task ends", Labels: []string{}, Verdict: Passed, Exchanges: []trace.Exchange{poll("working", 2), poll("done", 0)}}}
	b.show(run)
	b.Expect(b.eval(`[...document.querySelectorAll(".trace li")].map((item) => item.textContent)`)).To(HaveExactElements(
		"GET /task → 200 (3 times)Responseworking", "GET /task → 200Responsedone",
	))
}

func checkCalls(b tab, run Run) {
	run.Specs[1].Rate, run.Specs[1].Failure.Cause = &Rate{Passed: 3, Tries: 4}, "The tool raised."
	run.Specs[1].Calls = []Call{
		{Agent: "desk", Delegate: "billing", Args: json.RawMessage(`{"task":"Refund."}`), Result: "done"},
		{Agent: "billing", Tool: "billing", Result: "<img src=x>", Failed: true},
	}
	b.show(run)
	b.Expect(b.eval(`[...document.querySelectorAll(".party, .call")].map((part) => part.style.gridColumnStart + " " + part.textContent)`)).To(HaveExactElements(
		"1 desk", "3 billing", "5 billing", `2 1. desk delegates to billing {"task":"Refund."}→ done`, "4 2. billing calls billing→ error: <img src=x>",
	))
	b.Expect(b.text("failure-list")).To(HavePrefix("A contract holdsThe tool raised.Expected: to equal 7"))
	b.Expect(b.text("specs")).To(ContainSubstring("passed 3 of 4"))
}

func checkBrokenRuns(b tab, run Run) {
	b.show(Refused("the gateway answers 502"))
	b.Expect([]any{b.text("outcome"), b.text("problem"), b.text("clock")}).To(HaveExactElements("red", "the gateway answers 502", "0.1 s of 0.1 s"))

	run.Specs = []Spec{{Text: "Never began", Labels: []string{}, Verdict: Blocked, Reason: "the run ended"}}
	b.show(run)
	b.Expect([]any{b.text("outcome"), b.text("specs")}).To(HaveExactElements("red", ContainSubstring("blocked Never began no observation")))
}
