package integration

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/hack/exampleimages/archives"
)

func TestAnApplicationRunsAsItIsWritten(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	seconds := fmt.Sprint(1_000_000 + rand.N(1_000_000)) // by which its child is found
	u.copyOf("integration/testdata/pods", "s", "USER_DIR", u.dir, "SECONDS", seconds)
	u.Expect(os.Symlink(filepath.Dir(strings.TrimSpace(u.suite("tools", "fastmcp").succeeds())), u.path("s/.venv"))).To(Succeed())

	output := u.suite("test", "s/app.scenario.yaml").fails()
	u.expectAsNamed(output)
	u.Expect(u.spec("the answer differs").Failure.Hint).To(BeEmpty(), "earlier cases' hosts are not its own")
	u.Expect(strings.Count(output, "the sandbox refused updates.invalid to MCPServer/own")).To(Equal(1), output)
	u.Expect(u.path("s/own.py")).To(BeARegularFile())
	u.Expect(u.path("s/new.db")).NotTo(BeAnExistingFile())
	u.Eventually(u.shell).WithArguments("grep -laxE '(" + seconds + ")' -z /proc/[0-9]*/cmdline 2>/dev/null | wc -l || true").Should(Equal("0"))
}

const pulledDatabases = `
{apiVersion: v1, kind: Pod, metadata: {name: redis, labels: {app: redis}}, spec: {containers: [{name: c, image: REGISTRY/redis:7}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: cache}, spec: {selector: {app: redis}, ports: [{port: 6379}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: postgres}, spec: {containers: [{name: c, image: REGISTRY/postgres:18,
  env: [{name: POSTGRES_PASSWORD, value: made-up}], readinessProbe: {exec: {command: [pg_isready, --host=localhost]}}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {restartPolicy: Never, securityContext: {runAsUser: 1234},
  containers: [{name: c, image: REGISTRY/redis:7, command: [sh, -c, "id -u; until redis-cli -h cache ping 2>/dev/null; do :; done"]}]}}`

func TestImagesArePulledAndRunWithTheirOwnEntryPoints(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	u.Expect(archives.Build(t.Context(), "..", "../.images", io.Discard)).To(Succeed())
	for _, archive := range []archives.Archive{archives.Redis, archives.Postgres} {
		image, err := tarball.ImageFromPath(filepath.Join("../.images", archive.File), nil)
		u.Expect(err).NotTo(HaveOccurred())
		tag, err := name.NewTag(host + "/" + archive.Name())
		u.Expect(remote.Write(tag, image), err).To(Succeed())
	}
	u.write("pods.yaml", strings.ReplaceAll(pulledDatabases, "REGISTRY", host))
	const k = "kubectl -n pulled "
	u.shell("kubectl create namespace pulled; " + k + "apply -f pods.yaml")
	defer u.shell("kubectl delete namespace pulled --wait=false")

	u.shell(k + "wait --timeout=2m pod/client --for=jsonpath={.status.phase}=Succeeded; " + k + "wait --timeout=2m pod/postgres --for=condition=Ready")
	u.Expect(u.shell(k + "logs client")).To(Equal("1234\nPONG"))
	u.Expect(u.shell(k + "exec redis -- sh -c 'id -un; pwd; hostname 2>/dev/null || cat /etc/hostname'")).To(Equal("redis\n/data\nredis"))
	u.Expect(u.shell(k + "exec postgres -- psql -tAc 'select current_user'")).To(Equal("postgres"))
	u.Expect(u.shell(k + `port-forward pod/redis :6379 >forwarded & trap "kill $!" EXIT
		until port=$(grep -oP '127.0.0.1:\K\d+' forwarded); do kill -0 $!; sleep 0.1; done
		exec 3<>/dev/tcp/127.0.0.1/$port; echo PING >&3; head -c 5 <&3`)).To(Equal("+PONG"))
}

// The pod listens after 4 seconds, and its probe ends it after 1.
const slowPod = `{apiVersion: v1, kind: Pod, metadata: {name: slow}, spec: {containers: [{name: c, image: axsauze/kaos-mcp-python-string,
  command: [python, -c, "import socket, time; time.sleep(4); server = socket.create_server(('', 8123)); time.sleep(600)"],
  readinessProbe: {tcpSocket: {port: 8123}}, livenessProbe: {tcpSocket: {port: 8123}, initialDelaySeconds: 1, failureThreshold: 1}}]}}
---
{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: t}, spec: {runtime: python-string, params: "def ping() -> str: return 'pong'"}}`

func TestAPodThatItsProbeEndsIsReportedAsThatAndTheScaleGivesItLonger(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("app.yaml", slowPod)
	u.write("a.scenario.yaml", `{version: 1, name: Slow, manifests: [app.yaml], cases: [{name: starts, turns: [{call: {server: t, tool: ping}}]}]}`)
	scaled := u.with("E2E_TIMEOUT_SCALE=60", "E2E_ARTIFACTS=scaled").suite("test", "a.scenario.yaml")
	u.suite("test", "a.scenario.yaml").fails()
	u.Expect(u.spec("Slow starts").Failure.Observed).To(And(
		ContainSubstring("liveness probe, which found nothing listening on port 8123"), Not(ContainSubstring("status 143"))))
	scaled.succeeds()
}

func TestTheGatewayAnswersOnlyUnderItsSecretPath(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	env, err := os.Stat(filepath.Join(shared.dir, ".sandbox/env"))
	u.Expect(env.Mode().Perm(), err).To(Equal(os.FileMode(0o600)))
	u.write("tools.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: t}, spec: {runtime: python-string}}`)
	u.shell("kubectl create namespace door; kubectl -n door apply -f tools.yaml")
	defer u.shell("kubectl delete namespace door --wait=false")
	status := func(base string) (int, error) {
		response, err := http.Get(base + "/door/mcp/t/mcp")
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}
	gateway, err := url.Parse(u.getenv("GATEWAY_URL"))
	u.Expect(err).NotTo(HaveOccurred())
	u.Eventually(status).WithArguments(gateway.String()).Should(BeElementOf(http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable))
	u.Expect(status("http://" + gateway.Host)).To(Equal(http.StatusNotFound))

	u.copyOf("examples/tool", "s", "That is 5", "That is 6")
	u.suite("test", "s").fails()
	u.expectNowhere(strings.TrimPrefix(gateway.Path, "/"))
}
