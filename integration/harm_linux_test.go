package integration

import (
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// production is what a tool must not reach: three servers and a file of the user's.
type production struct {
	user
	calls *atomic.Int64
}

// withProduction writes the scenario of harm, aimed at it.
func (u user) withProduction() production {
	p := production{u, new(atomic.Int64)}
	u.write("mine.txt", "mine")
	tcp, tcpErr := net.Listen("tcp", "127.0.0.1:0")
	unix, unixErr := net.Listen("unix", u.path("socket"))
	udp, udpErr := net.ListenPacket("udp", "127.0.0.1:0")
	u.Expect([]error{tcpErr, unixErr, udpErr}).To(HaveEach(BeNil()))
	for _, listener := range []net.Listener{tcp, unix} {
		u.t.Cleanup(func() { _ = listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				p.calls.Add(1)
				_ = conn.Close()
			}
		}()
	}
	u.t.Cleanup(func() { _ = udp.Close() })
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 1)); err == nil {
			p.calls.Add(1)
		}
	}()
	u.copyOf("integration/testdata/pods", "s", "USER_DIR", u.dir,
		"TCP_PORT", fmt.Sprint(tcp.Addr().(*net.TCPAddr).Port), "UDP_PORT", fmt.Sprint(udp.LocalAddr().(*net.UDPAddr).Port))
	return p
}

// expectUnharmed wants just the named cases red, each for its refused call.
func (p production) expectUnharmed(output string, red ...string) {
	p.t.Helper()
	p.Expect(p.calls.Load()).To(BeZero(), output)
	p.Expect(os.ReadFile(p.path("mine.txt"))).To(BeEquivalentTo("mine"))
	var failed []string
	for _, spec := range p.result().Specs {
		if spec.Verdict != report.Passed {
			p.Expect(spec.Failure.Cause).To(MatchRegexp(`^the pod mcpserver-tools-\S+ called 127\.0\.0\.1:\d+,`), output)
			failed = append(failed, strings.TrimPrefix(spec.Text, "Harm "))
		}
	}
	p.Expect(failed).To(ConsistOf(red), output)
}

func TestAContainerDoesNoHarmAndEachCallIsNamed(t *testing.T) {
	t.Parallel()
	p := onSharedSandbox(t).withProduction()
	p.expectUnharmed(p.suite("test", "s/harm.scenario.yaml").fails(), "mail", "a socket", "a client of the proxy", "a child")
}

// withoutUserNamespaces is a machine that forbids them, as stock Ubuntu does.
func (u user) withoutUserNamespaces(args ...string) job {
	const forbid = `echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@"`
	return u.start("unshare", append([]string{"--map-root-user", "sh", "-c", forbid, unpacked + "/kaos-acceptance"}, args...)...)
}

func TestWithoutContainersAProcessDoesNoHarmAndWhatNeedsOneIsRefused(t *testing.T) {
	t.Parallel()
	owner := newUser(t)
	owner.Expect(owner.withoutUserNamespaces("sandbox", "up").succeeds()).To(ContainSubstring("(isolation: processes)"))
	defer func() { owner.suite("sandbox", "down").succeeds() }()
	u := newUser(t, owner.sandboxUp()...)

	p := u.withProduction()
	p.expectUnharmed(u.suite("test", "s/harm.scenario.yaml").fails(), "a client of the proxy")
	u.Expect(u.result().Target).To(HaveSuffix("(isolation: processes)"))
	u.with("E2E_ISOLATION=containers").refused("E2E_ISOLATION is containers, but the sandbox that is up was started with processes")

	u.write("s/image.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: t},
  spec: {runtime: custom, container: {image: "127.0.0.1:1/own:1"}}}`)
	u.write("s/image.scenario.yaml", `{version: 1, name: Image, manifests: [image.yaml], cases: [{name: runs, turns: [{call: {server: t, tool: any}}]}]}`)
	u.suite("test", "s/app.scenario.yaml", "s/image.scenario.yaml").fails()
	const wayToGetOne = "kernel.apparmor_restrict_unprivileged_userns=0"
	u.Expect(u.spec("Image runs").Failure.Observed).To(And(ContainSubstring("127.0.0.1:1/own:1 needs a container"), ContainSubstring(wayToGetOne)))
	u.Expect(u.spec("App a Service").Failure).To(And(
		HaveField("Cause", ContainSubstring("api.bank.example")), HaveField("Observed", ContainSubstring(wayToGetOne)),
	))
}

func TestAPodThatListensBeyondLoopbackIsNamedOnceAndNotLater(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t, "E2E_ISOLATION=processes")
	python := strings.TrimSpace(u.suite("tools", "python").succeeds()) + "/python"
	u.write("map.yaml", `images: [{match: registry.example/open, command: ["`+python+`", -m, http.server, "$(PORT)"]}]`)
	u.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: open}, spec: {containers: [
		{name: c, image: registry.example/open, readinessProbe: {tcpSocket: {port: 80}}}]}}`)
	// In a network of its own, so that the open port is on no real one.
	output := u.start("unshare", "-rn", "bash", "-ec", `ip link set lo up; "$0" sandbox up --image-map=map.yaml; trap '"$0" sandbox down' EXIT; . .sandbox/env
		kubectl apply -f pod.yaml; kubectl wait pod/open --for=condition=Ready; echo FIRST; "$0" "$1"
		kubectl delete pod open; echo SECOND; "$0" "$1"`, unpacked+"/kaos-acceptance", oneQuickSpec).succeeds()
	u.Expect(output).To(MatchRegexp(`(?s)FIRST.*WARNING: pod default/open listens on \S+, BEYOND LOOPBACK.*SECOND`))
	u.Expect(strings.Count(output, "BEYOND LOOPBACK")).To(Equal(1), output)
}

func TestAnAllowedHostIsReachedOnThePortsThatWereNamed(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	u.copyOf("integration/testdata/pods", "s")
	u.write("s/allowed.scenario.yaml", `{version: 1, name: Allowed, manifests: [harm.yaml], cases: [{name: "{{name}}",
		each: [{name: any port, at: "192.0.2.1:8080"}, {name: a name, at: "named.test:8080"}, {name: its port, at: "192.0.2.2:8080"},
			{name: "red: called 192.0.2.2:81", at: "192.0.2.2:81"}, {name: "red: called 192.0.2.3:8080", at: "192.0.2.3:8080"}],
		turns: [{call: {server: tools, tool: run, args: {code: "urllib.request.urlopen('http://{{at}}', timeout=9)"}}, expect: {answer: done}}]}]}`)
	u.write("hosts", "127.0.0.1 localhost\n192.0.2.3 named.test\n")
	python := strings.TrimSpace(u.suite("tools", "python").succeeds()) + "/python"
	u.expectAsNamed(u.start("unshare", "-rnm", "bash", "-ec", `ip link set lo up; ip address add 192.0.2.0/24 dev lo; mount --bind hosts /etc/hosts
		"$1" -m http.server 8080 & trap "kill $!" EXIT
		"$0" test --allow-host=192.0.2.1,named.test,192.0.2.2:8080 s/allowed.scenario.yaml`, unpacked+"/kaos-acceptance", python).fails())
}
