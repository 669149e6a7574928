package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// expectAsNamed wants each case red with the cause that its name gives after "red:", one whose name ends in "is filtered" so, and all others green.
func (u user) expectAsNamed(output string) {
	u.t.Helper()
	for _, spec := range u.result().Specs {
		if _, cause, isRed := strings.Cut(spec.Text, "red: "); isRed {
			u.Expect(spec).To(And(HaveField("Verdict", report.Failed), HaveField("Failure.Cause", ContainSubstring(cause))), "%s\n%s", spec.Text, output)
		} else if strings.HasSuffix(spec.Text, "is filtered") {
			u.Expect(spec.Verdict).To(Equal(report.Filtered), spec.Text)
		} else {
			u.Expect(spec.Verdict).To(Equal(report.Passed), "%s\n%s", spec.Text, output)
		}
	}
}

func (u user) expectNowhere(secret string) {
	u.t.Helper()
	u.Expect(u.shell("grep -rl -e " + secret + " artifacts output-* s || true")).To(BeEmpty())
}

func TestEachKeyOfAScenarioPassesAndFails(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t).with("GIVEN_SECRET=given-secret", "E2E_JUDGE_KEY="+providerKey)
	u.copyOf("integration/testdata/scenarios", "s")
	judge := "--judge-url=http://" + u.provide(false)
	u.Expect(u.with("GIVEN_SECRET=").suite("test", "s/keys.scenario.yaml").isBadInput()).To(ContainSubstring("GIVEN_SECRET is not set"))

	output := u.suite("test", judge, "--judge-model=m", "s/keys.scenario.yaml", "s/code.scenario.yaml", "s/diary.scenario.yaml").fails()
	u.expectAsNamed(output)
	u.expectNowhere(providerKey)
	u.expectNowhere("key-of-the-carrier")
	u.Expect(output).To(And(ContainSubstring("HTTPRoute/public is not applied"), ContainSubstring("with 2 unchecked")))
	u.Expect(u.result().Untouched).To(ConsistOf("tool get_schema of coder", "tool search of coder"))
	u.Expect(u.spec("Keys matchers").Reasons).To(ConsistOf(ContainSubstring("It says so.")))
	u.Expect(u.spec("a model, red").Failure).To(And(HaveField("Layer", "model"), HaveField("Warnings", MatchRegexp(`^agent-shop.*ERROR.*400[^\n]*$`))))
	u.Expect(u.spec("same session").Failure).To(And(HaveField("Layer", "agent"), HaveField("Conversation", HavePrefix("user > shop: My secret.\nshop: ok\nalice > shop"))))
}

func TestRealModelsAreReachedOnlyWhereAllowed(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t).with("PROVIDER_KEY=" + providerKey)
	host := u.provide(true)
	u.copyOf("integration/testdata/scenarios", "s", "provider.example", host)
	u.expectAsNamed(u.suite("test", "--live", "--allow-host", host, "s/live.scenario.yaml").fails())
	u.expectNowhere(providerKey)

	u.write("s/one.scenario.yaml", `{version: 1, name: One, manifests: [shop.yaml], secrets: {provider: {key: {env: PROVIDER_KEY}}}, stubs: {crm: {}},
  cases: [{name: refunds, turns: [{to: shop, timeout: 3s, user: '[{"refund": {"order": 1234567890123456789}}]'}]}]} # kept`)
	elsewhere := onSharedSandbox(t).with(u.env...).with("E2E_ARTIFACTS=refused")
	refused := elsewhere.suite("record", "--allow-host=127.0.0.1:1", u.path("s/one.scenario.yaml"))
	u.write("s/two.scenario.yaml", strings.Replace(u.shell("cat s/one.scenario.yaml"), "timeout: 3s, ", "", 1))
	u.Expect(u.suite("record", "--allow-host="+host, "s/two.scenario.yaml").succeeds()).To(And(
		ContainSubstring("call: {tool: refund, args: {order: 1234567890123456789}}"), ContainSubstring("say: 'Done: {{result}}'"), ContainSubstring("# kept"),
	))
	u.Expect(refused.fails()).To(And(ContainSubstring("the sandbox refused "+host), ContainSubstring("nothing is printed")))

	const typed = `printf '%s\r\n' '[{"boom": {"why": "no"}}]' '' | "$0" chat --as=bob --save=chatted --allow-host="$1" s/two.scenario.yaml`
	chat := u.start("bash", "-c", typed, filepath.Join(unpacked, "kaos-acceptance"), host)
	u.Expect(chat.succeeds()).To(MatchRegexp(`shop calls boom {"why":"no"} -> error: .*\nshop: Done: `))
	saved, err := format.Load(u.path("s/two.scenario.yaml"))
	u.Expect(saved.Cases, err).To(HaveExactElements(HaveField("Name", "refunds"), HaveField("Name", "chatted")))
	turn := saved.Cases[1].Turns[0]
	u.Expect(turn.As).To(Equal("bob"))
	u.Expect(turn.Model["shop"][1].Say).To(HaveValue(Equal("Done: {{result}}")))
	u.Expect(turn.Expect.Steps).To(HaveExactElements(And(HaveField("Tool", "boom"), HaveField("Error", Not(BeNil())))))
	u.Expect(turn.Expect.Answer).To(HaveField("Text", HavePrefix("Done: ")))
	u.expectNowhere(providerKey)
}

