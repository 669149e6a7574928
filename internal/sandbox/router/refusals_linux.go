package router

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// headersBytes covers the longest IP header, and the ports behind it.
const headersBytes = 64

// A Packet is the addresses of one that a Capture saw, with the kernel's time.
type Packet struct {
	From, To netip.AddrPort
	At       time.Time
}

// A Capture keeps the packets that arrive in a network, until they are read.
type Capture struct{ socket int }

// refusedConnections passes a reset that answers a SYN, which alone has no sequence number.
var refusedConnections = []bpf.Instruction{
	bpf.LoadMemShift{Off: 0},                                   // the length of the IP header
	bpf.LoadIndirect{Off: 13, Size: 1},                         // TCP's flags
	bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: 0x14, SkipTrue: 3}, // RST and ACK
	bpf.LoadIndirect{Off: 4, Size: 4},                          // the sequence number
	bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: 0, SkipTrue: 1},
	bpf.RetConstant{Val: headersBytes},
	bpf.RetConstant{Val: 0},
}

// CaptureRefusals sees each TCP connection of the network that is refused. A packet is From the address that was dialled.
func (n Network) CaptureRefusals() (Capture, error) {
	return n.capture(unix.IPPROTO_TCP, refusedConnections)
}

// CaptureDatagrams sees all UDP that is for the network.
func (n Network) CaptureDatagrams() (Capture, error) {
	return n.capture(unix.IPPROTO_UDP, []bpf.Instruction{bpf.RetConstant{Val: headersBytes}})
}

func (n Network) capture(protocol int, program []bpf.Instruction) (Capture, error) {
	assembled, err := bpf.Assemble(program)
	if err != nil {
		return Capture{}, err
	}
	var filter []unix.SockFilter
	for _, i := range assembled {
		filter = append(filter, unix.SockFilter{Code: i.Op, Jt: i.Jt, Jf: i.Jf, K: i.K})
	}
	socket, err := n.Socket(unix.AF_INET, unix.SOCK_RAW, protocol)
	if err != nil {
		return Capture{}, err
	}
	err = errors.Join(
		unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}),
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1),
	)
	if err != nil {
		_ = unix.Close(socket)
	}
	return Capture{socket}, err
}

// Read gives the packets since the last Read. It does not wait.
func (c Capture) Read() (packets []Packet) {
	ip, control := make([]byte, headersBytes), make([]byte, unix.CmsgSpace(binary.Size(unix.Timespec{})))
	for {
		if _, _, _, _, err := unix.Recvmsg(c.socket, ip, control, 0); err != nil {
			return packets
		}
		ports := ip[4*(ip[0]&0xf):]
		var stamp unix.Timespec
		_, _ = binary.Decode(control[unix.CmsgLen(0):], binary.NativeEndian, &stamp) // the buffer has its size
		packets = append(packets, Packet{
			From: netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[12:])), binary.BigEndian.Uint16(ports)),
			To:   netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[16:])), binary.BigEndian.Uint16(ports[2:])),
			At:   time.Unix(stamp.Unix()),
		})
	}
}

// Close ends the capture.
func (c Capture) Close() { _ = unix.Close(c.socket) }
