package integration

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// writeCase writes a scenario about examples/tool, whose agent says "x".
func (u user) writeCase(file, name, answer string) {
	u.write("tool/"+file+".scenario.yaml", fmt.Sprintf(`{version: 1, name: %s, manifests: [manifests.yaml], cases: [
  {name: %s, turns: [{to: shop, user: Hi, model: {shop: [{say: x}]}, expect: {answer: %s}}]}]}`, file, name, answer))
}

func TestBadInputLeavesTheRunThatItWasToRead(t *testing.T) {
	u := newUser(t)
	red := report.Run{Version: 1, Specs: []report.Spec{{Text: "A chat that was renamed", Verdict: report.Failed}}}
	u.Expect(errors.Join(red.Write(u.path("artifacts")), red.Write(u.path("other")))).To(Succeed())
	sums := u.shell("sha256sum artifacts/* other/*")
	for _, args := range [][]string{
		{"merge", "artifacts", "other"}, {"merge", "artifacts", "other/run.json", "absent/run.json"},
		{"--bogus", "--failed"}, {"--failed", "--focus=("}, {"--failed", "--timeout-scale=0"}, {"test", "--failed", "absent"},
	} {
		u.suite(args...).isBadInput()
	}
	lost := u.suite("--failed")
	u.Expect(lost.fails()).To(ContainSubstring("A chat that was renamed"))
	u.Expect(lost.cmd.ProcessState.ExitCode()).To(Equal(1))
	u.Expect(u.shell("sha256sum artifacts/* other/*")).To(Equal(sums))

	u.Expect(report.Begin(u.path("other"))).To(Succeed())
	u.Expect(u.suite("compare", "artifacts/run.json", "other/run.json").fails()).To(ContainSubstring("has not finished"))
}

func TestRepeatingTheFailedIsRedWhileOneOfThemIsLost(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	last := report.Run{Version: 1, Specs: []report.Spec{
		{Text: "A faulty spec is listed and passes", Verdict: report.Failed}, {Text: "A spec that was renamed", Verdict: report.Failed},
	}}
	u.Expect(last.Write(u.path("artifacts"))).To(Succeed())
	u.Expect(u.faulty("--failed").fails()).To(ContainSubstring("A spec that was renamed"))
	u.Expect(u.result().Red()).To(HaveExactElements("A spec that was renamed"))
	u.Expect(u.spec("and passes").Verdict).To(Equal(report.Passed))
}

func TestAnInterruptedSetUpSaysSoAndItsFolderIsRefusedMeanwhile(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	j := u.faulty("--focus=waits until its set-up ends")
	u.Eventually(u.path).WithArguments("waiting").Should(BeAnExistingFile(), j.output)
	for _, flag := range []string{oneQuickSpec, "--bogus"} {
		u.suite(flag).isBadInput()
		u.Expect(u.result().Problem).To(HavePrefix("this run has not finished"))
	}
	u.Expect(u.suite(oneQuickSpec).isBadInput()).To(ContainSubstring("another run writes its reports"))

	j.signalGroup(syscall.SIGINT)
	u.Expect(j.fails()).To(And(MatchRegexp(`was interrupted.* --failed`), Not(ContainSubstring("set-up failed"))))
	u.Expect(u.spec("its set-up ends")).To(And(HaveField("Verdict", report.Blocked), HaveField("Reason", "it was interrupted")))
}

func TestAnInterruptEndsARepeatedCaseAsBlocked(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool")
	u.writeCase("again", "and again", "x")
	j := u.suite("test", "-v", "--repeat=1000", "--min-pass=0.001", "tool/again.scenario.yaml")
	u.Eventually(j.output).Should(MatchRegexp(`(?s)(turn 1, to shop.*){3}`))
	j.signalGroup(syscall.SIGINT)
	j.fails()
	u.Expect(u.spec("and again")).To(And(HaveField("Verdict", report.Blocked), HaveField("Steps", WithTransform(
		func(steps []report.Step) int { return len(steps) }, BeNumerically("<", 1000)))))
}
