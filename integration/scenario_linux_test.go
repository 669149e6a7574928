package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// copyOf copies a folder of the checkout, with one text in its files replaced by another, and so on.
func (u user) copyOf(folder, name string, replacements ...string) {
	u.Expect(os.CopyFS(u.path(name), os.DirFS("../"+folder))).To(Succeed())
	u.Expect(filepath.WalkDir(u.path(name), func(path string, _ os.DirEntry, _ error) error {
		if text, err := os.ReadFile(path); err == nil {
			return os.WriteFile(path, []byte(strings.NewReplacer(replacements...).Replace(string(text))), 0o600)
		}
		return nil
	})).To(Succeed())
}

func TestEachBreakOfAGoodScenarioIsRedWithItsCause(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	u.copyOf("internal/scenario/format/testdata", "every key", "[ClusterRole/wide]", "[ClusterRole/wide, ModelAPI/model]")
	breaks := map[string][3]string{
		"code":        {`f"refunded {order}"`, `f"kept {order}"`, `the nearest, observed step 2, returned "kept 7"`},
		"peer":        {"access: [billing]", "access: []", "reception does not offer its model the peer billing"},
		"server":      {"mcpServers: [ledger]", "mcpServers: []", "billing does not offer its model the tool refund"},
		"instruction": {"You handle refunds.}", "You are new.}", `the model of billing did not receive text that contains "You handle refunds"`},
		"raises":      {`return f"refunded {order}"`, `return str(datetime.now())`, "name 'datetime' is not defined\nThat is a known fault of KAOS"},
		"unused":      {`- say: "{{result}}"`, "- say: \"{{result}}\"\n            - say: Spare.", "reply 3 of billing was left unused"},
	}
	for name, change := range breaks {
		u.copyOf("examples/team", name, "name: The desk", "name: "+name, change[0], change[1], "{tool: close_account}", "{tool: lookup, args: {customer: 0}}")
	}
	u.copyOf("examples/team", "image", "name: The desk", "name: image", "stubs:\n  crm: # its image is private\n    lookup: {returns: gold}\n", "")

	u.copyOf("examples/team", "model", "name: The desk", "name: model", "mode: Proxy", "mode: Proxi")
	u.copyOf("examples/team", "dangling", "name: The desk", "name: dangling", "metadata: {name: model}", "metadata: {name: dev-model}")

	u.suite("test", ".").fails()
	u.Expect(u.spec("model sends").Failure.Observed).To(ContainSubstring("the API server refuses ModelAPI/model"))
	u.Expect(u.spec("dangling sends").Failure.Observed).To(ContainSubstring(`names the ModelAPI "model", which the manifests lack`))
	for name, change := range breaks {
		u.Expect(u.spec(name + " sends").Failure).To(And(HaveField("Cause", ContainSubstring(change[2])), HaveField("Location", MatchRegexp(`desk.scenario.yaml:\d\d$`))))
	}
	u.Expect(u.spec("image sends").Failure.Observed).To(And(ContainSubstring("E2E_IMAGE_MAP"), ContainSubstring("stubs:\n  crm:")))
	u.Expect(u.result().Counts()).To(Equal("2 passed, 6 failed, 3 blocked"))
}

func TestALiveScenarioOnDeployedAgentsChangesNothing(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	agent := func(name, more, replies string) string {
		return "---\n{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: " + name + "}, spec: {modelAPI: model, model: any, waitForDependencies: false, " + more +
			"container: {env: [{name: DEBUG_MOCK_RESPONSES, value: '" + replies + "'}]}}}\n"
	}
	u.write("theirs.yaml", "{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: model}, spec: {mode: Proxy, proxyConfig: {models: [any]}, podSpec: {schedulerName: none, containers: [{name: model-api}]}}}\n"+
		agent("clerk", "", `["Filed."]`)+agent("boss", "agentNetwork: {access: [clerk]}, ", `["{\"tool_calls\": [{\"name\": \"delegate_to_clerk\", \"arguments\": {\"task\": \"File it.\"}}]}", "Done."]`))
	u.shell("kubectl create namespace theirs; kubectl -n theirs apply -f theirs.yaml; until curl -fs $GATEWAY_URL/theirs/agent/boss/.well-known/agent.json | grep -q clerk && " +
		"curl -fs $GATEWAY_URL/theirs/agent/clerk/health && [ $(kubectl -n theirs get pods -l agent=boss -o name | wc -l) = 1 ]; do sleep 0.2; done")
	defer u.shell("kubectl delete namespace theirs --wait=false")
	const objects = "kubectl -n theirs get agents,modelapis,mcpservers,configmaps,secrets -o custom-columns=:.metadata.uid,:.metadata.generation"
	before := u.shell(objects)
	u.write("live.scenario.yaml", `{version: 1, name: Live, cases: [{name: files, turns: [{to: boss, user: Go., expect: {
  answer: Done., steps: [{delegate: clerk, result: Filed.}], prompts: {boss: unseen}}}]}]} # kept`)

	u.Expect(u.suite("test", "live.scenario.yaml").isBadInput()).To(ContainSubstring("needs --live"))
	u = u.with("E2E_NAMESPACE=theirs")
	u.Expect(u.suite("test", "--live", ".").fails()).To(ContainSubstring("an expectation could not be seen"))
	u.Expect(u.suite("test", "--live", "--allow-unchecked", "--repeat=3", "--min-pass=0.8", ".").succeeds()).To(And(
		ContainSubstring("Passed 3 of 3 (100%): Live files"), MatchRegexp("UNCHECKED at .*prompts"), ContainSubstring("1 passed, with 1 unchecked"),
	))
	u.Expect(os.ReadFile(u.path("artifacts/junit.xml"))).To(ContainSubstring(`<property name="unchecked" value="1">`))
	u.Expect(u.suite("record", "--allow-unchecked", "live.scenario.yaml").succeeds()).To(And(ContainSubstring("delegate: {to: clerk, task: File it.}"), ContainSubstring("say: Filed."), ContainSubstring("# kept")))
	u.Expect(u.shell(objects)).To(Equal(before))
}
