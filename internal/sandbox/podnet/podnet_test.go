package podnet

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestBothEntrancesReachPodsAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	pod := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer pod.Close()
	network, err := Listen(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	seen := make(chan string, 1)
	network.Serve(t.Context(), func(namespace, hostPort string) (string, string, bool) {
		return namespace + "/callee", pod.Listener.Addr().String(), hostPort == "198.18.0.2:8000"
	}, func(call Call, deliver Deliver) (*http.Response, error) {
		seen <- call.From + " to " + call.To
		return deliver(call)
	})

	for entrance, want := range map[string]string{network.Env("team", "caller")["HTTP_PROXY"]: "caller to team/callee", network.SOCKS(): " to /callee"} {
		proxy, _ := url.Parse(entrance)
		post := func(to string) ([]byte, error) {
			response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Post(to, "text/plain", strings.NewReader("hello"))
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			return io.ReadAll(response.Body)
		}
		g.Expect(post("http://198.18.0.2:8000/")).To(BeEquivalentTo("hello"))
		g.Expect(seen).To(Receive(Equal(want)))

		// The same server, by its address on the user's machine.
		g.Expect(post(pod.URL)).Error().To(HaveOccurred())
		g.Expect(seen).NotTo(Receive())
	}
}

func TestAPodSeesItsOwnNameAndATunnelReachesOnlyPods(t *testing.T) {
	g := NewWithT(t)
	echoHost := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) })
	plain, secure := httptest.NewServer(echoHost), httptest.NewTLSServer(echoHost)
	defer plain.Close()
	defer secure.Close()
	network, err := Listen(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	network.Serve(t.Context(), func(_, hostPort string) (string, string, bool) {
		server := map[string]*httptest.Server{"example.com:80": plain, "example.com:443": secure}[hostPort]
		return "callee", cmp.Or(server, plain).Listener.Addr().String(), server != nil
	}, func(call Call, deliver Deliver) (*http.Response, error) { return deliver(call) })
	client := secure.Client()
	client.Transport.(*http.Transport).Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(network.Env("team", "caller")["HTTP_PROXY"]) }
	get := func(address string) ([]byte, error) {
		response, err := client.Get(address)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}

	g.Expect(get("http://example.com/")).To(BeEquivalentTo("example.com"))
	g.Expect(get("https://example.com/")).To(BeEquivalentTo("example.com"))
	g.Expect(get(secure.URL)).Error().To(HaveOccurred())
}
