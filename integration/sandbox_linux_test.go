package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// sandboxUp starts a sandbox that stays up, and returns the variables that its env file sets.
func (u user) sandboxUp(args ...string) []string {
	u.suite(append([]string{"sandbox", "up"}, args...)...).succeeds()
	const show = `. .sandbox/env; env | grep -E '^(KUBECONFIG|GATEWAY_URL|OPERATOR_MANAGED_EXTERNALLY|PATH)='`
	return strings.Split(strings.TrimSpace(u.start("sh", "-c", show).succeeds()), "\n")
}

var shared struct {
	once sync.Once
	dir  string
	env  []string
}

// onSharedSandbox is a new user of the one sandbox that most tests reach as a cluster.
// A test that sweeps it, or looks at all of its namespaces, must not be parallel.
func onSharedSandbox(t *testing.T) user {
	shared.once.Do(func() {
		owner := newUser(t, "OPENAI_API_KEY=canary", "HTTP_PROXY=http://canary.invalid:1", "KUBECONFIG=/canary")
		shared.dir, shared.env = owner.dir, owner.sandboxUp()
	})
	u := newUser(t, shared.env...)
	u.Expect(shared.env).NotTo(BeEmpty(), "the shared sandbox did not start")
	return u
}

func stopShared() {
	if shared.dir != "" {
		cmd := exec.Command(filepath.Join(unpacked, "kaos-acceptance"), "sandbox", "down")
		cmd.Dir = shared.dir
		_ = cmd.Run()
	}
}

func (u user) getenv(name string) (value string) {
	for _, variable := range u.env {
		if found, ok := strings.CutPrefix(variable, name+"="); ok {
			value = found
		}
	}
	return value
}

func (u user) shell(script string) string {
	u.t.Helper()
	return strings.TrimSpace(u.start("bash", "-eo", "pipefail", "-c", script).succeeds())
}

func TestTheArchivePassesTheSmokeSpecsWithNoGoAndNoNetwork(t *testing.T) {
	t.Parallel()
	u := newUser(t, "PATH=/usr/bin:/bin", "GOROOT=/absent", "HTTP_PROXY=http://127.0.0.1:1", "HTTPS_PROXY=http://127.0.0.1:1",
		"KUBECONFIG=/absent", "OPENAI_API_KEY=the-users-own", "USE_EXISTING_CLUSTER=true")
	u = u.with("GITHUB_STEP_SUMMARY=" + u.path("summary.md"))

	u.Expect(u.suite("--label-filter=smoke").succeeds()).To(MatchRegexp(
		`Target: the sandbox \(isolation: containers\); real: kubernetes .* agent %s, .*; stand-ins: .*operator`, component.Newest(component.Agent),
	))
	run := u.result()
	u.Expect(run.Count(report.Passed, "")).To(Equal(len(u.list("--label-filter=smoke"))))
	u.Expect(u.spec("lists each function as a tool").Real).To(HaveValue(BeFalse()))
	u.Expect(u.spec("completes a chat from its backend").Real).To(HaveValue(BeTrue()))
	u.Expect(u.shell(`find "` + unpacked + `" -type f -perm -u+x -printf '%f'`)).To(Equal("kaos-acceptance"))
	u.Expect(run.Processes).To(Equal(4))
	ofStandIns := len(u.list("--label-filter=smoke && (about-operator || about-python-string)"))
	u.Expect(os.ReadFile(u.path("summary.md"))).To(MatchRegexp(`(?s)KAOS acceptance: GREEN.*\d+ tested real parts and %d only a stand-in`, ofStandIns))
	u.Expect(u.path("artifacts/junit.xml")).To(BeARegularFile())
	u.Expect(filepath.Glob(u.path("kaos-sandbox-*"))).To(BeEmpty())
}

func TestWhatCannotStartGivesOneErrorWithItsCause(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	u.with("E2E_TIMEOUT_SCALE=fast", "E2E_DEFECT=absent").refused(`E2E_TIMEOUT_SCALE: "fast" is no factor`, `no defect is named "absent"`)
	u.with("E2E_IMAGE_MAP=" + u.write("typo.yaml", "images:\n  - mach: x\n")).refused(`typo.yaml:2: unknown key "mach"`)

	u.write("bin/micromamba", "#!/bin/sh\necho the channel is down; exit 1\n")
	u.with("E2E_CACHE="+u.path("empty cache"), "PATH="+u.path("bin")+":/usr/bin:/bin").refused("installing python", "the channel is down")
	u.with("E2E_AGENT_PACKAGE=six==1.17.0").refused("No module named 'pais'", "E2E_AGENT_PACKAGE must name a working pydantic-ai-server")

	crashing := u.write("map.yaml", "images: [{match: axsauze/kaos-agent, command: [/bin/sh, -c, 'echo no runtime here; exit 3']}]")
	u.with("E2E_IMAGE_MAP=" + crashing).suite(oneQuickSpec).fails()
	u.Expect(u.result().Problem).To(And(ContainSubstring("a runtime does not start"), ContainSubstring("no runtime here")))
}
