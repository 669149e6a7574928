package router

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netns"
	"golang.org/x/sys/unix"
)

const (
	loopbackIndex = 1
	podLink       = "eth0"
)

var (
	loopback   = &netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: loopbackIndex, Name: "lo"}}
	everywhere = &net.IPNet{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 32)}
)

func only(address netip.Addr) *net.IPNet { return netlink.NewIPNet(address.AsSlice()) }

// sysctl changes a setting of the network that the thread is in.
func sysctl(name, value string) error { return os.WriteFile("/proc/sys/net/"+name, []byte(value), 0) }

func setUpNewNetwork() error {
	_ = sysctl("ipv6/conf/default/disable_ipv6", "1") // a kernel without IPv6 has no such setting
	return cmp.Or(netlink.LinkSetUp(loopback), sysctl("ipv4/ip_unprivileged_port_start", "0"))
}

func setUpRouter() error {
	allIsLocal := &netlink.Route{
		Dst: everywhere, LinkIndex: loopbackIndex, Table: unix.RT_TABLE_LOCAL, Type: unix.RTN_LOCAL, Scope: netlink.SCOPE_HOST,
	}
	return cmp.Or(
		setUpNewNetwork(),
		sysctl("ipv4/ip_forward", "1"),
		netlink.AddrAdd(loopback, &netlink.Addr{IPNet: only(Address)}),
		netlink.RouteAdd(allIsLocal),
	)
}

// addPod gives the descriptor of a new network, which has a link to the router's.
func (s server) addPod(address netip.Addr) (int, error) {
	pod, err := netns.New()
	if err != nil {
		return 0, fmt.Errorf("making a network: %w", err)
	}
	routerEnd := fmt.Sprintf("pod%x", address.AsSlice())
	err = s.setUpPodEnd(address, routerEnd)
	if err == nil {
		err = s.setUpRouterEnd(address, routerEnd)
	}
	if err != nil {
		_ = pod.Close()
		return 0, fmt.Errorf("linking a network by a veth pair: %w", err)
	}
	return int(pod), nil
}

func (s server) setUpPodEnd(address netip.Addr, routerEnd string) error {
	if err := setUpNewNetwork(); err != nil {
		return err
	}
	link := netlink.NewVeth(netlink.NewLinkAttrs())
	link.Name = podLink
	link.PeerName = routerEnd
	link.PeerNamespace = netlink.NsFd(s.own)
	if err := netlink.LinkAdd(link); err != nil {
		return err
	}
	return cmp.Or(
		netlink.AddrAdd(link, &netlink.Addr{IPNet: only(address), Peer: only(Address)}),
		netlink.LinkSetUp(link),
		netlink.RouteAdd(&netlink.Route{Dst: everywhere, LinkIndex: link.Index, Gw: Address.AsSlice()}),
	)
}

func (s server) setUpRouterEnd(address netip.Addr, name string) error {
	if err := netns.Set(s.own); err != nil {
		return err
	}
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	// In the local table, where it wins over the route that makes every address local.
	toPod := &netlink.Route{Dst: only(address), LinkIndex: link.Attrs().Index, Table: unix.RT_TABLE_LOCAL, Scope: netlink.SCOPE_LINK}
	return cmp.Or(netlink.LinkSetUp(link), netlink.RouteAdd(toPod))
}
