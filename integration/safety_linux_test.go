package integration

import (
	"crypto/tls"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEtcdAndTheNodeAnswerOnlyTheirOwner(t *testing.T) {
	u := onSharedSandbox(t)
	state := filepath.Dir(u.getenv("KUBECONFIG"))
	folder, err := os.Stat(state)
	u.Expect(folder.Mode().Perm(), err).To(Equal(os.FileMode(0o700)))
	server, err := os.ReadFile(filepath.Join(shared.dir, ".sandbox/pid"))
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(family(string(server))).To(ContainElement(And(ContainSubstring("--listen-client-urls=unix:"), Not(ContainSubstring("http:")))))

	port := u.shell("kubectl get node sandbox -o 'jsonpath={.status.daemonEndpoints.kubeletEndpoint.Port}'")
	stranger := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	_, err = stranger.Get("https://127.0.0.1:" + port + "/containerLogs/kaos-gateway-system/traefik/traefik") //nolint:bodyclose // there is no response
	u.Expect(err).To(HaveOccurred())
	u.shell("kubectl logs -n kaos-gateway-system traefik")
}

func TestAPodThatListensBeyondLoopbackIsNamed(t *testing.T) {
	takesLong(t)
	t.Parallel()
	if exec.Command("unshare", "-rn", "ip", "link", "set", "lo", "up").Run() != nil {
		t.Skip("it needs unshare and ip, so that the open port is on no real network")
	}
	u := newUser(t)
	python := strings.TrimSpace(u.suite("tools", "python").succeeds()) + "/python"
	u.write("map.yaml", `images: [{match: axsauze/kaos-mcp-python-string, command: ["`+python+`", -m, http.server, "$(PORT)"]}]`)
	output := u.start("unshare", "-rn", "sh", "-c", `ip link set lo up && "$0" --image-map=map.yaml "$1"`, filepath.Join(unpacked, "kaos-acceptance"), oneQuickSpec).succeeds()
	u.Expect(output).To(MatchRegexp(`WARNING: pod \S+/mcpserver-tools\S+ listens on \S+, BEYOND LOOPBACK(?s:.*)GREEN`))
}
