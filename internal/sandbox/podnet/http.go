package podnet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
)

const (
	maxRequestBytes = 32 << 20
	headerTimeout   = time.Minute
)

var quiet = log.New(io.Discard, "", 0)

// A Call is one HTTP request on its way to a pod.
type Call struct {
	*http.Request
	// From is the calling pod, or "" for the gateway. To is the pod that answers.
	From, To string
	Payload  []byte
}

// A Deliver function takes a Call to its pod.
type Deliver func(Call) (*http.Response, error)

// Forward takes a request to an endpoint. Where that fails, the connection ends, as on a real network.
func (n *Network) Forward(w http.ResponseWriter, r *http.Request, from *Pod, to Endpoint) {
	// Go's server may close the body at the first flush of a streamed reply, so read it first.
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	call := Call{Payload: payload}
	if from != nil {
		call.From = from.Name
	}
	if to.Pod != nil {
		call.To = to.Pod.Name
		to.Pod.called.Store(time.Now().UnixNano())
	}
	proxy := httputil.ReverseProxy{
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.Out.URL.Scheme = "http"
			proxied.Out.URL.Host = fmt.Sprint("127.0.0.1:", to.Port) // deliver dials the endpoint, whatever this says
			if to.Pod != nil && to.Pod.WantsLocalHost.Load() {
				proxied.Out.Host = proxied.Out.URL.Host
			}
		},
		Transport: retry.Func(func(out *http.Request) (*http.Response, error) {
			call.Request = out
			return n.tamperer.Intercept(call, to.deliver)
		}),
	}
	proxy.ServeHTTP(w, r)
}

func (e Endpoint) deliver(call Call) (*http.Response, error) {
	request := call.Clone(call.Context())
	request.Body, request.ContentLength, request.TransferEncoding = http.NoBody, int64(len(call.Payload)), nil
	if len(call.Payload) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(call.Payload))
	}
	transport := http.Transport{
		DisableKeepAlives:  true, // a pod may close an idle connection just as it is reused
		DisableCompression: true,
		DialContext:        func(ctx context.Context, _, _ string) (net.Conn, error) { return e.Dial(ctx) },
	}
	return transport.RoundTrip(request)
}

// Serve answers the requests on a listener, for as long as the network lasts.
func (n *Network) Serve(listener net.Listener, handler http.Handler) {
	n.Accept(listener, func(conn net.Conn) { n.ServeConn(conn, handler) })
}

// ServeConn answers the requests on one connection, until that is closed.
func (n *Network) ServeConn(conn net.Conn, handler http.Handler) {
	defer context.AfterFunc(n.life, func() { _ = conn.Close() })()
	server := http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout, ErrorLog: quiet}
	_ = server.Serve(newLoneListener(conn)) // it ends with net.ErrClosed
}

// A loneListener gives one connection, and is closed when that is.
type loneListener struct {
	conn   net.Conn
	given  bool
	closed chan struct{}
}

func newLoneListener(conn net.Conn) *loneListener {
	closed := make(chan struct{})
	return &loneListener{conn: closingConn{readConn{conn, conn}, sync.OnceFunc(func() { close(closed) })}, closed: closed}
}

func (l *loneListener) Addr() net.Addr { return l.conn.LocalAddr() }
func (l *loneListener) Close() error   { return nil }

func (l *loneListener) Accept() (net.Conn, error) {
	if l.given {
		<-l.closed
		return nil, net.ErrClosed
	}
	l.given = true
	return l.conn, nil
}

type closingConn struct {
	readConn
	onClose func()
}

func (c closingConn) Close() error {
	defer c.onClose()
	return c.readConn.Close()
}
