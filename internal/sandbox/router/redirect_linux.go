package router

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"
)

// RedirectPort takes the connections to every port of a redirected address.
const RedirectPort = 1

const destinationInIPHeader = 16

// redirectAllPorts adds the rule "ip daddr ADDRESS meta l4proto tcp dnat to :RedirectPort".
func redirectAllPorts(address netip.Addr) error {
	rules, err := nftables.New()
	if err != nil {
		return err
	}
	table := rules.AddTable(&nftables.Table{Name: "allowed", Family: nftables.TableFamilyIPv4})
	chain := rules.AddChain(&nftables.Chain{
		Name: "hosts", Table: table, Type: nftables.ChainTypeNAT, Hooknum: nftables.ChainHookPrerouting, Priority: nftables.ChainPriorityNATDest,
	})
	rules.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: []expr.Any{
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: destinationInIPHeader, Len: net.IPv4len},
		&expr.Cmp{Register: 1, Data: address.AsSlice()},
		&expr.Meta{Register: 1, Key: expr.MetaKeyL4PROTO},
		&expr.Cmp{Register: 1, Data: []byte{unix.IPPROTO_TCP}},
		&expr.Immediate{Register: 1, Data: binary.BigEndian.AppendUint16(nil, RedirectPort)},
		&expr.NAT{Type: expr.NATTypeDestNAT, Family: unix.NFPROTO_IPV4, RegProtoMin: 1},
	}})
	if err := rules.Flush(); err != nil {
		return fmt.Errorf("a host with no port needs nftables, which this kernel refuses: %w", err)
	}
	return nil
}

// DialledPort is the port that the client of an accepted connection asked for.
func DialledPort(conn net.Conn) (uint16, error) {
	port := conn.LocalAddr().(*net.TCPAddr).Port
	if port != RedirectPort {
		return uint16(port), nil
	}
	raw, err := conn.(*net.TCPConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var original *unix.IPv6Mreq // the usual buffer for this option, whose value is a sockaddr_in
	var reading error
	err = raw.Control(func(socket uintptr) {
		original, reading = unix.GetsockoptIPv6Mreq(int(socket), unix.SOL_IP, unix.SO_ORIGINAL_DST)
	})
	if err := errors.Join(err, reading); err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint16(original.Multiaddr[2:]), nil
}