func TestWatchDeploysOnlyWhatWasSaved(t *testing.T) {
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool")
	j := u.suite("test", "--watch", "tool")
	last := 0
	after := func(edit string) (output string) {
		u.shell(edit)
		u.Eventually(func() string { return j.output()[last:] }).Should(ContainSubstring("Watching for changes"))
		output, last = j.output()[last:], len(j.output())
		return output
	}
	u.Expect(after("true")).To(ContainSubstring("GREEN: 2 passed"))
	u.Expect(after("sed -i 's/That is 5/That is 6/' tool/*.scenario.yaml")).To(And(ContainSubstring("RED: 1 passed, 1 failed"), Not(ContainSubstring("Deployed"))))
	u.Expect(after("echo 'oops: 1' >>tool/postage.scenario.yaml")).To(ContainSubstring(`unknown key "oops"`))
	u.Expect(after("sed -i '/oops/d; s/{3 +/{4 +/' tool/*.yaml")).To(And(ContainSubstring("Deployed for Postage: MCPServer/shop\n"), ContainSubstring("GREEN: 2 passed")))
	j.signalGroup(syscall.SIGINT)
	j.succeeds()
	u.Expect(u.ours()).To(BeEmpty())
}

func TestTheRecipesWorkAsPrinted(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t).with("OPENAI_API_KEY=" + providerKey)
	page, _ := os.ReadFile("../docs/tutorial.md")
	example, _ := os.ReadFile("../examples/parcels/parcels.scenario.yaml")
	for _, quoted := range regexp.MustCompile("“(.+?)”").FindAllStringSubmatch(string(page), -1) {
		u.Expect(string(example)).To(ContainSubstring("- name: "+quoted[1]), "make examples runs it")
	}
	host := u.provide(true)
	u.copyOf("examples/parcels", "good", "api.openai.com", host)
	u.copyOf("examples/parcels", "changed", "api.openai.com", host, " Send refunds to billing.", "")
	for _, file := range regexp.MustCompile("(?s)this as `([\\w.]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		u.write("good/"+file[1], file[2])
		u.write("custom/"+file[1], file[2])
		u.write("changed/"+file[1], strings.Replace(file[2], "name: Routing", "name: Changed", 1))
	}
	u.Expect(os.Symlink(filepath.Dir(strings.TrimSpace(u.suite("tools", "fastmcp").succeeds())), u.path("good/.venv"))).To(Succeed())
	u.Expect(os.Symlink(filepath.Dir(strings.TrimSpace(u.suite("tools", "agent").succeeds())), u.path("custom/.venv"))).To(Succeed())
	own := u.with("E2E_ARTIFACTS=catalog").suite("test", "good/catalog.scenario.yaml", "custom/scales.scenario.yaml")
	command := strings.Fields(strings.Replace(regexp.MustCompile("kaos-acceptance (test --live.*) routing").FindStringSubmatch(string(page))[1], "api.openai.com", host, 1))
	u.Expect(u.suite(append(command, "good/routing.scenario.yaml", "changed/routing.scenario.yaml")...).fails()).To(And(
		ContainSubstring("Passed 5 of 5 (100%): Routing"), ContainSubstring("Passed 0 of 5 (0%): Changed"),
	))
	own.succeeds()
}
