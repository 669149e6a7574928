package containers

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// services listens at a Service's address only while a pod listens behind it.
// So a connection is refused as on a cluster, and a script that waits for a port really waits.
type services struct {
	*runtime
	mu   sync.Mutex
	open map[netip.AddrPort]net.Listener
}

func addressesOf(service *corev1.Service) (addresses []netip.AddrPort) {
	if ip, err := netip.ParseAddr(service.Spec.ClusterIP); err == nil {
		for _, port := range service.Spec.Ports {
			addresses = append(addresses, netip.AddrPortFrom(ip, uint16(port.Port)))
		}
	}
	return addresses
}

// refreshAll is for clients that remember an address, and for Services that are gone.
func (s *services) refreshAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	existing := map[netip.AddrPort]bool{}
	for _, service := range s.Network.Cluster().Services() {
		for _, address := range addressesOf(service) {
			existing[address] = true
			s.refreshPort(service, address)
		}
	}
	for address := range s.open {
		if !existing[address] {
			s.close(address)
		}
	}
}

func (s *services) refresh(service *corev1.Service) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, address := range addressesOf(service) {
		s.refreshPort(service, address)
	}
}

func (s *services) refreshPort(service *corev1.Service, address netip.AddrPort) {
	to, found := s.Network.Backend(service, int32(address.Port()))
	if !found {
		s.close(address)
		return
	}
	if s.open[address] != nil || to.Pod != nil && !answers(s.life, to.Dial) {
		return
	}
	if listener, err := s.router.Own().Listen(s.life, address); err == nil { // else the next refresh tries again
		s.open[address] = listener
		s.Network.Accept(listener, func(conn net.Conn) { s.carry(conn, address) })
	}
}

func (s *services) close(address netip.AddrPort) {
	if listener := s.open[address]; listener != nil {
		_ = listener.Close()
		delete(s.open, address)
	}
}

func (s *services) carry(conn net.Conn, address netip.AddrPort) {
	for _, service := range s.Network.Cluster().Services() {
		if service.Spec.ClusterIP != address.Addr().String() {
			continue
		}
		if to, found := s.Network.Backend(service, int32(address.Port())); found {
			s.Network.Carry(conn, s.caller(conn), to)
			return
		}
	}
	podnet.Reset(conn)
}

// caller is nil unless a pod made the connection.
func (r *runtime) caller(conn net.Conn) *podnet.Pod {
	return r.Network.PodAt(conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr())
}

func answers(ctx context.Context, dial func(context.Context) (net.Conn, error)) bool {
	ctx, cancel := context.WithTimeout(ctx, tendInterval)
	defer cancel()
	conn, err := dial(ctx)
	return err == nil && conn.Close() == nil
}

// exposeLoopback lets other pods reach, at its pod's own address, a mapped command that listens on loopback alone.
func (r *runtime) exposeLoopback(member *podnet.Pod, service *corev1.Service) {
	r.mu.Lock()
	p := r.pods[member.IP]
	r.mu.Unlock()
	if p == nil || !p.WantsLocalHost.Load() {
		return
	}
	ports := p.declaredPorts()
	for _, port := range service.Spec.Ports {
		ports = append(ports, podnet.PortNumber(p.Spec.Containers, port.TargetPort))
	}
	for _, port := range slices.Compact(slices.Sorted(slices.Values(ports))) {
		to := podnet.Endpoint{Pod: member, Port: port}
		if answers(r.life, to.Dial) {
			// It fails for a program that has that address itself, and where this was done before.
			_ = p.listen(netip.AddrPortFrom(p.IP, uint16(port)), func(conn net.Conn) { r.Network.Carry(conn, r.caller(conn), to) })
		}
	}
}
