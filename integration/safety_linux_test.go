package integration

import (
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"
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
