package integration

import (
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWatchFollowsAMappedCommandAndKeepsItsEvidence(t *testing.T) {
	u := onSharedSandbox(t)
	u.write("tool/seed.sh", ". ./rows.sh")
	u.write("tool/rows.sh", "true")
	u.write("tool/seed.yaml", `{apiVersion: batch/v1, kind: Job, metadata: {name: seed},
  spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: seed, image: own.example/seed}]}}}}`)
	u.write("tool/seeded.scenario.yaml", `version: 1
name: Seeded
manifests: [.]
images: [{match: own.example/seed, command: [sh, seed.sh]}]
stubs: {ledger: {count: {returns: 1}}}
cases: [{name: counts, turns: [{call: {server: ledger, tool: count}, expect: {answer: 1}}]}]`)
	u.write("tool/manifests.yaml", "{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: ledger}, spec: {runtime: custom}}")

	j := u.suite("test", "--watch", "--artifacts=tool", "tool")
	u.Eventually(j.output).Should(MatchRegexp(`(?s)GREEN: 1 passed.*Watching for changes`))

	// What is saved while another file is malformed must still run afterwards.
	refusals := func() int { return strings.Count(j.output(), `unknown key "oops"`) }
	u.write("tool/other.scenario.yaml", "oops: 1")
	u.Eventually(refusals).Should(Equal(1))
	u.write("tool/rows.sh", "echo no rows today; exit 3")
	u.Eventually(refusals).Should(Equal(2))
	u.shell("rm tool/other.scenario.yaml")
	u.Eventually(j.output).Should(MatchRegexp(`(?s)RED: 0 passed, 1 blocked.*Watching for changes`))
	u.Expect(u.shell("cat tool/evidence/*/*/*/job-seed/*.log")).To(ContainSubstring("no rows today"))
	j.signalGroup(syscall.SIGINT)
	u.Expect(j.fails()).NotTo(MatchRegexp(`(?s)(Watching for changes.*){5}`), "its own reports start no run")
}
