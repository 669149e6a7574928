package integration

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

const lockedShop = `{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: shop}, spec: {modelAPI: llm, model: m, mcpServers: [post]}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: post}
spec:
  runtime: python-string
  params: |
    def postage(grams: int) -> str:
        """What a parcel costs, in any apiVersion."""
        return "3 euros"
`

func TestInitWritesALockThatShowsALaterChange(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t).with("PATH=" + unpacked + ":" + os.Getenv("PATH"))
	u.write("shop.yaml", lockedShop)
	u.start("sh", "-ec", "kaos-acceptance init shop.yaml >team.scenario.yaml").succeeds()
	first, err := os.ReadFile(u.path("team.lock.yaml"))
	u.Expect(string(first), err).To(And(ContainSubstring("description: What a parcel costs"), ContainSubstring("grams:\n              type: integer")))
	u.Expect(u.suite("test", "--update", "--focus=answers", ".").isBadInput()).To(ContainSubstring("would write nothing"))

	u.write("shop.yaml", strings.Replace(lockedShop, "grams: int", "grams: float", 1))
	u.Expect(u.suite("test", ".").fails()).To(And(
		ContainSubstring("shop differs in the tool postage"), ContainSubstring("--update"), ContainSubstring("1 passed, 1 failed"),
	))
	u.Expect(u.spec("matches its lock").Lock).To(And(
		HaveField("Text", strings.Replace(string(first), "integer", "number", 1)), HaveField("Diff", MatchRegexp(`- +type: integer\n\+ +type: number`)),
	))
	u.Expect(os.ReadFile(u.path("team.lock.yaml"))).To(Equal(first))
}

func TestWhatMutantsSuggestsClosesTheGap(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	u.write("shop.yaml", strings.Replace(lockedShop, `"3 euros"`, "grams", 1))
	const scenario = `version: 1
name: Shop
manifests: [shop.yaml]
skip: [ModelAPI/llm]
lock: missing.lock.yaml
cases:
- name: greets
  turns:
  - to: shop
    user: Hello.
    model: {shop: [{say: Hello.}]}
    expect:
      answer: Hello.
`
	u.write("shop.scenario.yaml", scenario)
	u.Expect(u.suite("mutants", "--min-caught=1", ".").fails()).To(ContainSubstring("Escaped shop.yaml:1: Agent/shop loses the server post"))
	suggestion := u.result().Mutants.Mutants[0].Suggestion
	u.write("shop.scenario.yaml", scenario+strings.ReplaceAll(suggestion, "\n", "\n      "))
	u.suite("mutants", "--min-caught=1", ".").succeeds()
	u.Expect(u.result().Mutants.Mutants).To(ConsistOf(And(HaveField("Verdict", report.Caught), HaveField("CaughtBy", ConsistOf("Shop greets")))))
}
