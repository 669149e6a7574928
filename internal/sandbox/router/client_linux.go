package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const answerTimeout = 30 * time.Second

// Address is the router's own, and each pod's gateway.
var Address = netip.MustParseAddr("198.18.0.1")

// A Router is the running process.
type Router struct {
	cmd *exec.Cmd
	// A new network may wait for the kernel, and must not hold up a socket.
	networks, sockets *line
}

// Start returns once the router's own network is up.
func Start() (*Router, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r := &Router{cmd: exec.Command(self, role)}
	for _, own := range []**line{&r.networks, &r.sockets} {
		var far *os.File
		if *own, far, err = newLine(); err != nil {
			return nil, err
		}
		defer far.Close()
		r.cmd.ExtraFiles = append(r.cmd.ExtraFiles, far)
	}
	r.cmd.Env = []string{"GOMAXPROCS=2"}
	r.cmd.SysProcAttr = &syscall.SysProcAttr{
		Setpgid:     true, // it ends when its lines close, and not at the terminal's Ctrl-C
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	if err := r.cmd.Start(); err != nil {
		r.Stop()
		return nil, fmt.Errorf("no user namespace can be made: %w", err)
	}
	if _, err := r.networks.ask(request{Do: setUp}); err != nil {
		r.Stop()
		return nil, fmt.Errorf("no network can be set up in a user namespace: %w", err)
	}
	return r, nil
}

// Stop ends the router.
func (r *Router) Stop() {
	_ = r.networks.conn.Close()
	_ = r.sockets.conn.Close()
	_ = r.cmd.Wait() // it may never have started
}

// A Network is the router's own, or a pod's.
type Network struct {
	router *Router
	// descriptor is the router's for it, or 0 for its own.
	descriptor int
}

// Own is the router's network.
func (r *Router) Own() Network { return Network{router: r} }

// NewNetwork makes one for a pod.
func (r *Router) NewNetwork(address netip.Addr) (Network, error) {
	answer, err := r.networks.ask(request{Do: addNetwork, Address: address})
	return Network{r, answer.Network}, err
}

// Redirect leads connections to any port of an address to its RedirectPort.
func (r *Router) Redirect(address netip.Addr) error {
	_, err := r.networks.ask(request{Do: redirect, Address: address})
	return err
}

// Close lets a pod's network go, which it does with its last process and socket.
func (n Network) Close() {
	_, _ = n.router.networks.ask(request{Do: dropNetwork, Network: n.descriptor}) // it goes with the router at the latest
}

// Namespaces are those that a process joins to be in the network.
func (n Network) Namespaces() []string {
	process := fmt.Sprint("/proc/", n.router.cmd.Process.Pid)
	if n.descriptor == 0 {
		return []string{process + "/ns/user", process + "/ns/net"}
	}
	return []string{process + "/ns/user", fmt.Sprint(process, "/fd/", n.descriptor)}
}

// Socket makes a socket in the network. It does not block.
func (n Network) Socket(family, kind, protocol int) (int, error) {
	answer, err := n.router.sockets.ask(request{Do: openSocket, Network: n.descriptor, Family: family, Kind: kind, Protocol: protocol})
	return answer.socket, err
}

// Dial connects from inside the network.
func (n Network) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	dialer := net.Dialer{Control: n.replaceSocket(address, unix.SOCK_STREAM)}
	return dialer.DialContext(ctx, "tcp", address.String())
}

// Listen takes TCP connections inside the network.
func (n Network) Listen(ctx context.Context, address netip.AddrPort) (net.Listener, error) {
	config := net.ListenConfig{Control: n.replaceSocket(address, unix.SOCK_STREAM)}
	return config.Listen(ctx, "tcp", address.String())
}

// ListenPacket takes UDP inside the network.
func (n Network) ListenPacket(ctx context.Context, address netip.AddrPort) (net.PacketConn, error) {
	config := net.ListenConfig{Control: n.replaceSocket(address, unix.SOCK_DGRAM)}
	return config.ListenPacket(ctx, "udp", address.String())
}

// replaceSocket puts a socket of the network in the place of the one that Go has made, before Go uses it.
func (n Network) replaceSocket(address netip.AddrPort, kind int) func(string, string, syscall.RawConn) error {
	family := unix.AF_INET
	if address.Addr().Is6() {
		family = unix.AF_INET6
	}
	return func(_, _ string, conn syscall.RawConn) error {
		socket, err := n.Socket(family, kind, 0)
		if err != nil {
			return err
		}
		defer unix.Close(socket)
		if err := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
			return err
		}
		var replacing error
		err = conn.Control(func(own uintptr) { replacing = unix.Dup3(socket, int(own), unix.O_CLOEXEC) })
		return errors.Join(err, replacing)
	}
}

// A line carries one request to the router at a time.
type line struct {
	mu   sync.Mutex
	conn *net.UnixConn
}

func newLine() (*line, *os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	conn, err := unixConn(ends[0])
	return &line{conn: conn}, os.NewFile(uintptr(ends[1]), "router"), err
}

func unixConn(descriptor int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(descriptor), "router")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

func (l *line) ask(r request) (answer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.conn.SetDeadline(time.Now().Add(answerTimeout)) // a closed line fails below
	if err := json.NewEncoder(l.conn).Encode(r); err != nil {
		return answer{}, fmt.Errorf("the pods' router has stopped: %w", err)
	}
	text, control := make([]byte, maxMessageBytes), make([]byte, unix.CmsgSpace(4))
	textBytes, controlBytes, _, _, err := l.conn.ReadMsgUnix(text, control)
	if err != nil {
		_ = l.conn.Close() // a late answer must not pass for the next one
		return answer{}, fmt.Errorf("the pods' router does not answer: %w", err)
	}
	var a answer
	if err := json.Unmarshal(text[:textBytes], &a); err != nil {
		return a, err
	}
	if a.Error != "" {
		return a, errors.New(a.Error)
	}
	if r.Do == openSocket {
		a.socket, err = passedDescriptor(control[:controlBytes])
	}
	return a, err
}

func passedDescriptor(control []byte) (int, error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return 0, errors.New("a pod's socket did not arrive; raise the limit on open files")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return descriptors[0], nil
}
