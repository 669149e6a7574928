package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheActionInstallsAReleaseAndMarksAFailureAtItsLine(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	root, _ := filepath.Abs("..")
	u.shell(`mkdir -p releases/download/vtest; cp "$(dirname "$PWD")"/*.{tar.gz,txt} releases/download/vtest`)
	u = u.with("VERSION=test", "RELEASES_URL=file://"+strings.ReplaceAll(u.path("releases"), " ", "%20"), "RUNNER_TEMP="+u.dir, "GITHUB_JOB=gate",
		"GITHUB_PATH="+u.path("path"), "GITHUB_OUTPUT="+u.path("output"), "GITHUB_WORKSPACE="+u.dir, "GITHUB_STEP_SUMMARY="+u.path("summary"))
	u.start(root + "/hack/action/install.sh").succeeds()
	u.Expect(u.shell("cat output")).To(MatchRegexp(`^pins=test\nartifact=kaos-acceptance-gate-\w{6}$`))

	u.copyOf("examples/tool", "my $(tests)", "That is 5", "That is 6")
	step := u.with("PATH="+u.shell("cat path")+":/usr/bin:/bin", "SCENARIOS=my $(tests)\r\n\n", "LABEL=", "FOCUS=what the tool", "SHARD=", "FLAGS=--repeat=2", "E2E_ARTIFACTS=out")
	u.Expect(step.start(root + "/hack/action/run.sh").fails()).To(MatchRegexp(
		`(?s)^::stop-commands::\w+\n.*Passed 0 of 2.*\n::\w+::\n::error file=my \$\(tests\)/postage.scenario.yaml,line=14,title=Postage is what the tool computes::the answer differs%0A[^\n]*\n$`))
	u.Expect(u.shell("cat summary")).To(ContainSubstring("| Postage | 0 | 1 |"))

	u.shell("echo >>releases/download/vtest/*.tar.gz")
	u.Expect(u.start(root + "/install.sh").fails()).To(ContainSubstring("does not match its checksum"))
}

func TestAJobHasNoRightBeyondItsNamespaces(t *testing.T) {
	u := onSharedSandbox(t)
	u.copyOf("examples/parcels", "parcels")
	u.Expect(u.suite("job", "--image=suite").isBadInput()).To(ContainSubstring("a pod cannot reach it"))
	u = u.with("GATEWAY_URL=", "OPENAI_API_KEY=")
	u.Expect(u.with("OPENAI_API_KEY=its-secret").suite("job", "--image=suite", "--print", "parcels").isBadInput()).To(ContainSubstring("would show"))

	printed := u.suite("job", "--image=suite", "--print", "parcels").succeeds()
	name := regexp.MustCompile(`name: (kaos-acceptance-\w+)-0`).FindStringSubmatch(printed)[1]
	u.write("job.yaml", printed)
	defer u.shell("kubectl delete --wait=false -f job.yaml")
	u.Expect(u.shell("kubectl create namespace " + name + "-0; kubectl label namespace " + name + "-0 pod-security.kubernetes.io/warn=restricted; kubectl apply -f job.yaml")).
		NotTo(ContainSubstring("PodSecurity"))
	for right, answer := range map[string]string{
		"create agents -n " + name + "-2": "yes", "list deployments -A": "yes", "get secrets -n kaos-system": "no", "create namespaces": "no", "get secrets -n " + name + "-0": "no",
	} {
		u.Expect(u.shell("kubectl auth can-i --as=system:serviceaccount:"+name+"-0:"+name+" "+right+" 2>/dev/null || true")).To(HavePrefix(answer), right)
	}
}

// The sandbox has no Job controller, so its Job waits for a pod until it is interrupted.
func TestAnInterruptedJobLeavesNothing(t *testing.T) {
	u := onSharedSandbox(t).with("GATEWAY_URL=")
	j := u.suite("job", "--image=suite", "--label-filter=smoke")
	u.Eventually(j.output).Should(ContainSubstring("Job kaos-e2e-"))
	j.signalGroup(syscall.SIGINT)
	j.fails()
	u.Expect(u.ours()).To(BeEmpty())
	u.Expect(u.shell("kubectl get clusterroles -o jsonpath='{.items[*].metadata.ownerReferences[*].name}'")).To(MatchRegexp(`^(kaos-e2e-\w+-0)?$`))
	u.Expect(os.ReadFile(u.path("artifacts/run.json"))).To(ContainSubstring("has not finished"))
}
