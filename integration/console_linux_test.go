package integration

import (
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFailureIsPrintedWhileTheRunGoesOnAndNotAgainAtItsEnd(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	j := u.faulty("--procs=2", "--focus=waits until it is stopped|fails differently")
	u.Eventually(j.output).Should(MatchRegexp(`(?s)FAILED: A faulty spec is listed and fails differently\n +expected: .*evidence: .*rerun: `))
	u.Eventually(u.path).WithArguments("waiting").Should(BeAnExistingFile(), j.output)
	u.Expect(j.done).NotTo(BeClosed())
	j.signalGroup(syscall.SIGINT)
	u.Expect(strings.Count(j.fails(), "rerun: ")).To(Equal(1), j.output)
	u.Expect(u.spec("goroutine that fails").Process).To(BeZero(), "it was left out")
}

func TestWatchStartsWithWhatWasRed(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.with("E2E_KNOWN_FAILURES=" + u.write("known.yaml", listed)).faulty("--focus=is listed and passes").fails()

	u.write("pages/any.md", "```bash\ntrue\n```\n")
	j := u.faulty("--watch", "--examples=pages", "--procs=1", "--focus=goroutine|is listed")
	runs := func() []string { return strings.SplitAfter(j.output(), "Watching for changes") }
	u.Eventually(runs).Should(HaveLen(2), j.output)
	u.Expect(runs()[0]).To(ContainSubstring("\nPasses now: A faulty spec is listed and passes\n"))
	u.Expect(u.result().Specs).NotTo(ContainElement(And(HaveField("Process", 1), HaveField("Start", BeNumerically("<", u.spec("and passes").Start)))))

	u.write("pages/any.md", "```bash\ntrue # edited\n```\n")
	u.Eventually(runs).Should(HaveLen(3), j.output)
	u.Expect(u.result().Specs).NotTo(ContainElement(HaveField("Start", BeNumerically(">", u.spec("and passes").Start))), "now it alone was green")
	j.signalGroup(syscall.SIGINT)
	j.fails()
}
