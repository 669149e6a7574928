package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// A substitute records its call, and fails if that starts with $FAIL. kind also remembers its clusters.
const substitute = `#!/bin/bash
call="$(basename "$0") $*"
echo "$call [$KUBECONFIG]" >>"$E2E_WORKDIR/calls"
case $call in
  "${FAIL:-nothing}"*) exit 1 ;;
  "kind get clusters") cat "$E2E_WORKDIR/clusters" ;;
  "kind create cluster"*) echo "$4" >>"$E2E_WORKDIR/clusters" ;;
  "docker image save --help") echo "--platform" ;;
  "docker version"*) echo arm64 ;;
  "helm version"*) echo "${HELM_VERSION-v4.2.0+conda-forge}" ;;
  "docker image inspect"*) [[ $3 == local/* ]] ;;
esac
`

var onlyReads = regexp.MustCompile(`^(kind get|docker image|docker version|helm version)`)

func kindUser(t *testing.T) (u user, script func(user, string) job, calls func() []string) {
	u = newUser(t)
	for _, program := range []string{"kind", "docker", "kaos", "kubectl", "helm"} {
		u.write("bin/"+program, substitute)
	}
	u.write("clusters", "")
	u = u.with("PATH="+u.path("bin")+":/usr/bin:/bin", "KAOS_CLI=kaos", "KUBECONFIG=/the/users/own")
	scripts, _ := filepath.Abs("../hack/kind")
	script = func(u user, name string) job { return u.start(filepath.Join(scripts, name+".sh")) }
	// calls gives the calls since it was last called, each of which must have had the cluster's own kubeconfig.
	calls = func() (changes []string) {
		for call := range strings.Lines(u.shell("cat calls; : >calls") + "\n") {
			call, own := strings.CutSuffix(call, " ["+u.path(".kind/kubeconfig")+"]\n")
			u.Expect(own || call == "\n").To(BeTrue(), call)
			if own && !onlyReads.MatchString(call) {
				changes = append(changes, strings.ReplaceAll(call, u.dir, "."))
			}
		}
		return changes
	}
	return u, script, calls
}

func TestTheKINDScriptsFromCreateToDelete(t *testing.T) {
	u, script, calls := kindUser(t)
	newest := component.Newest(component.Agent)
	u.Expect(script(u, "install-kaos").fails()).To(ContainSubstring("run make kind-create"))
	script(u, "create").succeeds()
	script(u, "create").succeeds()
	u.Expect(calls()).To(HaveExactElements("kind create cluster --name kaos-e2e --kubeconfig ./.kind/kubeconfig --wait 5m", HavePrefix("kind export")))

	u = u.with("OPERATOR_IMAGE=local/operator:dev", "PYTHON_STRING_IMAGE=local/tools:dev")
	u = u.with("LITELLM_IMAGE=local/litellm:dev", "CODE_MODE_IMAGE=local/coder:dev")
	script(u, "load-images").succeeds()
	saved := func(image string) OmegaMatcher {
		return MatchRegexp(`^docker save --platform linux/arm64 --output \S+ ` + image + "$")
	}
	loaded := MatchRegexp(`^kind load image-archive \S+ --name kaos-e2e$`)
	u.Expect(calls()).To(HaveExactElements(
		saved("local/operator:dev"), loaded, "docker pull axsauze/kaos-agent:"+newest, saved("axsauze/kaos-agent:"+newest), loaded,
		saved("local/tools:dev"), loaded, saved("local/litellm:dev"), loaded, saved("local/coder:dev"), loaded,
	))

	script(u, "install-kaos").succeeds()
	u.Expect(calls()).To(HaveExactElements(
		And(HavePrefix("kaos system install --gateway-enabled --metallb-enabled --wait --version "+newest+" "), ContainSubstring("image.tag=dev "),
			ContainSubstring("memoryService=axsauze/kaos-memory-service:"+newest+" ")),
		HavePrefix("kubectl rollout restart deployment"), HavePrefix("kubectl rollout status deployment"),
		MatchRegexp("^kubectl wait gateway/kaos-gateway .*condition=Programmed"),
	))
	script(u.with("E2E_CHART=chart", "HELM_VALUES_FILE=clusters"), "install-kaos").succeeds()
	u.Expect(calls()).To(ContainElements(
		ContainSubstring("--chart-path chart"), "helm upgrade kaos chart --namespace kaos-system --reuse-values --values clusters",
	))
	u.Expect(script(u.with("FAIL=kubectl wait"), "install-kaos").fails()).To(ContainSubstring("the Gateway is not Programmed"))
	u.Expect(script(u.with("FAIL=docker pull"), "load-images").fails()).To(ContainSubstring("neither built nor published"))

	calls()
	script(u, "delete").succeeds()
	u.Expect(calls()).To(HaveExactElements(HavePrefix("kind delete cluster --name kaos-e2e")))
}

