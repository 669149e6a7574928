package containers

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/router"
)

var (
	localhost = netip.MustParseAddr("127.0.0.1")
	// firstStandIn begins the addresses that stand for outside hosts among the pods.
	firstStandIn = netip.MustParseAddr("100.64.0.1")

	errNotGranted = errors.New("the host is neither allowed nor served")
)

// outside listens for the hosts that some namespace is allowed to reach, or has an API for.
type outside struct {
	*runtime
	mu sync.Mutex
	// addresses has the one that stands for each host's name, and names has those in their order.
	addresses map[string]netip.Addr
	names     []string
	open      map[netip.AddrPort]bool
}

// A destination has no port where any is allowed.
type destination struct {
	host string
	port uint16
}

func destinationsOf(grant podnet.Grant) (all []destination) {
	hosts := slices.Clone(grant.Hosts)
	for _, api := range grant.APIs {
		hosts = append(hosts, originOf(api))
	}
	for _, text := range hosts {
		host, port := podnet.SplitHost(text)
		number, _ := strconv.ParseUint(port, 10, 16)
		all = append(all, destination{host, uint16(number)})
	}
	return all
}

// resolve gives the address that stands for a host which the namespace's pods may call.
func (o *outside) resolve(namespace, host string) (address netip.Addr, err error) {
	for _, granted := range destinationsOf(o.Network.Grant(namespace)) {
		if granted.host == host {
			address = o.addressOf(host)
			err = errors.Join(err, o.listen(address, granted.port))
		}
	}
	if !address.IsValid() {
		return address, errNotGranted
	}
	return address, err
}

func (o *outside) addressOf(host string) netip.Addr {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, known := o.addresses[host]; !known {
		o.addresses[host] = firstStandIn
		if count := len(o.names); count > 0 {
			o.addresses[host] = o.addresses[o.names[count-1]].Next()
		}
		o.names = append(o.names, host)
	}
	return o.addresses[host]
}

// hostPort gives what a pod meant by an address.
func (o *outside) hostPort(dialled netip.AddrPort) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	for host, address := range o.addresses {
		if address == dialled.Addr() {
			return net.JoinHostPort(host, fmt.Sprint(dialled.Port()))
		}
	}
	return dialled.String()
}

// openFor readies all that a new pod may reach. A loopback address is inside the pod, unless that has the port itself.
func (o *outside) openFor(p *pod) error {
	for _, granted := range destinationsOf(o.Network.Grant(p.Namespace)) {
		address, err := netip.ParseAddr(granted.host)
		if granted.host == "localhost" {
			address = localhost
		} else if err != nil {
			address = o.addressOf(granted.host)
		}
		hostPort := net.JoinHostPort(granted.host, fmt.Sprint(granted.port))
		switch {
		case address.IsLoopback() && !slices.Contains(p.declaredPorts(), int32(granted.port)):
			// It fails for a port that was granted twice.
			_ = p.listen(netip.AddrPortFrom(address, granted.port), func(conn net.Conn) { o.carry(conn, p.Pod, hostPort) })
		case address.IsLoopback():
		case address.Is6():
			return fmt.Errorf("a pod has no IPv6, so it cannot reach %s; use the host's name", granted.host)
		default:
			if err := o.listen(address, granted.port); err != nil {
				return fmt.Errorf("letting the pod reach %s: %w; write it as HOST:PORT", granted.host, err)
			}
		}
	}
	return nil
}

// listen takes port 0 for any.
func (o *outside) listen(address netip.Addr, port uint16) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	wanted := netip.AddrPortFrom(address, port)
	if o.open[wanted] {
		return nil
	}
	if port == 0 {
		port = router.RedirectPort
		if err := o.router.Redirect(address); err != nil {
			return err
		}
	}
	listener, err := o.router.Own().Listen(o.life, netip.AddrPortFrom(address, port))
	if err != nil {
		return err
	}
	o.open[wanted] = true
	o.Network.Accept(listener, func(conn net.Conn) {
		from := o.caller(conn)
		if port, err := router.DialledPort(conn); err == nil && from != nil {
			o.carry(conn, from, o.hostPort(netip.AddrPortFrom(address, port)))
		}
	})
	return nil
}

// carry asks the caller's own grant, since a listener serves every namespace.
func (o *outside) carry(conn net.Conn, from *podnet.Pod, hostPort string) {
	if apis := apisAt(o.Network.Grant(from.Namespace), hostPort); apis != nil {
		o.serveAPIs(conn, from, apis)
	} else if to, admitted := o.Network.Admit(from, hostPort); admitted {
		o.Network.Carry(conn, from, to)
	} else {
		podnet.Reset(conn)
	}
}
