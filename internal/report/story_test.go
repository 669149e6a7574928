package report

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
)

const anImage = "<img src=x>"

// withCase adds a passing case, as the last spec.
func withCase(t *testing.T) Run {
	called := func(call Call) Line { return Line{Kind: Called, Call: &call} }
	lines := []Line{
		{Kind: Question, User: "alice", Agent: "desk", Text: "Where is it? " + anImage},
		{Kind: Reply, Agent: "desk", Text: "Slow down.", Status: 429, Failed: true},
		{Kind: Reply, Agent: "desk", Text: "One moment."},
		called(Call{Agent: "desk", Delegate: "depot", Args: json.RawMessage(`{"task":"Find 9."}`), Result: "Unknown."}),
		{Kind: Reply, Agent: "depot"},
		called(Call{Agent: "depot", Tool: "track", Server: "tracking", Args: json.RawMessage(`{"parcel":90417}`), Result: "it is down", Failed: true}),
		called(Call{Agent: "depot", Caller: "track", HTTP: "carrier", Request: "GET /9", Status: 503, Failed: true}),
		{Kind: Reply, Agent: "depot", Text: "Unknown."},
		{Kind: Reply, Agent: "desk", Text: "Sorry."},
		{Kind: Answer, Agent: "desk", Text: "Sorry."},
	}
	run := whole(t)
	run.Specs = append(run.Specs, Spec{
		Text: "Shop looks for it", Group: "Shop", Labels: []string{CaseLabel, "Urgent"}, Location: "tests/shop.scenario.yaml:7", Verdict: Passed,
		Process: 1, Start: 500, Seconds: 30, Deployment: 15, Exchanges: run.Specs[1].Exchanges,
		Stubs: Stubs{APIs: []string{"carrier"}}, Conversations: []Conversation{{Try: 1, Times: 1, Turns: [][]Line{lines}}},
	})
	return run
}

func lastSpec(run Run) *Spec { return &run.Specs[len(run.Specs)-1] }

func TestThePageTellsTheStory(t *testing.T) {
	b := openBrowser(t)
	for _, check := range []func(tab, Run){
		checkConversation, checkAToolsRequest, checkABarOfTheOpenSpec, checkASharedFilter, checkExpectedBesideObserved, checkScope,
		checkAllFaults, checkFindingAnything, checkRatesAndReasons, checkLock, checkMutants, checkCosts, checkAGoneCase,
	} {
		b.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(1200, 700))
		check(b, withCase(t))
	}
}

// visible gives the text that a reader sees in each element, with single spaces.
func (b tab) visible(selector string) any {
	b.THelper()
	const texts = `[...document.querySelectorAll(%q)].filter((node) => node.checkVisibility()).map((node) => node.innerText.replace(/\s+/g, " ").trim())`
	return b.eval(fmt.Sprintf(texts, selector))
}

// open shows a spec alone.
func (b tab) open(run Run, text string) {
	b.show(run)
	b.eval(fmt.Sprintf(`for (const [text, row] of rows) row.open = text === %q; true`, text))
}

func checkConversation(b tab, run Run) {
	b.open(run, "Shop looks for it")
	b.Expect(b.visible(".conversation > li > .lines > li")).To(HaveExactElements(
		"alice asks desk: Where is it? "+anImage,
		"the model of desk fails with 429: Slow down.",
		"the model of desk replies: One moment.",
		`desk delegates to depot {"task":"Find 9."} depot calls track {"parcel":90417} (on tracking) track asks carrier for GET /9 (stub) → 503 `+
			"→ error: it is down the model of depot replies: Unknown. → Unknown.",
		"the model of desk replies: Sorry.",
		"desk answers: Sorry.",
	))
	b.Expect(b.visible(".trace li")).To(BeEmpty(), "HTTP bodies are folded away")
	b.Expect(b.eval("document.images.length")).To(BeZero())

	red := lastSpec(run)
	red.Verdict, red.Failure = Failed, &failure.Failure{Cause: "the answer differs", Expected: "Here.", Observed: "Sorry.", Rerun: "again"}
	red.Files = []string{"evidence/r/a/agent.log"}
	b.open(run, red.Text)
	b.Expect(b.visible(".spec[open] h3")).To(HaveExactElements("Cause", "Expected", "Observed", "Conversation", "Who called whom", "Where", "Rerun", "Logs"))
}

func checkAToolsRequest(b tab, run Run) {
	b.open(run, "Shop looks for it")
	b.Expect(b.visible(".party")).To(HaveExactElements("desk", "depot", "track", "carrier"))
	b.Expect(b.visible(".call:last-child")).To(HaveExactElements("3. track asks carrier for GET /9 → 503"))
	b.Expect(b.eval(`(() => {
		const middle = (node) => Math.round(node.getBoundingClientRect().x + node.getBoundingClientRect().width / 2);
		const arrow = document.querySelector(".call:last-child").getBoundingClientRect();
		const [, , tool, api] = [...document.querySelectorAll(".party")].map(middle);
		return [Math.abs(arrow.left - tool), Math.abs(arrow.right - api)];
	})()`)).To(HaveEach(BeNumerically("<", 2)))
}

