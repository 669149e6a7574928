package integration

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"

	. "github.com/onsi/gomega"
)

const listed = `failures:
  - &entry {spec: A faulty spec is listed and passes, component: agent, versions: ">=0.8", reason: Odd., failure: 2 to equal 1}
  - {<<: *entry, spec: A faulty spec is listed and fails as listed}
  - {<<: *entry, spec: A faulty spec is listed and fails differently}
  - {<<: *entry, spec: A spec that was renamed}
  - {<<: *entry, spec: A faulty spec is listed and calls Ginkgo's own Fail}
`

func TestEachKindOfFailureIsExplainedAndLeaksNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "Pl4nted-s3cret-value"
	u := onSharedSandbox(t)
	u = u.with("PLANTED_VALUE="+secret, "E2E_KNOWN_FAILURES="+u.write("known.yaml", listed), "GITHUB_STEP_SUMMARY="+u.path("summary.md"))
	output := u.faulty("--procs=3", "--skip=waits until").fails()

	for part, want := range map[string]OmegaMatcher{
		"leaks a secret": And(HaveField("Verdict", report.Failed), HaveField("Failure.Layer", "agent"),
			HaveField("Failure.Observed", "Works in Tromsø, behind door [redacted]."), HaveField("Failure.Location", ContainSubstring("faulty.go:"))),
		"crashing server": And(HaveField("Verdict", report.Blocked), HaveField("Failure.Layer", "tool"), HaveField("Failure.Observed", ContainSubstring("no tools today"))),
		"unmapped image":  And(HaveField("Verdict", report.Blocked), HaveField("Failure.Layer", "cluster"), HaveField("Failure.Observed", ContainSubstring("E2E_IMAGE_MAP"))),
		"keeps exiting":   And(HaveField("Verdict", report.Failed), HaveField("Failure.Message", ContainSubstring("no more tools"))),
		"cluster refuses": And(HaveField("Verdict", report.Blocked), HaveField("Failure.Layer", "cluster"), HaveField("Failure.Observed", ContainSubstring("no PriorityClass"))),
		"huge reply":      And(HaveField("Verdict", report.Failed), HaveField("Failure.Observed", ContainSubstring("limit of 4 MiB"))),
		"panics":          And(HaveField("Verdict", report.Failed), HaveField("Failure.Layer", ""), HaveField("Failure.Observed", HavePrefix("panic: [redacted]"))),
		"environment":     HaveField("Verdict", report.Passed),
		"and passes":      And(HaveField("Verdict", report.Failed), HaveField("Reason", ContainSubstring("known.yaml:2 lists it"))),
		"fails as listed": And(HaveField("Verdict", report.KnownFailure), HaveField("Reason", "Odd.")),
		"differently":     And(HaveField("Verdict", report.Failed), HaveField("Failure.Message", ContainSubstring("not the failure that"))),
		"a capability":    And(HaveField("Verdict", report.Unsupported), HaveField("Reason", ContainSubstring("HTTPRouteRequestTimeout"))),
		"own Fail":        HaveField("Verdict", report.KnownFailure),
		"second attempt":  HaveField("Verdict", report.Failed),
		"that fails":      And(HaveField("Verdict", report.Failed), HaveField("Failure.Message", "on the side")),
		"blows up":        And(HaveField("Verdict", report.Failed), HaveField("Failure.Message", ContainSubstring("on the side"))),
		"overruns":        And(HaveField("Verdict", report.Failed), HaveField("Failure.Message", ContainSubstring("timeout"))),
		"is stopped":      HaveField("Verdict", report.Filtered),
	} {
		u.Expect(u.spec(part)).To(want, part)
	}
	u.Expect(output).To(And(
		ContainSubstring("known.yaml:5 names no spec"), MatchRegexp(`(?s)expected: .*observed: .*layer: .*evidence: .*rerun: `),
	))

	u.faulty("--failed", "--skip=crashing|unmapped|huge|leaks|exiting|refuses").fails()
	u.Expect(u.result().Counts()).To(HavePrefix("0 passed, 7 failed, "))
	u.faulty("--focus=own Fail|environment").succeeds()
	u.faulty("--procs=3", "--focus=leaks a secret|crashing|unmapped").fails()

	for part, files := range map[string][]string{
		"leaks a secret":  {"exchanges.yaml", "operator.log", "*/agent-*/resource.yaml", "*/agent-*/httproute.yaml", "*/agent-*/events.txt", "*/agent-*/memory-events.yaml", "*/agent-*/*.agent.log"},
		"crashing server": {"*/mcpserver-*/*.previous.log"},
		"unmapped image":  {"notes.txt"},
	} {
		for _, file := range files {
			u.Expect(fs.Glob(os.DirFS(u.path(u.spec(part).Failure.Evidence)), file)).To(HaveLen(1), file)
		}
	}
	// The folder holds every artifact, the job summary and the console's output.
	u.Expect(u.shell(`grep -rlF -- "$PLANTED_VALUE" . || true`)).To(BeEmpty())
	u.Expect(u.shell(`grep -rlF '[redacted]' artifacts summary.md`)).To(And(
		ContainSubstring(".mcp-server.log"), ContainSubstring("memory-events.yaml"), ContainSubstring("report.html"), ContainSubstring("summary.md"),
	))
}

