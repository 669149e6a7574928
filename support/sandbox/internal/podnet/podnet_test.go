package podnet

import (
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