func checkABarOfTheOpenSpec(b tab, run Run) {
	const bar = `.bar[title^="A contract holds"]`
	const focusIsInSight = `(({ top }) => top > -1 && top < innerHeight)(document.activeElement.getBoundingClientRect())`
	b.show(run)
	leadsTo := func(control, spec string) {
		b.THelper()
		b.eval(`document.activeElement.blur(); scrollTo(0, 0); true`)
		b.click(control)
		b.Eventually(b.focused).Should(ContainSubstring(spec+" "), control)
		b.Eventually(b.eval).WithArguments(`document.activeElement.tagName === "SUMMARY" && ` + focusIsInSight).Should(BeTrue())
	}
	for _, control := range []string{bar, bar, "#failure-list a", bar} {
		leadsTo(control, "A contract holds")
	}
	leadsTo(`.bar[title^="Shop"]`, "Shop looks for it")
	b.eval("history.back(); true")
	b.Eventually(b.eval).WithArguments("document.activeElement.title").Should(HavePrefix("Shop"))
	leadsTo(bar, "A contract holds")
	leadsTo("#failure-list a", "A contract holds")
}

func checkASharedFilter(b tab, run Run) {
	const list = `[byId("search").value, byId("show").value, ` + shownSpecs + `]`
	b.show(run)
	b.click("#fault-list a")
	b.Eventually(b.eval).WithArguments(shownSpecs).Should(Equal(2.0))
	b.eval(`byId("search").value = ""; true`)
	b.press("search", "label:urgent & #")
	b.press("search", kb.Backspace+kb.Backspace+kb.Backspace+"shop")
	b.press("show", kb.ArrowDown)
	want := HaveExactElements("label:urgent shop", "passed", 1.0)
	b.Expect(b.eval(list)).To(want)
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.eval("location.href").(string)))
	b.Eventually(b.eval).WithArguments(list).Should(want)
}

func checkExpectedBesideObserved(b tab, run Run) {
	const prose = "Expected\n    <int>: 41\nto equal\n    <int>: 42"
	polled := "Timed out after 5s.\n" + prose
	run.Specs[1].Comparisons = nil
	for f, want := range map[failure.Failure][2]string{
		{Message: prose, Expected: "42", Observed: "41"}: {"Expected 42", "Observed 41"},
		{Message: polled, Observed: polled}:              {"Expected to equal <int>: 42", "Observed <int>: 41"},
		{Message: "it is empty", Expected: "a text"}:     {"Expected a text", "Observed (nothing)"},
	} {
		run.Specs[1].Failure = &f
		b.show(run)
		b.Expect(b.visible(".spec[open] .columns > div")).To(HaveExactElements(want[0], want[1]))
		b.Expect(b.visible(".spec[open] pre")).NotTo(ContainElement(ContainSubstring("Expected")))
		b.Expect(b.eval(`new Set([...document.querySelectorAll(".spec[open] .columns > div")].map((side) => side.offsetTop)).size`)).To(Equal(1.0))
		b.Expect(b.text("failure-list")).To(MatchRegexp(`(?s)Expected: (42|to equal|a text).*Observed: `))
	}
}

func checkScope(b tab, run Run) {
	run.Selection, run.Shard = &Selection{Labels: "mcp", Focus: []string{anImage}}, "1/2"
	run.Problem, run.Next = "Interrupted by User", &Next{Purpose: "This runs what is left", Command: "kaos-acceptance --failed"}
	run.Specs[3].Verdict, run.Specs[4].Verdict = Filtered, Blocked
	lastSpec(run).Stubs.Servers = []string{"catalog"}
	b.show(run)
	b.Expect(b.visible("#scope > *")).To(HaveExactElements(
		"Filter", "--label-filter=mcp --focus="+anImage+" --shard=1/2 1 of 504 left out",
		"Unfinished", "1 of 504 did not run to their end",
		"Stubs", "In Shop: the server catalog, the API carrier",
		"Stand-ins", "operator",
		"Next", "This runs what is left: kaos-acceptance --failed Copy",
	))
	b.Expect(b.eval(`byId("scope").getBoundingClientRect().bottom`)).To(BeNumerically("<", 500))
}

func checkAllFaults(b tab, run Run) {
	run.Specs = nil
	for i := range 42 {
		part := []string{"agent", "operator"}[i/41]
		run.Specs = append(run.Specs, Spec{Text: fmt.Sprint("Spec ", i), Labels: []string{}, Verdict: KnownFailure, Component: part, Reason: fmt.Sprint("Fault ", i)})
	}
	b.show(run)
	b.Expect(b.visible("#fault-list h3")).To(HaveExactElements("agent (41)", "operator (1)"))
	b.Expect(b.visible("#fault-list li")).To(HaveLen(42))
	b.Expect(b.visible("#fault-list li:has(.badge)")).To(HaveExactElements("Fault 41 1 spec only on a stand-in"))
	b.Expect(b.eval(`[...document.querySelectorAll("#faults *")].filter((node) => getComputedStyle(node).overflowY !== "visible").length`)).To(BeZero())
	b.click("#fault-list li:nth-child(2) a")
	b.Eventually(b.visible).WithArguments(".spec > summary").Should(HaveExactElements(HavePrefix("known-failure Spec 1 ")))
}

