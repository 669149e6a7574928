package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"

	. "github.com/onsi/gomega"
)

// relay passes TCP connections on to an address, and returns its own with functions that cut them all, and that refuse new ones.
func relay(u user, to string) (address string, cut, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.Expect(err).NotTo(HaveOccurred())
	u.t.Cleanup(func() { _ = listener.Close() })
	var open sync.Map
	pass := func(from, to net.Conn) {
		open.Store(from, true)
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return listener.Addr().String(), func() {
		for conn := range open.Range {
			_ = conn.(net.Conn).Close()
		}
	}, func() { _ = listener.Close() }
}

func TestThePortForwardSurvivesADroppedConnection(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	address, cut, stopRelay := relay(u, strings.TrimPrefix(u.shell("kubectl config view -o 'jsonpath={.clusters[0].cluster.server}'"), "https://"))
	u.shell(`cp "$KUBECONFIG" relayed; kubectl --kubeconfig relayed config set-cluster kaos-sandbox --server https://` + address)
	t.Setenv("KUBECONFIG", u.path("relayed"))

	found, err := target.Open(t.Context(), settings.Settings{Cluster: true, TimeoutScale: 1}, io.Discard)
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(found.Namespace.Close(t.Context())).To(Succeed())
	defer func() { u.Expect(found.Close(t.Context())).To(Succeed()) }()
	u.Expect(found.Name).To(HaveSuffix("through a port-forward to Service kaos-gateway-system/traefik"))

	conn, err := net.Dial("tcp", strings.TrimPrefix(found.Gateway.URL, "http://"))
	u.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	u.Expect(conn.SetDeadline(time.Now().Add(30 * time.Second))).To(Succeed())
	fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: gateway\r\n\r\n")
	reader := bufio.NewReader(conn)
	u.Expect(reader.ReadString('\n')).To(HavePrefix("HTTP/1.1 404"))

	cut()
	u.Expect(io.ReadAll(reader)).Error().NotTo(HaveOccurred(), "the kept-alive connection ends")
	way, err := gateway.New(found.Gateway, found.Limits)
	u.Expect(err).NotTo(HaveOccurred())
	u.Expect(way.Route("/").Get(t.Context(), "")).To(HaveField("Status", http.StatusNotFound))

	stopRelay()
	u.Expect(way.Route("/").Send(t.Context(), http.MethodPost, "", "{}")).To(And(
		HaveField("Status", http.StatusBadGateway), HaveField("Body", HavePrefix("the port-forward to the gateway failed: ")),
	))

	u.with("GATEWAY_URL=").suite("--procs=2", "--focus=streams the backend's reply|from its arguments").succeeds()
}
