package podnet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
)

type socksKey struct{}

// socksListener lets an http.Server read the requests inside SOCKS5 connections.
type socksListener struct{ net.Listener }

func (l socksListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &socksConn{Conn: conn}, err
}

// socksConn shakes hands on its first read, so that a slow client holds up nobody else.
type socksConn struct {
	net.Conn
	destination string
}

func withSOCKSConn(ctx context.Context, conn net.Conn) context.Context {
	if socks, ok := conn.(*socksConn); ok {
		return context.WithValue(ctx, socksKey{}, socks)
	}
	return ctx
}

func (c *socksConn) Read(p []byte) (int, error) {
	if c.destination == "" {
		if err := c.handshake(); err != nil {
			return 0, err
		}
	}
	return c.Conn.Read(p)
}

// handshake accepts what the gateway sends: no authentication, then CONNECT to an IPv4 address (RFC 1928).
func (c *socksConn) handshake() error {
	var greeting [2]byte
	if _, err := io.ReadFull(c.Conn, greeting[:]); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, c.Conn, int64(greeting[1])); err != nil {
		return err
	}
	if _, err := c.Write([]byte{5, 0}); err != nil {
		return err
	}
	var request [10]byte
	if _, err := io.ReadFull(c.Conn, request[:]); err != nil {
		return err
	}
	if [4]byte(request[:4]) != [4]byte{5, 1, 0, 1} {
		return errors.New("not a SOCKS5 CONNECT to an IPv4 address")
	}
	c.destination = netip.AddrPortFrom(netip.AddrFrom4([4]byte(request[4:8])), binary.BigEndian.Uint16(request[8:])).String()
	_, err := c.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	return err
}
