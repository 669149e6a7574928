// Package podnet is the sandbox's pod network: a loopback proxy that maps pod
// addresses and Service names to local ports, and refuses every other destination that was not allowed.
package podnet

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"
)

const (
	maxRequestBytes = 32 << 20
	headerTimeout   = time.Minute
)

// A Resolver finds the pod behind host:port, as seen from a namespace, and its loopback address.
type Resolver func(namespace, hostPort string) (pod, address string, ok bool)

// A Call is one HTTP request on its way to a pod.
type Call struct {
	*http.Request
	// From is the calling pod, or "" for the gateway. To is the pod that answers.
	From, To string
	Payload  []byte
}

// A Deliver function takes a Call to its pod.
type Deliver func(Call) (*http.Response, error)

// A Network has an HTTP entrance for Python pods, and a SOCKS entrance for the
// gateway, whose requests through an HTTP proxy would lose the pod's address.
type Network struct {
	// WantsLocalHost is true for a pod that would refuse its real name in the Host header, since it listens on loopback.
	WantsLocalHost func(pod string) bool

	http, socks net.Listener
}

// Listen opens both entrances until ctx ends. Connections wait there until Serve.
func Listen(ctx context.Context) (*Network, error) {
	n := Network{WantsLocalHost: func(string) bool { return false }}
	for _, entrance := range []*net.Listener{&n.http, &n.socks} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		*entrance = listener
	}
	// Linux lets a program listen on a loopback interface that is down. Only a connection shows it.
	probe, err := (&net.Dialer{Timeout: headerTimeout}).DialContext(ctx, "tcp", n.http.Addr().String())
	if err != nil {
		return nil, err
	}
	return &n, probe.Close()
}

// Env gives the variables that send a pod's HTTP traffic here. The proxy credentials name the caller.
func (n *Network) Env(namespace, pod string) map[string]string {
	proxy := (&url.URL{Scheme: "http", User: url.UserPassword(namespace, pod), Host: n.http.Addr().String()}).String()
	return map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "http_proxy": proxy, "https_proxy": proxy}
}

// SOCKS is the proxy URL for the gateway.
func (n *Network) SOCKS() string { return "socks5://" + n.socks.Addr().String() }

// Serve routes traffic until ctx ends. Every call passes through intercept.
func (n *Network) Serve(ctx context.Context, resolve Resolver, intercept func(Call, Deliver) (*http.Response, error)) {
	// A connection for each request, since a pod may close an idle one just as it is reused.
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	deliver := func(call Call) (*http.Response, error) {
		request := call.Clone(call.Context())
		request.Body, request.ContentLength, request.TransferEncoding = http.NoBody, int64(len(call.Payload)), nil
		if len(call.Payload) > 0 {
			request.Body = io.NopCloser(bytes.NewReader(call.Payload))
		}
		return transport.RoundTrip(request)
	}
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{
		ReadHeaderTimeout: headerTimeout, ErrorLog: quiet, ConnContext: withSOCKSConn,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			namespace, from := caller(r)
			to, address, ok := resolve(namespace, destination(r))
			if !ok {
				panic(http.ErrAbortHandler) // as a real network would: no connection, not an HTTP error
			} else if r.Method == http.MethodConnect {
				tunnel(w, address)
				return
			}
			// Go's server may close the body at the first flush of a streamed reply, so read it first.
			payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
			if err != nil {
				panic(http.ErrAbortHandler)
			}
			(&httputil.ReverseProxy{
				FlushInterval: -1, ErrorLog: quiet,
				Rewrite: func(proxied *httputil.ProxyRequest) {
					proxied.Out.URL.Scheme, proxied.Out.URL.Host = "http", address
					if n.WantsLocalHost(to) {
						proxied.Out.Host = address
					}
				},
				Transport: roundTripper(func(out *http.Request) (*http.Response, error) {
					return intercept(Call{Request: out, From: from, To: to, Payload: payload}, deliver)
				}),
				ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
			}).ServeHTTP(w, r)
		}),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(n.http) }()
	go func() { _ = server.Serve(socksListener{n.socks}) }()
}

// tunnel carries what is not plain HTTP, such as gRPC.
func tunnel(w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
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
	go func() {
		_, _ = io.Copy(far, buffered)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func caller(r *http.Request) (namespace, pod string) {
	credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic "))
	namespace, pod, _ = strings.Cut(string(credentials), ":")
	return namespace, pod
}

func destination(r *http.Request) string {
	if conn, ok := r.Context().Value(socksKey{}).(*socksConn); ok {
		return conn.destination
	}
	if r.URL.Port() == "" {
		return net.JoinHostPort(r.URL.Hostname(), "80")
	}
	return r.URL.Host
}
