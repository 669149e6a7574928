package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func TestAnUpgradesTwoHalvesKeepCheckAndRemove(t *testing.T) {
	const secret = "Pl4nted-upgr4de-value"
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool", `"too heavy"`, `"too heavy for " + __import__("os").environ["CODE"]`, "  runtime: python-string\n",
		"  runtime: python-string\n  container: {env: [{name: CODE, valueFrom: {secretKeyRef: {name: vault, key: code}}}]}\n",
		"manifests: [manifests.yaml]", "manifests: [manifests.yaml, vault.yaml]")
	u.write("tool/vault.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: vault}, stringData: {code: "+secret+"}}")
	u.Expect(u.suite("upgrade", "after", "--state=state.json").isBadInput()).To(ContainSubstring("upgrade before wrote"))
	u.suite("upgrade", "before", "--state=state.json", "tool").succeeds()
	id := u.result().ID
	left := "kubectl get namespaces -l kaos-acceptance/run=" + id + " --field-selector status.phase=Active -o name"
	u.Expect(u.suite("upgrade", "before", "--state=state.json").isBadInput()).To(ContainSubstring("still run"))
	u.Expect(u.suite("sweep").succeeds()).To(ContainSubstring("it waits for upgrade after"))
	u.Expect(u.suite("sweep", "--held", "--dry-run").succeeds()).To(ContainSubstring("would remove  Namespace kaos-e2e-" + id + "-0-0"))
	u.Expect(u.shell(left + " | wc -l")).To(Equal("2"))

	inScenario := "kubectl -n kaos-e2e-" + id + "-0-1 "
	u.shell(inScenario + "delete secret vault")
	u.Expect(u.suite("upgrade", "after", "--state=state.json", "--same-version").fails()).To(MatchRegexp(`Secret \S+/vault was there before`))
	u.Expect(u.result().Seconds).To(BeNumerically("<", 15))

	u.shell(inScenario + "apply -f tool/vault.yaml; " + inScenario + "delete pod -l mcpserver=shop; " +
		inScenario + `patch agent shop --type=merge -p '{"spec": {"config": {"instructions": "You quote postage!"}}}'`)
	output := u.suite("upgrade", "after", "--state=state.json").fails()
	u.Expect(output).To(And(
		MatchRegexp(`Pods restarted \(2\): MCPServer shop, Agent shop`), ContainSubstring("UNCHECKED: delegation between two runtimes"),
		ContainSubstring("nothing was upgraded"), ContainSubstring("Agent shop has another value in spec.config.instructions"), ContainSubstring("left stays"),
	))
	u.Expect(u.result().Count(report.Failed, "")).To(Equal(2))
	u.Expect(u.spec("heavy parcel").Calls).To(HaveExactElements(HaveField("Result", HaveSuffix("too heavy for [redacted]"))))
	u.Expect(u.shell("grep -rlF " + secret + " artifacts output-* state.json || true")).To(BeEmpty())
	u.Expect(u.shell(left + " | wc -l")).To(Equal("2"))

	u.shell(inScenario + `patch agent shop --type=merge -p '{"spec": {"config": {"instructions": "You quote postage."}}}'`)
	u.suite("upgrade", "after", "--state=state.json", "--same-version").succeeds()
	u.Expect(u.shell(left)).To(BeEmpty())
	u.Expect(u.suite("upgrade", "after", "--state=state.json").isBadInput()).To(ContainSubstring("checked and removed"))
}

func TestAnUpgradeInAGivenNamespaceRemovesOnlyItsOwn(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t).with("E2E_NAMESPACE=lived-in")
	const objects = "kubectl -n lived-in get agents,mcpservers,modelapis,memorystores,secrets,configmaps -o name"
	u.shell("kubectl create namespace lived-in; kubectl -n lived-in create secret generic key")
	defer u.shell("kubectl delete namespace lived-in --wait=false")
	u.suite("upgrade", "before", "--state=state.json").succeeds()
	u.suite("upgrade", "after", "--state=state.json", "--same-version").succeeds()
	u.Eventually(u.shell).WithArguments(objects).Should(Equal("secret/key"))
}

func TestAnUpgradeIsGreenAndEachOfItsDefectsIsCaught(t *testing.T) {
	t.Parallel()
	takesLong(t)
	u := newUser(t)
	u.Expect(u.suite("upgrade", "--from=0.4.7", "--to=0.8.4").succeeds()).To(And(
		MatchRegexp(`Traffic during the upgrade: \d+ failed requests of \d\d+; the longest gap`), Not(ContainSubstring("UNCHECKED")),
	))
	for _, defect := range []string{"crd-loses-field", "selector-changed", "volume-lost"} {
		u.suite("upgrade", "--from=0.4.7", "--to=0.8.4", "--defect="+defect).fails()
		u.Expect(u.result().Defect).To(HaveField("Verdict", report.Caught), defect)
	}
}
