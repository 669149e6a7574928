package processes

import (
	"cmp"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// proxyEnv gives the variables that send a pod's HTTP through the proxy. The password names the caller, by its address.
func (r *Runtime) proxyEnv(caller string) map[string]string {
	address := (&url.URL{Scheme: "http", User: url.UserPassword("pod", caller), Host: r.proxy.String()}).String()
	return map[string]string{
		"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": "",
		"http_proxy": address, "https_proxy": address, "no_proxy": "",
	}
}

// A proxy leads to pods, Services and the hosts that were allowed.
type proxy struct {
	network *podnet.Network
	// isOwn tells the sandbox's own listeners, such as the one that stands for an outside API. A pod may also dial them itself.
	isOwn func(hostPort string) bool
}

func (p proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from := p.caller(r)
	to, found := p.destination(from, net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), "80")))
	switch {
	case !found:
		panic(http.ErrAbortHandler) // as a real network would: no connection, not an HTTP error
	case r.Method == http.MethodConnect:
		tunnel(w, r, to)
	default:
		p.network.Forward(w, r, from, to)
	}
}

// caller is nil for a client that an interpreter made before it forked.
func (p proxy) caller(r *http.Request) *podnet.Pod {
	credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic "))
	_, password, _ := strings.Cut(string(credentials), ":")
	address, _ := netip.ParseAddr(password)
	return p.network.PodAt(address)
}

func (p proxy) destination(from *podnet.Pod, hostPort string) (podnet.Endpoint, bool) {
	if p.isOwn(hostPort) {
		return podnet.Endpoint{Address: hostPort}, true
	}
	if from == nil {
		to, _, found := p.network.Find("", hostPort)
		return to, found
	}
	to, outside, found := p.network.Find(from.Namespace, hostPort)
	if outside != "" {
		return p.network.Admit(from, outside)
	}
	return to, found
}

// tunnel carries what is not plain HTTP, such as TLS and gRPC.
func tunnel(w http.ResponseWriter, r *http.Request, to podnet.Endpoint) {
	far, err := to.Dial(r.Context())
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	podnet.Splice(near, far)
}
