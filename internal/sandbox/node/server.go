package node

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/portforward"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
)

const (
	streamIdleTimeout     = time.Hour
	streamCreationTimeout = 30 * time.Second
	followInterval        = 200 * time.Millisecond
)

// serve answers the API server's requests for logs, port-forwards and kubectl exec.
func (n *Node) serve(ctx context.Context) (int, error) {
	port, err := n.Ports.Take()
	if err != nil {
		return 0, err
	}
	listener, err := tls.Listen("tcp", ports.Address(port), &tls.Config{
		Certificates: []tls.Certificate{n.Cert},
		MinVersion:   tls.VersionTLS12,
		ClientAuth:   tls.RequireAnyClientCert,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, n.Cert.Certificate[0]) {
				return errors.New("only the sandbox's API server may connect")
			}
			return nil
		},
	})
	if err != nil {
		return 0, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", n.forPod((*pod).serveLogs))
	mux.HandleFunc("/portForward/{namespace}/{pod}", n.forPod((*pod).servePortForward))
	mux.HandleFunc("/exec/{namespace}/{pod}/{container}", n.forPod((*pod).serveExec))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: streamCreationTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return port, nil
}

func (n *Node) forPod(handle func(*pod, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := n.find(r.PathValue("namespace"), r.PathValue("pod"))
		if p == nil {
			http.NotFound(w, r)
			return
		}
		handle(p, w, r)
	}
}

func (p *pod) serveLogs(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	log, err := p.openLog(r.PathValue("container"), query.Get("previous") == "true")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer log.Close()
	text, _ := io.ReadAll(log)
	from, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	if seconds, err := strconv.Atoi(query.Get("sinceSeconds")); err == nil {
		from = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	text = p.clock(log.Name()).since(text, from, query.Get("timestamps") == "true")
	if count, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines := slices.Collect(bytes.Lines(text))
		text = bytes.Join(lines[max(0, len(lines)-count):], nil)
	}
	if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil {
		text = text[:min(limit, len(text))]
	}
	_, _ = w.Write(text)
	if query.Get("follow") == "true" {
		p.followLog(r.Context(), w, log)
	}
}

// followLog sends what is added to a log, until the client leaves or the pod is killed.
func (p *pod) followLog(ctx context.Context, w http.ResponseWriter, log io.Reader) {
	for {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
		if !pause(ctx, followInterval) {
			return
		}
		killed := p.grace.Err() != nil // before the copy, which then has the pod's last lines
		_, _ = io.Copy(w, log)
		if killed {
			return
		}
	}
}

func (p *pod) openLog(name string, previous bool) (*os.File, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.containerNamed(name); c != nil {
		run := c.runs - 1
		if previous && c.status.State.Waiting == nil {
			run-- // during a back-off the last run is also the previous one
		}
		if run >= 0 {
			return os.Open(c.logPath(run))
		}
	}
	return nil, fmt.Errorf("container %q in pod %q has no such log yet", name, p.Name)
}

func (p *pod) servePortForward(w http.ResponseWriter, r *http.Request) {
	options, err := portforward.NewV4Options(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	portforward.ServePortForward(w, r, p, p.Name, string(p.UID), options, streamIdleTimeout, streamCreationTimeout, portforward.SupportedProtocols)
}

// PortForward joins one forwarded stream to the pod's port.
func (p *pod) PortForward(ctx context.Context, _, _ string, port int32, stream io.ReadWriteCloser) error {
	defer stream.Close()
	p.mu.Lock()
	sandbox := p.sandbox
	p.mu.Unlock()
	if sandbox == nil {
		return fmt.Errorf("pod %s is not running", p.Name)
	}
	conn, err := sandbox.DialInside(ctx, port)
	if err != nil {
		return err
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(conn, stream)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	_, err = io.Copy(stream, conn)
	return err
}