func TestTheKINDScriptsLoadEachImageThatTheUserNames(t *testing.T) {
	u, script, calls := kindUser(t)
	script(u, "create").succeeds()
	script(u.with("MEMORY_IMAGE=private/memory:dev", "CODE_MODE_IMAGE=private/coder:dev"), "load-images").succeeds()
	u.Expect(calls()).To(ContainElements("docker pull private/memory:dev", "docker pull private/coder:dev"))
}

func TestTheKINDScriptsRefuseAHelmWithWhichTheCLIDeletesCRDs(t *testing.T) {
	u, script, calls := kindUser(t)
	script(u, "create").succeeds()
	calls()
	for _, version := range []string{"v4.2.1", "v4.2.10+g1a2b", "v4.10.0-rc.1", "v5.0.0"} {
		u.Expect(script(u.with("HELM_VERSION="+version), "install-kaos").fails()).To(ContainSubstring("with Helm " + version + " the kaos CLI deletes"))
	}
	u.Expect(script(u.with("HELM_VERSION="), "install-kaos").fails()).To(ContainSubstring("helm gives no version"))
	u.Expect(calls()).To(BeEmpty())

	pins, _ := os.ReadFile("../internal/tools/pins/helm.conda.txt")
	pinned := string(regexp.MustCompile(`kubernetes-helm=(\S+)`).FindSubmatch(pins)[1])
	for _, version := range []string{"v3.21.4", "v4.1.9", "v" + pinned} {
		script(u.with("HELM_VERSION="+version), "install-kaos").succeeds()
	}
}

func TestTheKINDScriptsLeaveAnotherOwnersClusterAlone(t *testing.T) {
	u, script, calls := kindUser(t)
	u.write("clusters", "kaos-e2e\n")

	u.Expect(script(u, "create").fails()).To(ContainSubstring("set KIND_CLUSTER_NAME"))
	script(u, "load-images").fails()
	script(u, "delete").succeeds()
	u.Expect(calls()).To(BeEmpty())
}

func TestKINDGetsTheSandboxsLiteLLMAndThePinnedHelm(t *testing.T) {
	u, script, calls := kindUser(t)
	pins, _ := os.ReadFile("../internal/tools/pins/litellm.pypi.txt")
	u.write("bin/go", "#!/bin/sh\necho \"$E2E_WORKDIR/pinned\"\n")
	u.write("pinned/kaos", "#!/bin/sh\necho \"$@\"; command -v helm\n")
	u.write("pinned/helm", substitute)
	script(u, "create").succeeds()
	calls()
	u.Expect(script(u.with("KAOS_CLI="), "install-kaos").succeeds()).To(And(
		ContainSubstring("litellm:main-v%s", regexp.MustCompile(`(?m)^litellm==(\S+)`).FindSubmatch(pins)[1]), ContainSubstring(u.path("pinned/helm")),
	))
}
