package integration

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
)

func TestBadInputIsStatus2AndLeavesNoEarlierVerdict(t *testing.T) {
	u := newUser(t)
	green := report.Run{Version: 1, Specs: []report.Spec{{Text: "earlier", Verdict: report.Passed}}}
	for flag, cause := range map[string]string{
		"--bogus": "--bogus is no flag", "--flake-attempts=2": "would hide a spec's first failure", "--procs=many": `--procs cannot be "many"`,
		"--timeout-scale=0": "E2E_TIMEOUT_SCALE", "--context=staging": "this run would start a sandbox", "--race": "compiled already",
		"--shard=4/3": "is not like 2/3", "--label-filter=mpc": "the filters match no spec", "--focus": "needs a value",
	} {
		u.Expect(green.Write(u.path("artifacts"))).To(Succeed())
		u.Expect(u.suite(flag).isBadInput()).To(ContainSubstring(cause))
		u.Expect(u.result()).To(And(HaveField("Problem", ContainSubstring(cause)), HaveField("Specs", BeEmpty())))
		u.Expect(os.ReadFile(u.path("artifacts/junit.xml"))).NotTo(ContainSubstring("earlier"))
	}
	for _, args := range [][]string{{"rnu"}, {"sandbox"}, {"sandbox", "sideways"}, {"compare", "one"}, {"compare", "no", "such"}, {"tools", "hammer"}} {
		u.suite(args...).isBadInput()
	}
}

func TestADryRunPassesNothing(t *testing.T) {
	u := newUser(t)
	u.Expect(u.suite("--dry-run", "--label-filter=smoke || smoky").succeeds()).To(And(MatchRegexp(`DRY RUN: \d+ specs were chosen`), Not(ContainSubstring("GREEN"))))
	u.Expect(u.result().Specs).To(HaveEach(HaveField("Verdict", report.Filtered)))
	u.Expect(u.suite("list", "--label-filter=smoke || smoky").succeeds()).To(ContainSubstring(`no spec has the label "smoky"`))
}

func TestEverySettingIsAFlagThatWinsOverItsVariable(t *testing.T) {
	u := newUser(t, "E2E_ARTIFACTS=by-variable")
	help := u.suite("--help").succeeds()
	for _, setting := range settings.All {
		u.Expect(help).To(MatchRegexp(`--%s .*\$%s`, setting.Flag(), setting.Variable))
	}
	u.suite("--dry-run", "--artifacts", "by-flag").succeeds()
	u.Expect(filepath.Glob(u.path("by-*"))).To(ConsistOf(u.path("by-flag")))
	u.Expect(u.suite("version").succeeds()).To(Equal("test\n"))
	u.Expect(u.suite("completion", "bash").succeeds()).To(ContainSubstring("kaos-acceptance"))
}

func TestASandboxThatIsUpRefusesOtherSettings(t *testing.T) {
	u := onSharedSandbox(t)
	u.with("E2E_AGENT_PACKAGE=pydantic-ai-server==0.4.7").refused("E2E_AGENT_PACKAGE is pydantic-ai-server==0.4.7", "was started with none", "sandbox down")
	u.with("E2E_IMAGE_MAP=" + u.write("map.yaml", "images: []")).refused("E2E_IMAGE_MAP is")

	owner := u.with("E2E_WORKDIR=" + shared.dir)
	u.Expect(owner.suite("sandbox", "status").succeeds()).To(HavePrefix("The sandbox is up (isolation: containers); real: "))
	u.Expect(owner.suite("sandbox", "up", "--agent-package=six").isBadInput()).To(ContainSubstring("was started with none"))
	u.Expect(u.suite("sandbox", "status").fails()).To(HavePrefix("No sandbox is up"))
	u.Expect(newUser(t).suite("sandbox", "up", "--timeout-scale=0.001").fails()).To(ContainSubstring("raise E2E_TIMEOUT_SCALE"))
}

func TestShardsMergeIntoOneReportThatIsRedWithoutOne(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	for _, part := range []string{"1", "2"} {
		output := u.suite("--focus=is set on an accepted route|The API server rejects 0", "--shard="+part+"/2", "--artifacts="+part).succeeds()
		u.Expect(output).To(MatchRegexp(`^Specs chosen: \d\nTarget: .*\n(?s:.*)\nGREEN: .*\n$`))
	}
	u.suite("merge", "artifacts", "1/run.json", "2/run.json").succeeds()
	u.Expect(u.result().Count(report.Passed, "")).To(Equal(4))
	u.Expect(u.suite("merge", "artifacts", "2/run.json").fails()).To(ContainSubstring("shard 1/2 is missing"))
}
