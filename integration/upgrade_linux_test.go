package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

func TestAnUpgradesTwoHalvesKeepCheckAndRemove(t *testing.T) {
	takesMinutes(t)
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool")
	u.Expect(u.suite("upgrade", "after", "--state=state.json").isBadInput()).To(ContainSubstring("upgrade before wrote"))
	u.suite("upgrade", "before", "--state=state.json", "tool").succeeds()
	id := u.result().ID
	left := "kubectl get namespaces -l kaos-acceptance/run=" + id + " --field-selector status.phase=Active -o name"
	u.Expect(u.suite("upgrade", "before", "--state=state.json").isBadInput()).To(ContainSubstring("still run"))
	u.Expect(u.suite("sweep").succeeds()).To(ContainSubstring("it waits for upgrade after"))
	u.Expect(u.suite("sweep", "--held", "--dry-run").succeeds()).To(ContainSubstring("would remove  Namespace kaos-e2e-" + id + "-0-0"))
	u.Expect(u.shell(left + " | wc -l")).To(Equal("2"))

	u.shell("n=kaos-e2e-" + id + "-0-1; kubectl -n $n delete pod -l mcpserver=shop; " +
		`kubectl -n $n patch agent shop --type=json -p '[{"op": "remove", "path": "/spec/config/instructions"}]'`)
	output := u.suite("upgrade", "after", "--state=state.json").fails()
	u.Expect(output).To(And(MatchRegexp(`Pods restarted \(2\): MCPServer shop, Agent shop`), ContainSubstring("UNCHECKED: delegation between two runtimes")))
	u.Expect(u.spec("keeps every field").Failure.Observed).To(ContainSubstring("Agent shop has lost spec.config.instructions"))
	u.Expect(u.spec("Postage is what the tool computes").Verdict).To(Equal(report.Failed))
	u.Expect(u.result().Counts()).To(Equal("13 passed, 2 failed"))
	u.Expect(u.shell(left)).To(BeEmpty())
	u.Expect(u.suite("upgrade", "after", "--state=state.json").isBadInput()).To(ContainSubstring("checked and removed"))
}

func TestAnUpgradeInAGivenNamespaceRemovesOnlyItsOwn(t *testing.T) {
	takesMinutes(t)
	u := onSharedSandbox(t).with("E2E_NAMESPACE=lived-in")
	const objects = "kubectl -n lived-in get agents,mcpservers,modelapis,memorystores,secrets,configmaps -o name"
	u.shell("kubectl create namespace lived-in; kubectl -n lived-in create secret generic key")
	defer u.shell("kubectl delete namespace lived-in --wait=false")
	u.suite("upgrade", "before", "--state=state.json").succeeds()
	u.suite("upgrade", "after", "--state=state.json").succeeds()
	u.Eventually(u.shell).WithArguments(objects).Should(Equal("secret/key"))
}

func TestAnUpgradeIsGreenAndEachOfItsDefectsIsCaught(t *testing.T) {
	t.Parallel()
	takesMinutes(t)
	u := newUser(t)
	u.Expect(u.suite("upgrade", "--from=0.4.7", "--to=0.8.4").succeeds()).To(And(
		MatchRegexp(`Traffic during the upgrade: \d+ failed requests of \d\d+; the longest gap`), Not(ContainSubstring("UNCHECKED")),
	))
	for _, defect := range []string{"crd-loses-field", "selector-changed", "volume-lost"} {
		u.suite("upgrade", "--from=0.4.7", "--to=0.8.4", "--defect="+defect).fails()
		u.Expect(u.result().Defect).To(HaveField("Verdict", report.Caught), defect)
	}
}