func TestARunInWhichNothingPassedIsRed(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	for filter, problem := range map[string]string{
		"--label-filter=mpc": "^no spec passed.* labels are .*contract, core, ", "--label-filter=real-model": "^no spec passed.* unsupported",
		"--label-filter=mcp &&": "is no filter", "--focus=tool (": "missing closing",
	} {
		u.suite(filter).fails()
		u.Expect(u.result().Problem).To(MatchRegexp(problem))
	}

	u.with("E2E_REQUIRE=real-model").suite("--label-filter=real-model").fails()
	u.Expect(u.spec("answers a question")).To(And(HaveField("Verdict", report.Failed), HaveField("Reason", HavePrefix("E2E_REQUIRE"))))
}

func TestASpecThatFailFastStopsIsBlockedAndNotFailed(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.faulty("--fail-fast", "--procs=2", "--focus=waits until it is stopped|gets a huge reply").fails()
	u.Expect(u.spec("gets a huge reply").Verdict).To(Equal(report.Failed))
	u.Expect(u.spec("waits until it is stopped")).To(And(HaveField("Verdict", report.Blocked), HaveField("Failure", BeNil())))
}

func TestAGapInCoverageShowsAndTheRerunCommandReproduces(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	u.suite("defects", "--defect=missing-storage-write", "--focus=tenant A's key|99 of 100").fails()
	u.Expect(os.ReadFile(u.path("artifacts/defects.json"))).To(MatchJSON(`{"defects": [{"name": "missing-storage-write", "verdict": "escaped", "caught_by": []}]}`))

	u.suite("defects", "--defect=missing-storage-write,cancel-ignored", "--focus=storage contract").fails()
	u.Expect(os.ReadFile(u.path("artifacts/defects.json"))).To(MatchJSON(`{"defects": [
		{"name": "missing-storage-write", "verdict": "caught", "caught_by": ["The storage contract holds for the value 7 in a tenant's session"]},
		{"name": "cancel-ignored", "verdict": "not-triggered", "caught_by": []}]}`))

	control, broken := "artifacts/defects/control/run.json", "artifacts/defects/missing-storage-write/run.json"
	u.Expect(u.suite("compare", control, broken).fails()).To(ContainSubstring("REGRESSION  passed -> failed  The storage contract"))
	u.suite("compare", broken, control).succeeds()

	rerun := regexp.MustCompile(`rerun: +(.*)`).FindStringSubmatch(u.shell("cat artifacts/defects/missing-storage-write/console.log"))[1]
	u.with("PATH="+unpacked+":"+u.getenv("PATH")).start("sh", "-c", rerun).fails()
	u.Expect(u.result().Counts()).To(HavePrefix("0 passed, 1 failed, "))
}

func TestAUsersPagesRunWithAPrivateKubeconfig(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	before := u.shell(`cat "$KUBECONFIG"`)
	u.write("pages/switch.md", "```bash\nkubectl get namespace \"$NAMESPACE\"\nkubectl config set-context --current --namespace=elsewhere\ntouch made\n```\n")
	u.write("pages/broken.md", "# Broken\n\n```bash\nkubectl get nonsense\ntrue\n```\n")

	u.with("E2E_EXAMPLES=pages").suite("--label-filter=examples").fails()
	u.Expect(u.spec("switch.md").Verdict).To(Equal(report.Passed))
	u.Expect(u.spec("broken.md").Failure.Observed).To(ContainSubstring("line 4 failed with status 1: kubectl get nonsense"))
	program := shell.Quote(filepath.Join(unpacked, "kaos-acceptance")) // as it was started
	u.Expect(u.spec("broken.md").Failure.Rerun).To(Equal(`E2E_EXAMPLES=pages ` + program + ` --focus='^KAOS The example broken\.md runs to its end$'`))
	u.Expect(u.shell(`cat "$KUBECONFIG"`)).To(Equal(before))
	u.Expect(u.path("pages/made")).NotTo(BeAnExistingFile())
}
