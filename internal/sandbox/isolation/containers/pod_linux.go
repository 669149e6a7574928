package containers

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/router"
)

// maxHostname is the kubelet's limit.
const maxHostname = 63

type pod struct {
	*podnet.Pod
	runtime  *runtime
	life     context.Context
	end      context.CancelFunc
	network  router.Network
	refusals router.Capture
	// ports has those that the pod declares, and those at which it was dialled.
	ports sync.Map
	// isMapped is true once a program of this machine has started in it.
	isMapped atomic.Bool
}

func (r *runtime) NewPod(member *podnet.Pod, _ string) (isolation.Pod, error) {
	network, err := r.router.NewNetwork(member.IP)
	if err != nil {
		return nil, err
	}
	p := &pod{Pod: member, runtime: r, network: network}
	if p.refusals, err = network.CaptureRefusals(); err != nil {
		network.Close()
		return nil, err
	}
	p.life, p.end = context.WithCancel(r.life)
	for _, port := range p.declaredPorts() {
		p.ports.Store(port, true)
	}
	r.mu.Lock()
	r.pods[p.IP] = p
	r.mu.Unlock()
	if err := r.outside.openFor(p); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *pod) Close() {
	p.runtime.Flush()
	p.runtime.mu.Lock()
	delete(p.runtime.pods, p.IP)
	p.runtime.mu.Unlock()
	p.end()
	p.refusals.Close()
	p.network.Close()
}

func (p *pod) declaredPorts() (ports []int32) {
	for _, spec := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		ports = append(ports, isolation.Ports(spec)...)
	}
	return ports
}

func (p *pod) hostname() string {
	name := cmp.Or(p.Spec.Hostname, p.Name, "pod")
	return name[:min(len(name), maxHostname)]
}

// Dial reaches a real image at its pod's address, as a cluster does. A mapped command may listen on loopback alone.
func (p *pod) Dial(ctx context.Context, port int32) (net.Conn, error) {
	if p.isMapped.Load() {
		if conn, err := p.DialInside(ctx, port); err == nil {
			return conn, nil
		}
	}
	return p.runtime.router.Own().Dial(ctx, netip.AddrPortFrom(p.IP, uint16(port)))
}

func (p *pod) DialInside(ctx context.Context, port int32) (net.Conn, error) {
	if p.life.Err() != nil { // the router may have given its descriptor to another pod
		return nil, net.ErrClosed
	}
	p.ports.Store(port, true)
	return p.network.Dial(ctx, netip.AddrPortFrom(localhost, uint16(port)))
}

// listen takes connections inside the pod, for as long as that lasts.
func (p *pod) listen(address netip.AddrPort, handle func(net.Conn)) error {
	listener, err := p.network.Listen(p.life, address)
	if err == nil {
		context.AfterFunc(p.life, func() { _ = listener.Close() })
		p.runtime.Network.Accept(listener, handle)
	}
	return err
}
