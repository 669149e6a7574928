package report

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"
)

type tab struct {
	*WithT
	ctx context.Context
	dir string
}

// findBrowser prefers Chrome, since Ubuntu keeps Chromium from making its sandbox.
func findBrowser() string {
	for _, name := range []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func TestChromeIsPreferredToChromium(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("PATH", dir)
	for _, name := range []string{"chromium", "google-chrome"} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), nil, 0o700)).To(Succeed())
		g.Expect(findBrowser()).To(Equal(filepath.Join(dir, name)))
	}
}

func openBrowser(t *testing.T) tab {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	program := findBrowser()
	if program == "" && os.Getenv("CI") == "" {
		t.Skip("no chromium or google-chrome on PATH")
	}
	// The defaults turn off background networking and sync, and the sandbox for root only.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	dir := t.TempDir()
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		expire()
	})
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(20 * time.Second)
	return tab{g, ctx, dir}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.THelper()
	b.Expect(chromedp.Do(b.ctx, actions...)).To(Succeed())
}

func (b tab) show(run Run) {
	b.Expect(run.Write(b.dir)).To(Succeed())
	b.do(chromedp.Navigate("file://" + filepath.Join(b.dir, "report.html")))
}

// eval must not leave the document, or the browser may drop its answer with the page.
// Use chromedp's Navigate and NavigateBack for that, which also wait for the next page.
func (b tab) eval(expression string) any {
	b.THelper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[any](expression))
	b.Expect(err).NotTo(HaveOccurred())
	return value
}

func (b tab) text(id string) any {
	return b.eval(fmt.Sprintf("document.getElementById(%q).textContent", id))
}

// press uses the keyboard alone.
func (b tab) press(id, keys string) { b.do(chromedp.Focus(chromedp.ID(id)), chromedp.KeyEvent(keys)) }

func TestTheReportInABrowser(t *testing.T) {
	b := openBrowser(t)
	run := sample(t)
	b.show(run)
	for _, check := range []func(tab, Run){checkContent, checkTimeline, checkBaseline, checkNotes} {
		check(b, run)
	}
}

func checkContent(b tab, _ Run) {
	b.Expect(b.eval(`[document.title, document.images.length, document.scripts.length]`)).To(HaveExactElements("KAOS acceptance", 0.0, 1.0))
	b.Expect(b.text("outcome")).To(Equal("red"))
	b.Expect(b.text("defect")).To(ContainSubstring("missing-storage-write ESCAPED"))
	b.Expect(b.text("components")).To(And(ContainSubstring("real agent 0.8.4"), ContainSubstring("stand-in operator")))
	b.Expect(b.text("specs")).To(And(
		ContainSubstring(`<!--<script></script><img src=x`), ContainSubstring(`"Value": "</script>"`), ContainSubstring(`"Value": 7`),
		MatchRegexp(`Step: waiting for the tool.*POST /ns-2/agent/a/ → 200 \(2 times\)`), ContainSubstring("A route times out no observation"),
	))

	b.do(chromedp.EmulateViewport(360, 640))
	b.Expect(b.eval(`document.documentElement.scrollWidth`)).To(BeNumerically("<=", 360))
	b.press("search", "chat")
	b.Expect(b.eval(`document.querySelectorAll(".spec:not([hidden])").length`)).To(Equal(1.0))
}

func checkTimeline(b tab, _ Run) {
	// The test holds the page's clock.
	b.eval(`window.clock = 0; performance.now = () => window.clock; true`)
	pass := func(seconds int) { b.eval(fmt.Sprintf("window.clock += %d", seconds*1000)) }
	expectClock := func(want string) {
		b.THelper()
		b.Eventually(b.text).WithArguments("clock").Should(Equal(want + " s of 600.0 s"))
	}

	b.press("play", kb.Enter)
	pass(100)
	b.press("speed", kb.ArrowDown)
	pass(75)
	expectClock("250.0")
	b.Expect(b.text("lanes")).To(Equal("Process 1: A chat worksProcess 2: A contract holds"))
	b.press("speed", kb.ArrowUp+kb.ArrowUp)
	pass(20)
	b.press("play", kb.Enter)
	pass(1000)
	expectClock("260.0")

	b.press("play", kb.Enter)
	b.press("scrubber", kb.ArrowRight)
	expectClock("260.1")
	b.Expect(b.text("play")).To(Equal("Play"))
	b.press("restart", kb.Enter)
	expectClock("0.0")

	b.press("play", kb.Enter)
	b.Expect(b.text("play")).To(Equal("Pause"))
	b.eval(`Object.defineProperty(document, "hidden", {value: true}); document.dispatchEvent(new Event("visibilitychange"))`)
	b.Expect(b.text("play")).To(Equal("Play"))

	for _, label := range []string{"Exit full screen", "Full screen"} {
		b.press("expand", kb.Enter)
		b.Eventually(b.text).WithArguments("expand").Should(Equal(label))
	}
}

func checkBaseline(b tab, run Run) {
	const marks = `[...document.querySelectorAll(".change")].map((mark) => mark.textContent)`
	b.press("capture", kb.Enter)
	run.Specs = slices.Clone(run.Specs)
	run.Specs[0].Verdict, run.Specs[1].Seconds = Blocked, 1
	b.show(run)
	b.Expect(b.eval(marks)).To(HaveExactElements("faster: was 200.0 s", "was passed"))
	b.Expect(b.text("baseline")).To(ContainSubstring("2 changed, 1 regressed"))

	b.Expect(b.text("capture")).To(Equal("Replace baseline"))
	b.press("capture", kb.Enter)
	b.Expect(b.eval(marks)).To(BeEmpty())
	b.press("clear", kb.Enter)
	b.show(run)
	b.Expect(b.text("baseline")).To(HavePrefix("No baseline"))
}

func checkNotes(b tab, run Run) {
	b.eval(`localStorage.setItem("kaos-acceptance/notes", '{"version": 1, "text": "Stored."}'); true`)
	b.show(run)
	b.press("notes", kb.End+" Typed.")
	b.show(run)

	downloads := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.dir}
	b.Expect(chromedp.Call(b.ctx, browser.SetDownloadBehavior, downloads)).Error().NotTo(HaveOccurred())
	b.press("export", kb.Enter)
	b.Eventually(os.ReadFile).WithArguments(filepath.Join(b.dir, "kaos-acceptance-notes-abcdefg.md")).Should(BeEquivalentTo("# Notes on run abcdefg\n\nStored. Typed.\n"))
}
