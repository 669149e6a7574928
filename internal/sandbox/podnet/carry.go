package podnet

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"time"
)

const dialTimeout = 30 * time.Second

var httpRequest = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) /`)

// Accept handles each connection of a listener in a goroutine of its own, until that or the network is closed.
func (n *Network) Accept(listener net.Listener, handle func(net.Conn)) {
	stop := context.AfterFunc(n.life, func() { _ = listener.Close() })
	go func() {
		defer stop()
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
}

// Carry joins a connection to an endpoint, until either ends. from is nil for the gateway.
// The bytes pass as they are, unless they are HTTP that must be changed on its way.
func (n *Network) Carry(near net.Conn, from *Pod, to Endpoint) {
	far, err := to.Dial(n.life)
	if err != nil {
		Reset(near)
		return
	}
	defer far.Close()
	defer context.AfterFunc(n.life, func() { _ = near.Close() })()
	if to.Pod == nil {
		Splice(near, far)
		return
	}
	if !to.Pod.WantsLocalHost.Load() && !n.tamperer.Tampers(to.Pod.Name) {
		Splice(readConn{near, callReader{near, to.Pod}}, far)
		return
	}
	request := bufio.NewReader(callReader{near, to.Pod})
	reply := bufio.NewReader(far)
	if opensWithHTTP(near, request, far, reply) {
		_ = far.Close()
		n.ServeConn(readConn{near, request}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.Forward(w, r, from, to) }))
		return
	}
	Splice(readConn{near, request}, readConn{far, reply})
}

// opensWithHTTP waits for the first bytes of either side, since in some protocols the server speaks first.
func opensWithHTTP(near net.Conn, request *bufio.Reader, far net.Conn, reply *bufio.Reader) bool {
	spoke := make(chan struct{})
	for _, side := range []*bufio.Reader{request, reply} {
		go func() {
			_, _ = side.Peek(1) // a later read meets the same error
			spoke <- struct{}{}
		}()
	}
	setDeadline := func(at time.Time) {
		_ = near.SetReadDeadline(at)
		_ = far.SetReadDeadline(at)
	}
	<-spoke
	setDeadline(time.Now()) // ends the other side's wait
	<-spoke
	setDeadline(time.Time{})
	opening, _ := request.Peek(request.Buffered())
	return httpRequest.Match(opening)
}

// Splice copies both ways, and passes on the end of each direction.
func Splice(a, b io.ReadWriteCloser) {
	pump := func(to, from io.ReadWriteCloser) {
		_, err := io.Copy(to, from)
		if half, can := to.(halfCloser); err != nil || !can || half.CloseWrite() != nil {
			_ = to.Close()
		}
	}
	done := make(chan struct{})
	go func() {
		pump(b, a)
		close(done)
	}()
	pump(a, b)
	<-done
}

// Reset ends a connection as a host that refuses it would, and not as one that has nothing to say.
func Reset(conn net.Conn) {
	if tcp, is := conn.(*net.TCPConn); is {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

type halfCloser interface{ CloseWrite() error }

// A readConn is a connection that is read through something else.
type readConn struct {
	net.Conn
	reader io.Reader
}

func (c readConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c readConn) CloseWrite() error {
	if half, can := c.Conn.(halfCloser); can {
		return half.CloseWrite()
	}
	return c.Close()
}

// A callReader notes when a pod is sent something.
type callReader struct {
	io.Reader
	to *Pod
}

func (r callReader) Read(p []byte) (int, error) {
	count, err := r.Reader.Read(p)
	if count > 0 {
		r.to.called.Store(time.Now().UnixNano())
	}
	return count, err
}