func checkFindingAnything(b tab, run Run) {
	b.show(run)
	find := func(words string) any {
		b.eval(fmt.Sprintf(`byId("search").value = %q; byId("search").dispatchEvent(new Event("input")); true`, words))
		return b.visible(".spec > summary")
	}
	for _, words := range []string{"shop.scenario.yaml", "tracking", `{"parcel":90417}`, "ALICE", "carrier"} {
		b.Expect(find(words)).To(HaveExactElements(HavePrefix("passed Shop looks for it")), words)
	}
	b.Expect(b.visible("mark")).To(HaveExactElements("carrier"))
	b.Expect(find("contracts_test.go")).To(HaveExactElements(HavePrefix("failed A contract holds")))
	b.Expect(find("looks")).To(HaveExactElements("passed Shop looks for it 30.0 s"))
	b.Expect(find("times")).To(HaveExactElements(HavePrefix("unsupported A route times out"), ContainSubstring("(2 times)"), ContainSubstring("(2 times)")))
}

func checkRatesAndReasons(b tab, run Run) {
	live := lastSpec(run)
	live.Rate, live.Reasons = &Rate{Passed: 3, Tries: 5}, []string{"It is polite.", "It invents a date.", "It is polite."}
	live.Conversations[0].Times = 3
	wrong := []Line{{Kind: Answer, Agent: "desk", Text: "Monday."}}
	live.Conversations = append(live.Conversations, Conversation{Try: 2, Times: 2, Cause: "the answer differs", Turns: [][]Line{wrong}})
	run.Specs[0].Rate = &Rate{Passed: 5, Tries: 5}
	b.open(run, live.Text)
	b.Expect(b.visible("#rates tr:has(td)")).To(HaveExactElements(
		"passed Shop looks for it 2 × the answer differs 3 of 5 (60%)", "passed A chat works 5 of 5 (100%)",
	))
	b.Expect(b.visible(".try")).To(HaveExactElements("Try 1 passed, as did 2 more", "Try 2 failed, as did 1 more: the answer differs desk answers: Monday."))
	b.Expect(b.visible(".spec[open] div:has(> h3 + pre)")).To(ContainElement("The judge's reasons It is polite. (2 times) It invents a date."))
}

func checkLock(b tab, run Run) {
	lastSpec(run).Lock = &Lock{Path: "agents.lock.yaml", Text: "tools: [pay]"}
	b.show(run)
	b.Expect(b.visible("#locks, #mutants, #rates, #costs")).To(BeEmpty())
	lastSpec(run).Lock.Diff = "--- a\n+++ b\n@@ -1 +1 @@\n-tools: []\n+tools: [pay] " + anImage + "\n"
	b.show(run)
	b.Expect(b.visible("#locks h3, #locks .removed, #locks .added")).To(HaveExactElements(
		ContainSubstring("agents.lock.yaml"), "-tools: []", "+tools: [pay] "+anImage,
	))
}

func checkMutants(b tab, run Run) {
	run.Mutants = &Survey{Seed: 7, Mutants: []Mutant{
		{File: "k8s/tools.yaml", Line: 12, Change: "track returns nothing", Verdict: Caught, CaughtBy: []string{"Shop looks for it"}},
		{File: "k8s/agents.yaml", Line: 7, Change: "desk gains " + anImage, Verdict: Escaped, Suggestion: "offers: {desk: {tools: [track]}}"},
	}}
	b.show(run)
	b.Expect(b.visible("#mutants p, #mutants li")).To(HaveExactElements(
		"The cases caught 1 of 2, with seed 7. These stayed green:", "k8s/agents.yaml:7 desk gains "+anImage+" This would catch it offers: {desk: {tools: [track]}}",
	))
	b.click("#mutants details a")
	b.Eventually(b.focused).Should(HavePrefix("passed Shop looks for it"))
}

func checkCosts(b tab, run Run) {
	run.Specs[0].Costs = []Cost{{Name: "a chat", Count: 300, Median: 12.34, P99: 56}}
	b.show(run)
	b.Expect(b.visible("#costs td")).To(HaveExactElements("a chat", "12.3 ms", "56.0 ms", "300"))
	b.Expect(b.eval(`document.querySelector(".deployment").title`)).To(Equal("Deploying Shop: 15.0 s"))
}

func checkAGoneCase(b tab, run Run) {
	b.show(run)
	b.click("#capture")
	run.Specs = run.Specs[:len(run.Specs)-1]
	b.show(run)
	b.Expect(b.text("baseline")).To(HaveSuffix("0 changed, 1 regressed, 1 gone."))
}
