// Package processes runs each container as a bare process on this machine's network. So its ports are swapped,
// its volumes' paths are rewritten, and it reaches other pods through a proxy. The system keeps it from all else, if it can.
package processes

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// A Runtime implements isolation.Runtime.
type Runtime struct {
	isolation.Host
	life  context.Context
	end   context.CancelFunc
	ports *ports.Pool
	// limits gives the rules for a container. It gives none without isolation.
	limits   func(allowance) confine.Rules
	proxy    net.Addr
	exposure *exposure

	mu sync.Mutex
	// open has the ports of the sandbox's own listeners.
	open []int
	pods map[*podnet.Pod]*pod
}

// An allowance is all that a container may change or reach.
type allowance struct {
	// paths are files, and folders with all in them.
	paths []string
	ports []int
}

// Start gives a runtime whose pods the system confines.
func Start(ctx context.Context, host isolation.Host, pool *ports.Pool, warner Warner) (*Runtime, error) {
	limits, err := systemLimits()
	if err != nil {
		return nil, err
	}
	return start(ctx, host, pool, warner, limits)
}

// StartUnconfined gives one whose pods can do all that the user can.
func StartUnconfined(ctx context.Context, host isolation.Host, pool *ports.Pool, warner Warner) (*Runtime, error) {
	return start(ctx, host, pool, warner, func(allowance) confine.Rules { return confine.Rules{} })
}

func start(ctx context.Context, host isolation.Host, pool *ports.Pool, warner Warner, limits func(allowance) confine.Rules) (*Runtime, error) {
	r := &Runtime{Host: host, ports: pool, limits: limits, exposure: &exposure{warner: warner}, pods: map[*podnet.Pod]*pod{}}
	r.life, r.end = context.WithCancel(ctx)
	listener, err := r.Listen()
	if err != nil {
		r.Close()
		return nil, err
	}
	r.proxy = listener.Addr()
	r.Network.Serve(listener, proxy{network: r.Network, isOwn: r.listensAt})
	go r.exposure.watch(r.life)
	return r, nil
}

// Listen implements isolation.Runtime.
func (r *Runtime) Listen() (net.Listener, error) {
	port, err := r.ports.Take()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", ports.Address(port))
	if err != nil {
		return nil, fmt.Errorf("opening a port for the pods: %w", err)
	}
	context.AfterFunc(r.life, func() { _ = listener.Close() })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(r.open, port)
	return listener, nil
}

func (r *Runtime) listensAt(hostPort string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.open, func(port int) bool { return ports.Address(port) == hostPort })
}

// openPorts are those that every pod may connect to.
func (r *Runtime) openPorts() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	open := slices.Clone(r.open)
	if apiServer, err := net.ResolveTCPAddr("tcp", r.Network.Cluster().APIServer); err == nil && apiServer.Port != 0 {
		open = append(open, apiServer.Port)
	}
	return open
}

// Outside implements isolation.Runtime. The proxy knows no such caller, and so leads it nowhere.
func (r *Runtime) Outside() confine.Launch { return confine.Launch{Env: r.proxyEnv("")} }

// Flush implements isolation.Runtime. The proxy notes each refusal as it happens.
func (r *Runtime) Flush() {}

// Close implements isolation.Runtime.
func (r *Runtime) Close() { r.end() }
