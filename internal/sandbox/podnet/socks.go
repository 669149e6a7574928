package podnet

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
)

// ServeGateway takes the gateway's connections to pods, by SOCKS. Through an HTTP proxy they would lose the pod's address.
func (n *Network) ServeGateway(listener net.Listener) {
	n.Accept(listener, func(conn net.Conn) {
		destination, err := acceptSOCKS(conn)
		if pod := n.PodAt(destination.Addr()); err == nil && pod != nil {
			n.Carry(conn, nil, Endpoint{Pod: pod, Port: int32(destination.Port())})
		}
	})
}

// acceptSOCKS accepts what the gateway sends: no authentication, then CONNECT to an IPv4 address (RFC 1928).
func acceptSOCKS(conn net.Conn) (destination netip.AddrPort, err error) {
	var greeting [2]byte
	if _, err := io.ReadFull(conn, greeting[:]); err != nil {
		return destination, err
	}
	if _, err := io.CopyN(io.Discard, conn, int64(greeting[1])); err != nil {
		return destination, err
	}
	if _, err := conn.Write([]byte{5, 0}); err != nil {
		return destination, err
	}
	var request [10]byte
	if _, err := io.ReadFull(conn, request[:]); err != nil {
		return destination, err
	}
	if [4]byte(request[:4]) != [4]byte{5, 1, 0, 1} {
		return destination, errors.New("not a SOCKS5 CONNECT to an IPv4 address")
	}
	_, err = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])), err
}
